// Cuts a line into the pieces that are drawn, few enough that no line can slow the page.

import { HIDDEN } from "@/text/hidden";
import type { Span } from "./words";

export const SHOWN_CHARACTERS = 3000;
const LEAD_CHARACTERS = 40;
const CHARACTERS_PER_HIDDEN_RUN = 200;
/** Each styled piece is an element. Past this many, the rest of a line goes without colours. */
const MOST_COLOURED = 24;
const MOST_FOUND = 12;
const LOOKS = ["colour", "changed", "found", "hidden"] as const;

export interface Piece {
  start: number;
  text: string;
  colour: number;
  changed: boolean;
  found: boolean;
  hidden: boolean;
}

export interface Marks {
  /** A start, an end and a colour for each run. */
  colours: ArrayLike<number>;
  changed: readonly Span[];
  found: readonly Span[];
}

/** Case matters only if the text has a capital. */
export function findSpans(line: string, text: string): Span[] {
  if (!text) return [];
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const spans: Span[] = [];
  for (const match of line.matchAll(new RegExp(literal, /\p{Lu}/u.test(text) ? "gu" : "giu"))) {
    if (spans.push([match.index, match.index + match[0].length]) === MOST_FOUND) break;
  }
  return spans;
}

/** A long line starts near what the reader came for. */
export function windowStart(line: string, { changed, found }: Omit<Marks, "colours">): number {
  const [start = 0] = found[0] ?? changed[0] ?? [];
  const far = line.length > SHOWN_CHARACTERS && start > SHOWN_CHARACTERS - LEAD_CHARACTERS;
  return far ? start - LEAD_CHARACTERS : 0;
}

const splitsPair = (line: string, at: number) => (line.codePointAt(at - 1) ?? 0) > 0xffff;

/** Covers up to `length` characters from `from`: fewer if they are thick with hidden ones. */
export function piecesOf(line: string, from: number, length: number, marks: Marks): Piece[] {
  const whole = (at: number) => (splitsPair(line, at) ? at - 1 : at);
  const start = whole(from);
  let end = whole(Math.min(line.length, from + length));

  const hidden: [number, number][] = [];
  for (const match of line.slice(start, end).matchAll(HIDDEN)) {
    const [at, last] = [start + match.index, hidden.at(-1)];
    if (last?.[1] === at) last[1] += match[0].length;
    else if (hidden.length * CHARACTERS_PER_HIDDEN_RUN < length) {
      hidden.push([at, at + match[0].length]);
    } else {
      end = at;
      break;
    }
  }

  const { colours, changed, found } = marks;
  const coloured: Span[] = [];
  for (let at = 0; at < Math.min(colours.length, 3 * MOST_COLOURED); at += 3) {
    coloured.push([colours[at] ?? 0, colours[at + 1] ?? 0]);
  }
  const inside = [coloured, changed, found, hidden].flat(2).map(whole);
  const cuts = [...new Set([start, end, ...inside.filter((at) => at > start && at < end)])];
  cuts.sort((a, b) => a - b);

  const pieces: Piece[] = [];
  let styled = 0;
  cuts.slice(1).forEach((to, index) => {
    const [at, before] = [cuts[index] ?? 0, pieces.at(-1)];
    const covers = ([first, last]: Span) => first < to && whole(last) > at;
    const piece = {
      start: at,
      text: line.slice(at, to),
      colour: styled < MOST_COLOURED ? (colours[3 * coloured.findIndex(covers) + 2] ?? 0) : 0,
      changed: changed.some(covers),
      found: found.some(covers),
      hidden: hidden.some(covers),
    };
    if (before && LOOKS.every((look) => before[look] === piece[look])) before.text += piece.text;
    else {
      pieces.push(piece);
      if (LOOKS.some((look) => piece[look])) styled++;
    }
  });
  return pieces;
}
