// Where each key takes the cursor. A file may still have to load, so a goal names the file now
// and picks its line later.

import type { Side } from "@/api/schema.gen";
import { HEAD, type Sheet } from "./sheet";
import { type Cursor, positionOf, type Stack } from "./stack";

export type Step = 1 | -1;

export interface Goal {
  sheet: Sheet;
  /** Called once the sheet has settled. */
  pick: () => Cursor;
}

export const headOf = (sheet: Sheet): Goal => ({ sheet, pick: () => ({ sheet, side: "new" }) });

function lineFrom(sheet: Sheet, index: number, step: Step) {
  const row = sheet.rows?.at(index);
  return row?.block.kind === "gap" ? sheet.rows?.at(index + step) : row;
}

/** Headers are stops too. */
export function nextLine(stack: Stack, from: Cursor, step: Step, side: Side): Goal | undefined {
  const { sheet } = from;
  const index = sheet.rowOf(from.side, from.line);
  const within = () => lineFrom(sheet, index + step, step);
  if (step > 0 ? within() || !sheet.settled : index !== HEAD) {
    return { sheet, pick: () => positionOf(sheet, within(), side) };
  }
  const next = stack.sheets[sheet.index + step];
  if (!next || step > 0) return next && headOf(next);
  const last = () => lineFrom(next, (next.rows?.count ?? 0) - 1, -1);
  return { sheet: next, pick: () => positionOf(next, last(), side) };
}

/** A range stays on its side of its file. */
export function extended(from: Cursor, step: Step): Goal | undefined {
  const { sheet, side } = from;
  if (from.line === undefined) return undefined;
  const line = from.line + step;
  if (line < 1 || line > (sheet.content?.linesOn(side) ?? 0)) return undefined;
  return { sheet, pick: () => ({ sheet, side, line, from: from.from ?? from.line }) };
}

function editFrom(sheet: Sheet, index: number, step: Step) {
  const edits = sheet.rows?.blocks.filter((block) => block.kind === "edit") ?? [];
  const block =
    step > 0 ? edits.find(({ row }) => row > index) : edits.findLast(({ row }) => row < index);
  return block && sheet.rows?.at(block.row);
}

/** Skips folded files. A change without lines, such as a rename, has its header as its stop. */
export function nextChange(stack: Stack, from: Cursor, step: Step, side: Side): Goal | undefined {
  const edit = (sheet: Sheet, index: number): Goal => ({
    sheet,
    pick: () => positionOf(sheet, editFrom(sheet, index, step), side),
  });
  const index = from.sheet.rowOf(from.side, from.line);
  if (editFrom(from.sheet, index, step) || (step > 0 && !from.sheet.settled)) {
    return edit(from.sheet, index);
  }
  let next = stack.sheets[from.sheet.index + step];
  while (next?.folded) next = stack.sheets[next.index + step];
  return next && edit(next, step > 0 ? HEAD : Infinity);
}
