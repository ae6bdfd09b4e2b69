// How a review looks when its URL does not say: as the reader last set it.

import { readStored, writeStored } from "@/browser/stored";
import type { DiffLayout } from "@/features/diff/types";
import type { Settings } from "./address";

export interface Preferences {
  layout: DiffLayout;
  wrap: boolean;
  list: "tree" | "flat";
}

const KEY = "review-look";
const NONE: Partial<Preferences> = {};

export const readPreferences = (): Preferences => ({
  layout: "split",
  wrap: matchMedia("(max-width: 560px)").matches,
  list: "tree",
  ...readStored(KEY, NONE),
});

export function rememberPreferences(change: Partial<Preferences>) {
  writeStored(KEY, { ...readStored(KEY, NONE), ...change }, NONE);
}

export const lookOf = (settings: Settings, preferred: Preferences): Preferences => ({
  layout: settings.layout ?? preferred.layout,
  wrap: settings.wrap ?? preferred.wrap,
  list: settings.list ?? preferred.list,
});
