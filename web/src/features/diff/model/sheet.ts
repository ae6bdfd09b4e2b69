// One file in the scroll: its rows, and where each is from the top of its header.

import type { ChangedFile, FileDiff, Side } from "@/api/schema.gen";
import type { DiffLayout } from "../types";
import { Content } from "./content";
import { across } from "./edits";
import { Revision } from "./revision";
import { GAP_PX, LINE_PX, type Lines, Rows } from "./rows";
import { clamp, lastAtMost, lastOf } from "./search";

export const HEADER_PX = 36;
const END_PX = 12;
/** The row that stands for the header, and all that comes before the first line. */
export const HEAD = -1;
/** Lines revealed on each side of one that was hidden. */
const AROUND = 3;
const NO_LINES: ReadonlySet<number> = new Set();

export interface SheetInset {
  key: string;
  side: Side;
  /** Its lines; absent for the file. */
  range: readonly [first: number, last: number] | undefined;
  height: number;
  focused: boolean;
}

export type Revisions = Partial<Record<Side, Revision>>;

interface Geometry {
  /** By row: the height added to it and to all the rows before it. */
  added: { row: number; sum: number }[];
  insets: { inset: SheetInset; row: number; top: number }[];
  height: number;
}

export class Sheet {
  index = 0;
  content: Content | undefined;
  failure: Error | undefined;
  /** Lines of the new side that live updates wrote. */
  written = NO_LINES;
  folded = false;
  insets: readonly SheetInset[] = [];
  private viewLayout: DiffLayout = "inline";
  private opened: Lines[];
  private prefaceHeight = 0;
  private wrapped: Map<number, number> | undefined;
  private knownRows: Rows | undefined;
  private knownGeometry: Geometry | undefined;

  /** A `plain` sheet shows one version whole. */
  constructor(
    public file: ChangedFile,
    readonly plain = false,
  ) {
    this.opened = plain ? [[1, Infinity]] : [];
  }

  /** A file with only one side has no use for two columns. */
  get layout(): DiffLayout {
    const oneSided = ["added", "untracked", "deleted"].includes(this.file.status);
    return this.viewLayout === "split" && oneSided ? "inline" : this.viewLayout;
  }

  /** The content is that of an earlier state, and stays only until the listed one has loaded. */
  get stale() {
    return this.content !== undefined && this.content.diff.file.contentId !== this.file.contentId;
  }

  /** Its rows are the ones that it will keep. */
  get settled() {
    return this.folded || this.failure !== undefined || (this.content !== undefined && !this.stale);
  }

  get rows(): Rows | undefined {
    const { content } = this;
    if (this.folded || !content) return undefined;
    const lines = { old: content.linesOn(this.plain ? "new" : "old"), new: content.linesOn("new") };
    this.knownRows ??= new Rows(content.diff.edits, lines, this.layout, this.opened);
    return this.knownRows;
  }

  get height() {
    return this.geometry.height;
  }

  get placedInsets() {
    return this.geometry.insets;
  }

  arrange(file: ChangedFile, layout: DiffLayout, folded: boolean, insets: readonly SheetInset[]) {
    const before = this.layout;
    if (file !== this.file || folded !== this.folded || insets.length + this.insets.length > 0) {
      this.knownGeometry = undefined;
    }
    Object.assign(this, { file, viewLayout: layout, folded, insets });
    if (this.layout !== before) this.rebuild();
    this.revealInsets();
  }

  /** Answers how each side differs from the content before, if there was any. */
  receive(diff: FileDiff): Revisions {
    const [before, after] = [this.content, new Content(diff)];
    const revisions: Revisions = {};
    for (const side of ["old", "new"] as const) {
      const [was, is] = [before?.[side], after[side]];
      if (was?.whole && is?.whole && was.version.text !== is.version.text) {
        revisions[side] = new Revision(was, is);
      }
    }
    const revision = revisions.new;
    if (revision) this.written = revision.written(this.written);
    if (revision && !this.plain) {
      const follow = (line: number) => across(revision.edits, "old", line);
      this.opened = this.opened.map(([start, end]) => [follow(start), follow(end)]);
    }
    this.content = after;
    this.failure = undefined;
    this.rebuild();
    this.revealInsets();
    return revisions;
  }

  unload(failure?: Error) {
    this.content = undefined;
    this.failure = failure;
    this.prefaceHeight = 0;
    this.forgetWritten();
    this.rebuild();
  }

  forgetWritten() {
    this.written = NO_LINES;
  }

  open(lines: Lines) {
    this.opened = [...this.opened, lines].sort(([a], [b]) => a - b);
    this.rebuild();
  }

  /** Opens the gap around lines, if the first or the last is in one. */
  reveal(side: Side, first: number, last: number) {
    const { rows, content } = this;
    const hidden = (line: number) => rows?.at(this.rowOf(side, line))?.block.kind === "gap";
    if (!content || !(hidden(first) || hidden(last))) return;
    const onNew = (line: number) =>
      side === "new" ? line : across(content.diff.edits, side, line);
    this.open([onNew(first) - AROUND, onNew(last) + AROUND + 1]);
  }

  /** `HEAD` for a line that has no row. */
  rowOf(side: Side, line: number | undefined): number {
    return (line !== undefined ? this.rows?.indexOf(side, line) : undefined) ?? HEAD;
  }

  topOf(row: number): number {
    if (row === HEAD) return 0;
    const added = lastOf(this.geometry.added, (entry) => entry.row, row - 1)?.sum ?? 0;
    return this.bodyTop + (this.rows?.topOf(row) ?? 0) + added;
  }

  /** Without the insets under it. */
  heightOf(row: number): number {
    const { rows } = this;
    if (row === HEAD || !rows) return this.bodyTop;
    return rows.topOf(row + 1) - rows.topOf(row) + (this.wrapped?.get(row) ?? 0);
  }

  rowAt(offset: number): number {
    return lastAtMost(this.rows?.count ?? 0, (row) => this.topOf(row), offset);
  }

  /** Takes the drawn height of a row or, for `HEAD`, of all under the header before the insets. */
  measure(row: number, height: number) {
    this.wrapped ??= new Map();
    if (row === HEAD) this.prefaceHeight = height;
    else this.wrapped.set(row, height - LINE_PX);
    this.knownGeometry = undefined;
  }

  forgetWrapping() {
    if (!this.wrapped) return;
    this.wrapped = undefined;
    this.knownGeometry = undefined;
  }

  private get bodyTop() {
    return HEADER_PX + (this.folded ? 0 : this.prefaceHeight);
  }

  private rebuild() {
    this.knownRows = undefined;
    this.wrapped = undefined;
    this.knownGeometry = undefined;
  }

  private revealInsets() {
    if (this.stale) return;
    for (const { side, range } of this.insets) if (range) this.reveal(side, ...range);
  }

  private get geometry(): Geometry {
    this.knownGeometry ??= this.layOut();
    return this.knownGeometry;
  }

  private layOut(): Geometry {
    const { rows, file } = this;
    const extra = new Map(rows && this.wrapped);
    const shown = this.insets
      .filter(({ range, focused }) => !range || focused || rows || (this.failure && !this.folded))
      .map((inset) => {
        const last =
          inset.range && clamp(inset.range[1], 1, this.content?.linesOn(inset.side) ?? 0);
        const row = this.rowOf(inset.side, last);
        const above = (extra.get(row) ?? 0) - (this.wrapped?.get(row) ?? 0);
        extra.set(row, (extra.get(row) ?? 0) + inset.height);
        return { inset, row, top: above };
      })
      .sort((a, b) => a.row - b.row);
    let sum = 0;
    const added = [...extra]
      .sort(([a], [b]) => a - b)
      .map(([row, height]) => {
        sum += height;
        return { row, sum };
      });

    const lines = file.context + file.additions + file.deletions;
    const estimate =
      (lines - (this.layout === "split" ? file.paired : 0)) * LINE_PX + (file.hunks + 1) * GAP_PX;
    const body = rows?.topOf(rows.count) ?? (this.folded || this.failure ? 0 : estimate);
    const height = this.bodyTop + sum + body + (body > 0 ? END_PX : 0);
    this.knownGeometry = { added, insets: shown, height };
    for (const placed of shown) placed.top += this.topOf(placed.row) + this.heightOf(placed.row);
    return this.knownGeometry;
  }
}
