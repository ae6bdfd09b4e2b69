// Loads the diffs near the screen, and lets go of those longest out of sight.

import type { ChangedFile, FileDiff } from "@/api/schema.gen";
import { clamp } from "../model/search";
import type { Sheet } from "../model/sheet";
import type { Stack } from "../model/stack";
import type { Scroller } from "./scroller";

const AT_ONCE = 4;
const FRAMES_AHEAD = 12;
const FILES_AHEAD = 40;
const KEPT_FILES = 200;
const KEPT_CHARACTERS = 24_000_000;

export const isWhole = (diff: FileDiff) =>
  diff.old?.partialFrom == null && diff.new?.partialFrom == null;

/** The files that the reader may come to next, by scrolling on or by a key, likeliest first. */
export function surroundings(stack: Stack, { speed, upwards }: Scroller): Sheet[] {
  const { y, screen, sheets } = stack;
  const reach = clamp(FRAMES_AHEAD * speed, 3 * screen, FRAMES_AHEAD * 2 * screen);
  const shown = stack.between(y, y + screen);
  const neighbours = [(shown.at(-1)?.index ?? 0) + 1, (shown[0]?.index ?? 0) - 1];
  const ahead = upwards ? stack.between(y - reach, y).reverse() : stack.between(y, y + reach);
  return [...ahead.slice(0, FILES_AHEAD), ...neighbours.flatMap((index) => sheets[index] ?? [])];
}

export class Loader {
  private readonly running = new Map<Sheet, { contentId: string; control: AbortController }>();
  /** Least recently near the screen first. */
  private readonly kept = new Set<Sheet>();
  private near: Sheet[] = [];

  constructor(
    private readonly load: (file: ChangedFile, signal: AbortSignal) => Promise<FileDiff>,
    private readonly done: (sheet: Sheet, outcome: FileDiff | Error) => void,
  ) {}

  /** Most urgent first. Loads of any other file stop. */
  want(near: Sheet[]) {
    this.near = near;
    for (const [sheet, { contentId, control }] of this.running) {
      if (near.includes(sheet) && contentId === sheet.file.contentId) continue;
      this.running.delete(sheet);
      control.abort();
    }
    for (const sheet of near) {
      if (sheet.content) this.touch(sheet);
      const needed = !sheet.settled || (!sheet.folded && sheet.content?.whole === false);
      if (needed && !this.running.has(sheet) && this.running.size < AT_ONCE) this.start(sheet);
    }
  }

  /** Changes heights, since an unloaded file goes back to its estimate. */
  evict() {
    let characters = 0;
    for (const sheet of this.kept) characters += sheet.content?.characters ?? 0;
    for (const sheet of this.kept) {
      if (this.kept.size <= KEPT_FILES && characters <= KEPT_CHARACTERS) return;
      if (this.near.includes(sheet)) continue;
      characters -= sheet.content?.characters ?? 0;
      this.kept.delete(sheet);
      sheet.unload();
    }
  }

  private touch(sheet: Sheet) {
    this.kept.delete(sheet);
    this.kept.add(sheet);
  }

  private async start(sheet: Sheet) {
    const [{ file }, control] = [sheet, new AbortController()];
    this.running.set(sheet, { contentId: file.contentId, control });
    let outcome: FileDiff | Error;
    try {
      outcome = await this.load(file, control.signal);
      if (outcome.file.contentId !== file.contentId || !isWhole(outcome)) {
        outcome = new Error("This file has changed since the list was read.");
      }
    } catch (error) {
      outcome = error instanceof Error ? error : new Error(String(error));
    }
    if (control.signal.aborted) return;
    this.running.delete(sheet);
    this.done(sheet, outcome);
  }
}
