// The part of a transcript that is on the page: always unbroken, and of bounded weight however
// long the transcript is. Each change moves one end only, so the other can be held still.

import type { TranscriptEvent, TranscriptPage } from "@/api/schema.gen";

export interface Stretch {
  events: TranscriptEvent[];
  hasEarlier: boolean;
  hasLater: boolean;
}

/** In about the cost of drawing one character. */
export const MAX_WEIGHT = 240_000;
/** Added at one end at a time; small enough that trimming the other never reaches what is in view. */
const STRIDE = MAX_WEIGHT / 3;
const PIECE_WEIGHT = 40;
const ROW_WEIGHT = 300;

function weigh({ entry }: TranscriptEvent): number {
  switch (entry.type) {
    case "text":
    case "output":
    case "notice":
    case "steered":
      return PIECE_WEIGHT + entry.text.length;
    case "thinking":
      return PIECE_WEIGHT;
    default:
      return ROW_WEIGHT;
  }
}

export const weightOf = (events: TranscriptEvent[]) =>
  events.reduce((sum, event) => sum + weigh(event), 0);

/** The first events that fit in `weight`, and never none of some. */
function head(events: TranscriptEvent[], weight: number): TranscriptEvent[] {
  let sum = 0;
  const over = events.findIndex((event) => {
    sum += weigh(event);
    return sum > weight;
  });
  return over < 0 ? events : events.slice(0, Math.max(over, 1));
}

const tail = (events: TranscriptEvent[], weight: number) =>
  head(events.toReversed(), weight).toReversed();

export function withEarlier(stretch: Stretch, page: TranscriptPage): Stretch {
  const taken = tail(page.events, STRIDE);
  return {
    ...stretch,
    events: [...taken, ...stretch.events],
    hasEarlier: page.hasMore || taken.length < page.events.length,
  };
}

export function withLater(stretch: Stretch, page: TranscriptPage): Stretch {
  const taken = head(page.events, STRIDE);
  return {
    ...stretch,
    events: [...stretch.events, ...taken],
    hasLater: page.hasMore || taken.length < page.events.length,
  };
}

export const fromLastPage = (page: TranscriptPage) =>
  withEarlier({ events: [], hasEarlier: false, hasLater: false }, page);

export function trimStart(stretch: Stretch): Stretch {
  const events = tail(stretch.events, MAX_WEIGHT);
  return events.length < stretch.events.length ? { ...stretch, events, hasEarlier: true } : stretch;
}

export function trimEnd(stretch: Stretch): Stretch {
  const events = head(stretch.events, MAX_WEIGHT);
  return events.length < stretch.events.length ? { ...stretch, events, hasLater: true } : stretch;
}
