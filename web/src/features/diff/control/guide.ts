// Takes the cursor and the screen to a goal, waiting for its file if need be.

import type { Side, Spot } from "@/api/schema.gen";
import { extended, type Goal, headOf, nextChange, nextLine, type Step } from "../model/moves";
import { LINE_PX } from "../model/rows";
import { clamp } from "../model/search";
import { HEADER_PX } from "../model/sheet";
import { type Cursor, type Position, positionOf, type Stack } from "../model/stack";
import type { LinePlace } from "../types";

const MARGIN_PX = 2 * LINE_PX;

/** `near` scrolls as little as it can. `eye` also leaves room to read what follows. */
type Alignment = "top" | "near" | "eye";

interface Journey {
  goal: Goal;
  alignment: Alignment;
  /** Waits for a folded file to be opened. */
  toLine?: boolean;
  keepsCursor?: boolean;
}

export function spotOf({ sheet, side, line, from = line }: Cursor): Spot {
  const { path } = sheet.file;
  if (line === undefined || from === undefined) return { path, side: "new" };
  return { path, side, line: Math.min(line, from), endLine: Math.max(line, from) };
}

export class Guide {
  /** The column that the cursor prefers. */
  side: Side = "new";
  private journey: Journey | undefined;
  private arrived: { position: Position; alignment: Alignment } | undefined;

  constructor(private readonly stack: Stack) {}

  get awaited() {
    return this.journey?.goal.sheet;
  }

  get visibleCursor() {
    const { cursor } = this.stack;
    return cursor && this.stack.isOnScreen(cursor) ? cursor : undefined;
  }

  get here(): Cursor | undefined {
    return this.visibleCursor ?? this.stack.top;
  }

  /** `restoring` puts it at the top, and marks it only if it is a range. */
  reveal({ path, side, line, endLine }: LinePlace, restoring = false) {
    const sheet = this.stack.sheetOf(path);
    if (!sheet) return;
    const pick = (): Cursor => {
      const lines = sheet.rows ? (sheet.content?.linesOn(side) ?? 0) : 0;
      if (line == null || lines === 0) return { sheet, side: "new" };
      return { sheet, side, line: clamp(line, 1, lines), from: clamp(endLine ?? line, 1, lines) };
    };
    this.journey = {
      goal: { sheet, pick },
      alignment: restoring || line == null ? "top" : "eye",
      toLine: line != null && !restoring,
      keepsCursor: restoring && (endLine ?? line) === line,
    };
  }

  moveLine(step: Step, extend: boolean) {
    const { visibleCursor: cursor, here } = this;
    if (!here || this.journey) return;
    if (!cursor && here.line !== undefined)
      this.go({ sheet: here.sheet, pick: () => here }, "near");
    else if (extend) this.go(extended(here, step), "near");
    else this.go(nextLine(this.stack, here, step, this.side), "near");
  }

  moveChange(step: Step) {
    const { here } = this;
    if (here && !this.journey) this.go(nextChange(this.stack, here, step, this.side), "eye");
  }

  moveFile(step: Step) {
    const sheet = this.awaited ?? this.here?.sheet;
    const next = sheet && this.stack.sheets[sheet.index + step];
    this.go(next ? headOf(next) : sheet && step < 0 ? headOf(sheet) : undefined, "top");
  }

  moveSide(side: Side) {
    this.side = side;
    const { sheet, side: from, line } = this.visibleCursor ?? {};
    if (sheet?.layout !== "split" || !from) return;
    this.stack.cursor = positionOf(sheet, sheet.rows?.at(sheet.rowOf(from, line)), side);
  }

  /** Scrolls just enough to show all of an inset. */
  showInset(key: string) {
    const { stack } = this;
    for (const sheet of stack.between(stack.y, stack.y + stack.screen)) {
      const placed = sheet.placedInsets.find(({ inset }) => inset.key === key);
      if (!placed) continue;
      const top = stack.topOf(sheet) + placed.top;
      const lowest = top + placed.inset.height - stack.screen;
      stack.scrollTo(Math.min(top - HEADER_PX, Math.max(stack.y, lowest)));
    }
  }

  /** The reader has taken over, or the screen has stopped settling. */
  release(journeyToo: boolean) {
    this.arrived = undefined;
    if (journeyToo) this.journey = undefined;
  }

  /** Called after every change, since any may be the one that a journey waits for. */
  pursue() {
    const { stack, journey } = this;
    const sheet = journey?.goal.sheet;
    if (sheet && stack.sheetOf(sheet.file.path) !== sheet) this.release(true);
    else if (sheet?.settled && !(journey?.toLine && sheet.folded)) this.arrive();
    else if (sheet && !sheet.content && !stack.isOnScreen({ sheet, side: "new" })) {
      stack.scrollTo(stack.topOf(sheet));
    }
    // Measured heights may have pushed it off the screen again.
    if (this.arrived) this.align(this.arrived.position, this.arrived.alignment);
  }

  private go(goal: Goal | undefined, alignment: Alignment) {
    if (goal) this.journey = { goal, alignment };
  }

  private arrive() {
    if (!this.journey) return;
    const { goal, alignment, keepsCursor } = this.journey;
    const position = goal.pick();
    const { line, endLine, side } = spotOf(position);
    if (line && endLine) this.stack.change(() => goal.sheet.reveal(side, line, endLine));
    if (!keepsCursor) this.stack.cursor = position;
    this.journey = undefined;
    this.arrived = { position, alignment };
  }

  private align(position: Position, alignment: Alignment) {
    const { stack } = this;
    const { y, screen } = stack;
    const [top, bottom] = stack.extent(position);
    const atTop = top - (position.line === undefined ? 0 : HEADER_PX);
    const highest = Math.max(atTop - MARGIN_PX, stack.topOf(position.sheet));
    if (alignment === "top") stack.scrollTo(atTop);
    else if (alignment === "near") {
      stack.scrollTo(Math.min(highest, Math.max(y, bottom + MARGIN_PX - screen)));
    } else if (y > highest || bottom > y + screen * 0.75) {
      stack.scrollTo(Math.min(highest, top - Math.round(screen / 3)));
    }
  }
}
