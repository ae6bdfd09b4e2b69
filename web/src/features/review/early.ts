// A review's first request. The page runs this as a script of its own (see vite.config.ts) while
// React is still on its way, so it must import next to nothing.

import type { Comparison } from "@/api/reviews";
import type { Me, ReviewView } from "@/api/schema.gen";
import { searchOf } from "@/text/search";
import { comparisonOf, readPlace, readSettings } from "./address";

const ROW_PX = 20;
const MOST_ROWS = 1000;

/** Enough for the window, even where a split layout puts two lines on a row. */
export const rowsWanted = () => Math.min(Math.ceil((2 * innerHeight) / ROW_PX), MOST_ROWS);

export interface Opened {
  reviewId: string;
  comparison: Comparison;
  view: ReviewView;
  /** The review's own address in the API. */
  url: string;
}

export async function read<T>(url: string): Promise<T> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function open(reviewId: string): Promise<Opened> {
  const { workspaceId } = await read<Me>("/api/v1/me");
  const url = `/api/v1/workspaces/${workspaceId}/reviews/${reviewId}`;
  const comparison = comparisonOf(readSettings(location.search));
  const query = { ...comparison, path: readPlace(location.search)?.path, rows: rowsWanted() };
  return { reviewId, comparison, url, view: await read(`${url}/view${searchOf(query)}`) };
}

const reviewId = /^\/reviews\/([\w-]+)$/.exec(location.pathname)?.[1];

/** Nothing on other pages. A failure is left to the app, which asks again and says what is wrong. */
export const opening = reviewId === undefined ? undefined : open(reviewId).catch(() => undefined);
