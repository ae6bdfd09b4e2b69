// Browsers cap an element's height, and lose precision well before that. A taller list scrolls on
// a shorter track: one to one at its ends, and in proportion between them.

export const TALLEST_TRACK = 6_000_000;
const EDGE = 50_000;

/** Maps a position in a range of length `from` to one in a range of length `to`. */
export function rescale(position: number, from: number, to: number): number {
  if (from === to || position <= EDGE) return position;
  if (position >= from - EDGE) return to - (from - position);
  return EDGE + ((position - EDGE) * (to - 2 * EDGE)) / (from - 2 * EDGE);
}
