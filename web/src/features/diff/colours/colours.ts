// Syntax colours, kept for as long as their text is. Without the worker, text stays plain.

import type { Edit } from "@/api/schema.gen";
import { across, editAt } from "../model/edits";
import { lastOf } from "../model/search";
import type { Source } from "../model/source";
import type { ColourAnswer, ColourJob, Stretch } from "./palette";

interface Colouring {
  stretches: Stretch[];
  asked: boolean;
  /** Those of the version before, which stand in so that a live update does not flash plain. */
  earlier?: { stretches: Stretch[]; edits: readonly Edit[] } | undefined;
}

const NO_RUNS = new Uint16Array();
const colourings = new WeakMap<Source, Colouring>();
const jobs = new Map<number, Colouring>();
const listeners = new Set<() => void>();
let worker: Worker | undefined;
let lastId = 0;

function startWorker() {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data: { id, stretch, done } }: MessageEvent<ColourAnswer>) => {
    const colouring = jobs.get(id);
    if (!colouring) return;
    if (stretch) colouring.stretches.push(stretch);
    if (done) {
      colouring.earlier = undefined;
      jobs.delete(id);
    }
    for (const listener of listeners) listener();
  };
  return started;
}

export function onColours(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function askForColours(path: string, source: Source) {
  const colouring = colourings.get(source) ?? { stretches: [], asked: false };
  if (colouring.asked || !source.whole || source.version.kind !== "text") return;
  colouring.asked = true;
  colourings.set(source, colouring);
  jobs.set(++lastId, colouring);
  worker ??= startWorker();
  worker.postMessage({ id: lastId, path, text: source.version.text } satisfies ColourJob);
}

export function carryColours(from: Source, to: Source, edits: readonly Edit[]) {
  const stretches = colourings.get(from)?.stretches;
  if (!stretches || colourings.has(to)) return;
  colourings.set(to, { stretches: [], asked: false, earlier: { stretches, edits } });
}

function stretchOf(stretches: Stretch[], line: number) {
  const stretch = lastOf(stretches, ({ first }) => first, line);
  return stretch && line - stretch.first < stretch.offsets.length - 1 ? stretch : undefined;
}

/** The stretch that colours a line, which changes only when its colours may. */
export function colourSource(source: Source, line: number): [Stretch | undefined, line: number] {
  const { stretches = [], earlier } = colourings.get(source) ?? {};
  const own = stretchOf(stretches, line);
  if (own || !earlier || editAt(earlier.edits, "new", line)) return [own, line];
  const was = across(earlier.edits, "new", line);
  return [stretchOf(earlier.stretches, was), was];
}

export function runsOf(stretch: Stretch | undefined, line: number): Uint16Array {
  if (!stretch) return NO_RUNS;
  const index = line - stretch.first;
  return stretch.runs.subarray(stretch.offsets[index], stretch.offsets[index + 1]);
}
