// Reads a step's transcript into a scrolling area, one request at a time, without ever moving
// what the person is looking at.

import type { RefObject } from "react";
import { flushSync } from "react-dom";
import { coalesce } from "@/api/coalesce";
import { hub, type TranscriptQuery } from "@/api/hub";
import { distanceToEnd } from "@/browser/follow";
import {
  fromLastPage,
  MAX_WEIGHT,
  type Stretch,
  trimEnd,
  trimStart,
  weightOf,
  withEarlier,
  withLater,
} from "./stretch";

const PAGE_EVENTS = 300;
const READ_PAUSE_MS = 80;
/** How near an end the reader comes before more is fetched. */
const REACH_PX = 300;

interface Setting {
  runId: string;
  stepId: string;
  area: HTMLElement;
  following: RefObject<boolean>;
  onStretch: (stretch: Stretch) => void;
  onError: (error: Error | undefined) => void;
}

export function createReader({ runId, stepId, area, following, onStretch, onError }: Setting) {
  let stretch: Stretch | undefined;
  let grown = false;
  let jumping = true;
  let closed = false;

  const read = (query: TranscriptQuery) =>
    hub.transcript(runId, { stepId, limit: PAGE_EVENTS, ...query });

  function show(next: Stretch) {
    if (closed || next === stretch) return;
    stretch = next;
    flushSync(() => onStretch(next));
  }

  /** For a change at the start: the distance to the end is what must not change. */
  function showAbove(next: Stretch) {
    if (next === stretch) return;
    const fromEnd = area.scrollHeight - area.scrollTop;
    show(next);
    area.scrollTop = area.scrollHeight - fromEnd;
  }

  async function readLast() {
    grown = false;
    show(fromLastPage(await read({})));
    jumping = false;
    following.current = true;
    area.scrollTop = area.scrollHeight;
  }

  async function readLater(now: Stretch) {
    grown = false;
    const wasLive = !now.hasLater;
    const next = withLater(now, await read({ after: now.events.at(-1)?.seq ?? 0 }));
    // Someone who follows a flood wants its end, not every page on the way there.
    if (next.hasLater && wasLive && following.current) return readLast();
    if (!wasLive) following.current = false;
    const atEnd = following.current || distanceToEnd(area) < REACH_PX;
    if (!atEnd && weightOf(next.events) > MAX_WEIGHT) return show({ ...now, hasLater: true });
    show(next);
    showAbove(trimStart(next));
  }

  async function readEarlier(now: Stretch) {
    const next = withEarlier(now, await read({ before: now.events[0]?.seq }));
    showAbove(next);
    show(trimEnd(next));
  }

  function nextRead() {
    const now = stretch;
    if (!now || jumping) return readLast;
    const nearStart = area.scrollTop < REACH_PX;
    const nearEnd = distanceToEnd(area) < REACH_PX;
    // A full stretch of folded rows can be near both ends, and would swing between them for ever.
    const settled = nearStart && nearEnd && weightOf(now.events) > MAX_WEIGHT / 2;
    if (now.hasEarlier && nearStart && !settled) return () => readEarlier(now);
    if (now.hasLater ? nearEnd && !settled : grown) return () => readLater(now);
    return undefined;
  }

  let asked: (() => Promise<void>) | undefined;
  const look: () => void = coalesce(async () => {
    const work = closed ? undefined : (asked ?? nextRead());
    asked = undefined;
    if (!work) return;
    try {
      await work();
      onError(undefined);
      look();
    } catch (error) {
      grown = true;
      if (error instanceof Error) onError(error);
    }
  }, READ_PAUSE_MS);

  const after = (change: () => void) => () => {
    change();
    look();
  };

  area.addEventListener("scroll", look, { passive: true });
  look();
  return {
    readOn: after(() => (grown = true)),
    jumpToEnd: after(() => (jumping = true)),
    showEarlier: after(() => (asked = async () => stretch && readEarlier(stretch))),
    close() {
      closed = true;
      area.removeEventListener("scroll", look);
    },
  };
}
