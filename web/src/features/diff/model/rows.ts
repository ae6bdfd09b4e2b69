// The rows of one file, held as runs: the work grows with its edits, not with its lines.

import type { Edit, Side } from "@/api/schema.gen";
import type { DiffLayout } from "../types";
import { countOn } from "./edits";
import { lastOf } from "./search";

export const LINE_PX = 20;
export const GAP_PX = 28;
const CONTEXT = 3;

/** Lines of the new side, the end excluded. */
export type Lines = readonly [start: number, end: number];

/** A gap is one row that stands for unchanged lines. In a patch it heads a hunk, even if empty. */
export interface Block extends Edit {
  kind: "same" | "edit" | "gap";
  index: number;
  row: number;
  top: number;
}

export interface Row {
  index: number;
  block: Block;
  old: number | undefined;
  new: number | undefined;
}

export class Rows {
  readonly blocks: Block[] = [];
  count = 0;
  private height = 0;

  /** `opened` is sorted by start. */
  constructor(
    edits: readonly Edit[],
    lines: Record<Side, number>,
    private readonly layout: DiffLayout,
    opened: readonly Lines[],
  ) {
    let [old, now] = [1, 1];
    for (const edit of edits) {
      this.addUnchanged(old, [now, edit.new], edit !== edits[0], true, opened);
      this.add("edit", edit.old, edit.removed, edit.new, edit.added);
      [old, now] = [edit.old + edit.removed, edit.new + edit.added];
    }
    const rest = Math.min(lines.old - old, lines.new - now) + 1;
    this.addUnchanged(old, [now, now + rest], edits.length > 0, false, opened);
  }

  at(index: number): Row | undefined {
    const block = index < this.count && lastOf(this.blocks, (block) => block.row, index);
    if (!block) return undefined;
    const nth = index - block.row;
    const stacked = block.kind === "edit" && this.layout !== "split";
    const line = (side: Side, nth: number) =>
      block.kind !== "gap" && nth >= 0 && nth < countOn(block, side)
        ? block[side] + nth
        : undefined;
    return {
      index,
      block,
      old: line("old", nth),
      new: line("new", stacked ? nth - block.removed : nth),
    };
  }

  /** The row of a line, or of the gap that hides it. */
  indexOf(side: Side, line: number): number | undefined {
    const block = lastOf(this.blocks, (block) => block[side], line);
    if (!block || line >= block[side] + countOn(block, side)) return undefined;
    if (block.kind === "gap") return block.row;
    const below = block.kind === "edit" && this.layout !== "split" && side === "new";
    return block.row + line - block[side] + (below ? block.removed : 0);
  }

  /** As if no line wrapped and nothing were inset. `count` gives the whole height. */
  topOf(index: number): number {
    const block = index < this.count && lastOf(this.blocks, (block) => block.row, index);
    return block ? block.top + (index - block.row) * LINE_PX : this.height;
  }

  /** The lines shown between a gap and the next. */
  hunkAfter(gap: Block): Edit | undefined {
    const first = this.blocks[gap.index + 1];
    if (!first) return undefined;
    let last = first;
    for (let next = first as Block | undefined; next && next.kind !== "gap"; ) {
      last = next;
      next = this.blocks[next.index + 1];
    }
    const removed = last.old + last.removed - first.old;
    return { old: first.old, removed, new: first.new, added: last.new + last.added - first.new };
  }

  /** Stays the same as a gap shrinks from either end: the edit after it, and the gaps between. */
  nameOf(gap: Block): string {
    let [at, gaps] = [gap.index + 1, 0];
    for (; this.blocks[at] && this.blocks[at]?.kind !== "edit"; at++) {
      if (this.blocks[at]?.kind === "gap") gaps++;
    }
    return `gap ${this.blocks[at]?.old} ${this.blocks[at]?.new} ${gaps}`;
  }

  private addUnchanged(
    old: number,
    [start, end]: Lines,
    afterEdit: boolean,
    beforeEdit: boolean,
    opened: readonly Lines[],
  ) {
    let at = start;
    const reach = (kind: Block["kind"], line: number) => {
      const count = Math.min(line, end) - at;
      if (count <= 0) return;
      this.add(kind, old + at - start, count, at, count);
      at += count;
    };
    const context = beforeEdit ? end - CONTEXT : end;
    if (afterEdit) reach("same", start + CONTEXT);
    for (const [from, to] of opened) {
      if (from >= context) break;
      if (to <= at) continue;
      reach("gap", from);
      reach("same", to);
    }
    reach("gap", context);
    reach("same", end);
  }

  private add(kind: Block["kind"], old: number, removed: number, now: number, added: number) {
    if (this.layout === "patch" && this.count === 0 && kind !== "gap") this.add("gap", 1, 0, 1, 0);
    const stacked = kind === "edit" && this.layout !== "split";
    const rows = kind === "gap" ? 1 : stacked ? removed + added : Math.max(removed, added);
    const { count: row, height: top } = this;
    this.blocks.push({ kind, old, removed, new: now, added, index: this.blocks.length, row, top });
    this.count += rows;
    this.height += kind === "gap" ? GAP_PX : rows * LINE_PX;
  }
}
