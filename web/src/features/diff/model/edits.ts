// Edits between two sequences, counted from 1 as on the wire.

import { diffArrays } from "diff/lib/diff/array.js";
import type { Edit, Side } from "@/api/schema.gen";
import { lastOf } from "./search";

export const otherSide = (side: Side): Side => (side === "old" ? "new" : "old");

export const countOn = (edit: Edit, side: Side) => (side === "old" ? edit.removed : edit.added);

/** Past `limit` differences, all between the common start and end counts as one edit. */
export function editsBetween(before: string[], after: string[], limit: number): Edit[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [removed, added] = [before.length - head - tail, after.length - head - tail];
  if (removed + added === 0) return [];

  const at = { old: head + 1, new: head + 1 };
  const parts = diffArrays(before.slice(head, head + removed), after.slice(head, head + added), {
    maxEditLength: limit,
  });
  if (!parts) return [{ ...at, removed, added }];

  const edits: Edit[] = [];
  let open: Edit | undefined;
  for (const part of parts) {
    if (part.added || part.removed) {
      open ??= { ...at, removed: 0, added: 0 };
      if (edits.at(-1) !== open) edits.push(open);
      open[part.added ? "added" : "removed"] += part.count;
    } else open = undefined;
    if (!part.added) at.old += part.count;
    if (!part.removed) at.new += part.count;
  }
  return edits;
}

/** The edit that removed or added a line. */
export function editAt(edits: readonly Edit[], side: Side, line: number): Edit | undefined {
  const edit = lastOf(edits, (edit) => edit[side], line);
  return edit && line < edit[side] + countOn(edit, side) ? edit : undefined;
}

/** Where a line of `side` is on the other side; for a changed line, the nearest to its place. */
export function across(edits: readonly Edit[], side: Side, line: number): number {
  const edit = lastOf(edits, (edit) => edit[side], line);
  if (!edit) return line;
  const other = otherSide(side);
  const past = line - edit[side] - countOn(edit, side);
  if (past >= 0) return edit[other] + countOn(edit, other) + past;
  return edit[other] + Math.min(line - edit[side], Math.max(0, countOn(edit, other) - 1));
}
