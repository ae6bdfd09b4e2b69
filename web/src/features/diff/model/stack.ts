// All the files, one under another, and the reader's place among them. Whatever changes heights
// goes through `change`, which keeps the content at the top of the screen where it is.

import type { ChangedFile, FileDiff, Side } from "@/api/schema.gen";
import type { DiffLayout } from "../types";
import type { Row } from "./rows";
import { clamp, lastAtMost } from "./search";
import { HEAD, HEADER_PX, type Revisions, Sheet, type SheetInset } from "./sheet";

/** A line or, without one, a header. */
export interface Position {
  sheet: Sheet;
  side: Side;
  line?: number | undefined;
}

export interface Cursor extends Position {
  /** The other end of its range. */
  from?: number | undefined;
}

/** Something on screen, and how far above the top of the screen it starts. */
interface Anchor extends Position {
  inset?: string;
  above: number;
}

export interface Arrangement {
  files: readonly ChangedFile[];
  layout: DiffLayout;
  isFolded: (file: ChangedFile) => boolean;
  insetsOf: (path: string) => readonly SheetInset[];
}

export function positionOf(sheet: Sheet, row: Row | undefined, side: Side = "new"): Position {
  if (row?.[side] !== undefined) return { sheet, side, line: row[side] };
  if (row?.old !== undefined) return { sheet, side: "old", line: row.old };
  return { sheet, side: "new", line: row?.new };
}

/** When an anchor's content is gone, its header comes to the top unless it was lower down. */
const headerAt = ({ line, above }: Anchor) => (line === undefined ? Math.min(0, above) : 0);

export class Stack {
  sheets: Sheet[] = [];
  /** The offset at the top of the screen. */
  y = 0;
  screen = 0;
  cursor: Cursor | undefined;
  private byPath = new Map<string, Sheet>();
  private tops = [0];
  private anchor: Anchor | undefined;

  constructor(private readonly plain = false) {}

  /** Leaves room for the last header to reach the top. */
  get height() {
    return Math.max(this.tops.at(-1) ?? 0, (this.tops.at(-2) ?? 0) + this.screen);
  }

  get end() {
    return this.height - this.screen;
  }

  sheetOf(path: string) {
    return this.byPath.get(path);
  }

  topOf(sheet: Sheet) {
    return this.tops[sheet.index] ?? 0;
  }

  between(from: number, to: number): Sheet[] {
    const at = (y: number) => lastAtMost(this.sheets.length, (index) => this.tops[index] ?? 0, y);
    return this.sheets.slice(Math.max(0, at(from)), at(to - 1) + 1);
  }

  scrollTo(y: number) {
    this.y = clamp(y, 0, this.end);
  }

  /** The first line that the sticky header leaves in sight, or the header if that is in its place. */
  get top(): Position | undefined {
    const [sheet] = this.between(this.y, this.y + 1);
    if (!sheet) return undefined;
    const offset = this.y - this.topOf(sheet);
    const index = offset < 1 ? HEAD : sheet.rowAt(offset + HEADER_PX);
    // A gap has no line of its own. The one before it stays put when the gap opens.
    const rows = [index, index - 1, index + 1].map((near) => sheet.rows?.at(near));
    return positionOf(sheet, rows[0] && rows.find((row) => row && row.block.kind !== "gap"));
  }

  /** The top and bottom of a position's row. */
  extent({ sheet, side, line }: Position): [number, number] {
    const row = sheet.rowOf(side, line);
    const top = this.topOf(sheet) + sheet.topOf(row);
    return [top, top + (row === HEAD ? HEADER_PX : sheet.heightOf(row))];
  }

  isOnScreen(position: Position) {
    const [top, bottom] = this.extent(position);
    const covered = position.line === undefined ? 0 : HEADER_PX;
    return bottom > this.y + covered && top < this.y + this.screen;
  }

  change(work: () => void) {
    this.anchor = this.findAnchor();
    work();
    this.tops = [0];
    let top = 0;
    for (const sheet of this.sheets) {
      top += sheet.height;
      this.tops.push(top);
    }
    this.scrollTo(this.anchor ? this.resolve(this.anchor) : 0);
  }

  /** Inside `change`. */
  arrange({ files, layout, isFolded, insetsOf }: Arrangement) {
    const [sheets, byPath] = [this.sheets, this.byPath];
    if (files.length !== sheets.length || files.some((file, at) => file !== sheets[at]?.file)) {
      this.sheets = files.map((file) => byPath.get(file.path) ?? new Sheet(file, this.plain));
      this.byPath = new Map(this.sheets.map((sheet) => [sheet.file.path, sheet]));
    }
    const gone = (sheet: Sheet) => !this.byPath.has(sheet.file.path);
    if (this.cursor && gone(this.cursor.sheet)) this.cursor = undefined;
    if (this.anchor && gone(this.anchor.sheet)) {
      const { index, file } = this.anchor.sheet;
      const sheet =
        this.sheets.find((sheet) => sheet.file.oldPath === file.path) ??
        sheets.slice(index).find((sheet) => !gone(sheet)) ??
        this.sheets.at(-1);
      this.anchor = sheet && { sheet, side: "new", above: headerAt(this.anchor) };
    }
    files.forEach((file, index) => {
      const sheet = this.sheets[index];
      if (!sheet) return;
      sheet.index = index;
      sheet.arrange(file, layout, isFolded(file), insetsOf(file.path));
    });
    if (this.cursor?.sheet.folded) this.cursor = { sheet: this.cursor.sheet, side: "new" };
  }

  /** Inside `change`. */
  receive(sheet: Sheet, diff: FileDiff): Revisions {
    const revisions = sheet.receive(diff);
    const follow = (side: Side, line: number | undefined) =>
      line && (revisions[side]?.follow(line) ?? line);
    const { anchor, cursor } = this;
    if (anchor?.sheet === sheet) anchor.line = follow(anchor.side, anchor.line);
    if (cursor?.sheet === sheet) {
      const { side, line, from } = cursor;
      this.cursor = { sheet, side, line: follow(side, line), from: follow(side, from) };
    }
    return revisions;
  }

  private findAnchor(): Anchor | undefined {
    const { y, screen, top } = this;
    const shown = this.between(y, y + screen);
    // Nothing matters more than the box that someone is typing in.
    for (const sheet of shown) {
      const placed = sheet.placedInsets.find(({ inset }) => inset.focused);
      if (!placed) continue;
      const above = y - this.topOf(sheet) - placed.top;
      if (above > -screen && above < placed.inset.height) {
        const { key, side, range } = placed.inset;
        return { sheet, side, line: range?.[1], inset: key, above };
      }
    }
    // Coming up into a file that has not loaded, the reader's eye is on the one below.
    const entering = top && !top.sheet.content && y > this.topOf(top.sheet);
    const below = entering && !top.sheet.settled && shown.find((sheet) => sheet.settled);
    const position = below ? { sheet: below, side: "new" as const } : top;
    return position && { ...position, above: y - this.extent(position)[0] };
  }

  private resolve(anchor: Anchor): number {
    const { sheet, side, line, above } = anchor;
    const top = this.topOf(sheet);
    const placed = sheet.placedInsets.find(({ inset }) => inset.key === anchor.inset);
    if (placed) return top + placed.top + above;
    const row = sheet.rowOf(side, line);
    if (anchor.inset !== undefined) return top + sheet.topOf(row) + sheet.heightOf(row) + above;
    if (row !== HEAD) return top + sheet.topOf(row) + above;
    const lost = line !== undefined || sheet.folded || above >= sheet.height;
    return top + (lost ? headerAt(anchor) : above);
  }
}
