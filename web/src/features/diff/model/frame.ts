// What to draw: the rows near the screen, and the few that must stay mounted wherever they are.

import type { Side } from "@/api/schema.gen";
import type { Row } from "./rows";
import { clamp } from "./search";
import { HEADER_PX, type Sheet } from "./sheet";
import type { Cursor, Position, Stack } from "./stack";

export interface SheetFrame {
  sheet: Sheet;
  /** The part of it that lies on the track. */
  top: number;
  height: number;
  /** Where its header would be, from that part's top. */
  origin: number;
  /** A `passed` row has begun to go under the sticky header. */
  rows: { row: Row; top: number; passed: boolean }[];
}

export interface InsetFrame {
  key: string;
  top: number;
  /** The column that it keeps to. */
  column?: Side | undefined;
  /** Its file is gone, so it floats until it loses the focus. */
  adrift?: boolean;
}

export interface Frame {
  height: number;
  sheets: SheetFrame[];
  insets: InsetFrame[];
  cursor: Cursor | undefined;
  /** Nobody is reading yet, or rows pass too quickly for it, so new ones are drawn plain. */
  hurried: boolean;
  /** No row of the last frame is left, so their elements may as well be used again. */
  flying: boolean;
}

export interface Framing {
  /** The track's height, and how far the list is moved up on it. */
  height: number;
  shift: number;
  overscan: number;
  hurried: boolean;
  flying: boolean;
  /** The ends of the text selection. */
  pins: readonly Position[];
  focused: { key: string; sheet: Sheet | undefined } | undefined;
}

export function frameOf(stack: Stack, framing: Framing): Frame {
  const { height, shift, overscan, hurried, flying, pins, focused } = framing;
  const [from, to] = [stack.y - overscan, stack.y + stack.screen + overscan];
  const held = [...pins.map((pin) => pin.sheet), focused?.sheet].filter((sheet) => !!sheet);
  const shown = [...new Set([...stack.between(from, to), ...held])];
  const insets: InsetFrame[] = [];

  const sheets = shown
    .sort((a, b) => a.index - b.index)
    .map((sheet): SheetFrame => {
      const start = stack.topOf(sheet);
      const top = clamp(start - shift, 0, height);
      const origin = start - shift - top;

      for (const { inset, top: offset } of sheet.placedInsets) {
        const at = start + offset;
        if (!inset.focused && (at >= to || at + inset.height <= from)) continue;
        const column = sheet.layout === "split" && inset.range ? inset.side : undefined;
        insets.push({ key: inset.key, top: at - shift, column });
      }

      const indexes = new Set<number>();
      if (start + sheet.height > from) {
        const last = sheet.rowAt(to - start - 1);
        for (let index = sheet.rowAt(from - start); index <= last; index++) indexes.add(index);
      }
      for (const pin of pins.filter((pin) => pin.sheet === sheet)) {
        // A selection may end just outside the line that it covers.
        for (const near of [-1, 0, 1]) indexes.add(sheet.rowOf(pin.side, pin.line) + near);
      }
      const rows = [...indexes]
        .sort((a, b) => a - b)
        .flatMap((index) => sheet.rows?.at(index) ?? [])
        .map((row) => {
          const offset = sheet.topOf(row.index);
          return { row, top: origin + offset, passed: start + offset < stack.y + HEADER_PX };
        });

      const bottom = clamp(start + sheet.height - shift, 0, height);
      return { sheet, top, height: bottom - top, origin, rows };
    });

  if (focused && !focused.sheet) {
    insets.push({ key: focused.key, top: stack.y - shift + HEADER_PX, adrift: true });
  }
  return { height, sheets, insets, cursor: stack.cursor, hurried, flying };
}
