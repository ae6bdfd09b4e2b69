import type { Edit, FileDiff, Side } from "@/api/schema.gen";
import { countOn, editAt, otherSide } from "./edits";
import { Source } from "./source";
import { changedSpans, MOST_PAIRS, pairLines, type Span } from "./words";

const NO_SPANS: Span[] = [];

/** A loaded diff, and what is worked out from it as its lines come on screen. */
export class Content {
  readonly old: Source | undefined;
  readonly new: Source | undefined;
  private readonly pairs = new Map<Edit, [number, number][]>();

  constructor(readonly diff: FileDiff) {
    this.old = diff.old ? Source.of(diff.old) : undefined;
    this.new = diff.new ? Source.of(diff.new) : undefined;
  }

  get whole() {
    return this.old?.whole !== false && this.new?.whole !== false;
  }

  get characters() {
    return (this.diff.old?.text.length ?? 0) + (this.diff.new?.text.length ?? 0);
  }

  linesOn(side: Side) {
    return this.diff[side]?.lines ?? 0;
  }

  /** The words of a changed line that its other version lacks. */
  changedWords(side: Side, line: number): Span[] {
    const edit = editAt(this.diff.edits, side, line);
    if (!edit || countOn(edit, otherSide(side)) === 0) return NO_SPANS;
    const index = line - edit[side];
    const pair = this.pairsIn(edit, index).find(
      ([old, now]) => index === (side === "old" ? old : now),
    );
    const before = pair && this.old?.text(edit.old + pair[0]);
    const after = pair && this.new?.text(edit.new + pair[1]);
    if (before === undefined || after === undefined) return NO_SPANS;
    return changedSpans(before, after)[side];
  }

  /** A carriage return is noise where every line has one, on both sides. */
  showsReturn(side: Side, line: number) {
    if (!this[side]?.raw(line)?.endsWith("\r\n")) return false;
    return [this.old, this.new].some((source) => (source?.endings ?? "CRLF") !== "CRLF");
  }

  /** So is a byte-order mark, unless the other side lacks it. */
  hidesMark(line: number) {
    return line === 1 && this.old?.startsWithMark !== false && this.new?.startsWithMark !== false;
  }

  private pairsIn(edit: Edit, index: number): [number, number][] {
    const lines = (side: Side, from: number, count: number) =>
      Array.from({ length: count }, (_, at) => this[side]?.text(edit[side] + from + at) ?? "");
    if (edit.removed * edit.added > MOST_PAIRS) {
      if (index >= Math.min(edit.removed, edit.added)) return [];
      return pairLines(lines("old", index, 1), lines("new", index, 1)).map(() => [index, index]);
    }
    const pairs =
      this.pairs.get(edit) ?? pairLines(lines("old", 0, edit.removed), lines("new", 0, edit.added));
    this.pairs.set(edit, pairs);
    return pairs;
  }
}
