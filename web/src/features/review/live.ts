// Which state is on screen: the latest, or the one at which the reader paused.

import { useMemo, useState } from "react";
import { failedWith } from "@/api/client";
import { changedPaths } from "./files";
import type { ReviewState, useLatestState } from "./state";

const NO_PATHS: ReadonlySet<string> = new Set();

interface Seen {
  state: ReviewState | undefined;
  /** Files that updates have changed, until the reader turns to them. */
  fresh: ReadonlySet<string>;
  /** The branch that was reviewed before the checkout was switched or renamed. */
  formerHead?: string | undefined;
}

function see(seen: Seen, state: ReviewState | undefined): Seen {
  const before = seen.state;
  if (!state || before?.key !== state.key) return { state, fresh: NO_PATHS };
  if (before.snapshot.headRef !== state.snapshot.headRef)
    return { state, fresh: NO_PATHS, formerHead: before.snapshot.headRef };
  if (before.files === state.files) return { ...seen, state };
  const changed = changedPaths(before.files, state.files);
  const listed = state.files.map(({ path }) => path);
  const fresh = new Set(listed.filter((path) => changed.has(path) || seen.fresh.has(path)));
  return { ...seen, state, fresh };
}

export function useLive(latest: ReturnType<typeof useLatestState>, paused: boolean) {
  const [seen, setSeen] = useState<Seen>({ state: latest.state, fresh: NO_PATHS });
  const [expired, setExpired] = useState<ReviewState>();

  const newest = latest.state;
  const held =
    paused &&
    seen.state?.key === newest?.key &&
    seen.state?.snapshot.fingerprint !== newest?.snapshot.fingerprint;
  const now = held || seen.state === newest ? seen : see(seen, newest);
  if (now !== seen) setSeen(now);
  const { state, fresh, formerHead } = now;

  const behind = useMemo(
    () => (held && state && newest ? changedPaths(state.files, newest.files).size : undefined),
    [held, state, newest],
  );

  return {
    state,
    fresh,
    formerHead,
    /** While paused on an earlier state: how many files differ in the latest. */
    behind,
    /** The machine no longer keeps the state at which the reader paused. */
    expired: paused && expired !== undefined && expired === state,
    async refresh() {
      const { data } = await latest.refetch();
      if (data) setSeen((seen) => see(seen, data));
    },
    /** Every request about the state on screen goes through this. */
    watch: <T>(request: Promise<T>) =>
      request.catch((error: unknown) => {
        if (failedWith(error, "conflict")) {
          setExpired(state);
          void latest.refetch({ cancelRefetch: false });
        }
        throw error;
      }),
    /** Takes the mark off one file, or off all. */
    acknowledge: (path?: string) =>
      setSeen((seen) => {
        if (path !== undefined && !seen.fresh.has(path)) return seen;
        const kept = [...seen.fresh].filter((other) => path !== undefined && other !== path);
        return { ...seen, fresh: new Set(kept) };
      }),
    dismissFormerHead: () => setSeen((seen) => ({ ...seen, formerHead: undefined })),
  };
}

export type Live = ReturnType<typeof useLive>;
export type Watch = Live["watch"];
