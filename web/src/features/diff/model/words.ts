// Which words of a changed line differ. Every step is bounded, since it runs inside a frame.

import { editsBetween } from "./edits";

/** Columns of a line, the end excluded. */
export type Span = readonly [start: number, end: number];

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|\S/gu;
/** A longer line is compared by its ends only. */
const LONGEST_BY_WORDS = 1000;
const WORD_DIFFERENCES = 60;
const MOST_SPANS = 8;
/** Lines that share less are different lines, and marking their words would be noise. */
const LEAST_LIKENESS = 0.4;
/** Fewer characters than this turn up inside any line. */
const SHORTEST_TELLING = 8;
/** An edit with more possible pairs than this is paired by position. */
export const MOST_PAIRS = 900;

const wordsOf = (line: string): string[] => line.match(WORD) ?? [];

function bagOf(line: string) {
  const words = wordsOf(line.slice(0, LONGEST_BY_WORDS)).filter((word) => word.trim());
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { counts, size: words.join("").length };
}

/** The share of two lines' characters in words that both have. One inside the other counts too. */
function likeness(a: ReturnType<typeof bagOf>, b: ReturnType<typeof bagOf>): number {
  let shared = 0;
  for (const [word, count] of a.counts) {
    shared += word.length * Math.min(count, b.counts.get(word) ?? 0);
  }
  if (a.size + b.size === 0) return 1;
  const contained = shared / Math.max(Math.min(a.size, b.size), SHORTEST_TELLING);
  return Math.max((2 * shared) / (a.size + b.size), contained / 2);
}

/** The indexes of removed and added lines that are versions of each other, without crossing. */
export function pairLines(removed: string[], added: string[]): [number, number][] {
  interface Chain {
    score: number;
    pairs: [number, number][];
  }
  const none: Chain = { score: 0, pairs: [] };
  const bags = added.map(bagOf);
  let above: Chain[] = [];
  removed.map(bagOf).forEach((bag, from) => {
    const row: Chain[] = [];
    bags.forEach((other, to) => {
      const [up, left, before] = [above[to] ?? none, row[to - 1] ?? none, above[to - 1] ?? none];
      const best = up.score >= left.score ? up : left;
      const alike = likeness(bag, other);
      const score = before.score + alike;
      const better = alike >= LEAST_LIKENESS && score > best.score;
      row.push(better ? { score, pairs: [...before.pairs, [from, to]] } : best);
    });
    above = row;
  });
  return above.at(-1)?.pairs ?? [];
}

/** What differs between two versions of a line. */
export function changedSpans(before: string, after: string): { old: Span[]; new: Span[] } {
  if (Math.max(before.length, after.length) > LONGEST_BY_WORDS) return byEnds(before, after);
  const [old, now] = [wordsOf(before), wordsOf(after)];
  const edits = editsBetween(old, now, WORD_DIFFERENCES);
  return {
    old: spansOf(
      old,
      edits.map((edit) => [edit.old, edit.removed]),
    ),
    new: spansOf(
      now,
      edits.map((edit) => [edit.new, edit.added]),
    ),
  };
}

function spansOf(words: string[], runs: [first: number, count: number][]): Span[] {
  const column = (word: number) => words.slice(0, word - 1).join("").length;
  const spans: [number, number][] = [];
  for (const [first, count] of runs) {
    if (count === 0) continue;
    const [start, end, last] = [column(first), column(first + count), spans.at(-1)];
    // Marks a single space apart read better as one.
    const adjoins = last && start - last[1] === 1 && words[first - 2] === " ";
    if (last && (adjoins || spans.length === MOST_SPANS)) last[1] = end;
    else spans.push([start, end]);
  }
  return spans;
}

function byEnds(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  const head = longest(shorter, (from, to) => before.slice(from, to) === after.slice(from, to));
  const ending = (line: string, from: number, to: number) =>
    line.slice(line.length - to, line.length - from);
  const tail = longest(
    shorter - head,
    (from, to) => ending(before, from, to) === ending(after, from, to),
  );
  const middle = ({ length }: string): Span[] =>
    length - tail > head ? [[head, length - tail]] : [];
  return { old: middle(before), new: middle(after) };
}

/** Compares in strides, which is far quicker than by character on megabytes. */
function longest(most: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const stride of [4096, 1]) {
    while (length + stride <= most && agree(length, length + stride)) length += stride;
  }
  return length;
}
