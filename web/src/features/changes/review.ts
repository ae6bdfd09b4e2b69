// A review is read once and then held still. When it has moved on, the reader is told and chooses
// when to refresh.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { hub } from "@/api/hub";
import type { ChangedFile, Scope } from "@/api/schema.gen";

const WORKTREE_POLL_MS = 3000;

export const HELD_STILL = { staleTime: Number.POSITIVE_INFINITY };

async function readFiles(reviewId: string, scope: Scope) {
  const first = await hub.files(reviewId, scope, undefined);
  const files: ChangedFile[] = [...first.files];
  for (let cursor = first.nextCursor; cursor; ) {
    const page = await hub.files(reviewId, scope, cursor);
    files.push(...page.files);
    cursor = page.nextCursor;
  }
  return { fingerprint: first.fingerprint, files };
}

export function useReview(reviewId: string, scope: Scope, commit: string) {
  const list = useQuery({
    queryKey: ["review", reviewId, scope],
    queryFn: () => readFiles(reviewId, scope),
    gcTime: 0,
    ...HELD_STILL,
  });
  const latest = useQuery({
    queryKey: ["fingerprint", reviewId, scope, commit, list.dataUpdatedAt],
    queryFn: () => hub.fingerprint(reviewId, scope),
    enabled: list.isSuccess,
    refetchInterval: scope !== "branch" && WORKTREE_POLL_MS,
    gcTime: 0,
  });
  const moved = Boolean(latest.data) && latest.data?.fingerprint !== list.data?.fingerprint;
  const nothingToDisturb = list.data?.files.length === 0;

  const { refetch } = list;
  useEffect(() => {
    if (moved && nothingToDisturb) void refetch();
  }, [moved, nothingToDisturb, refetch]);

  return { list, moved };
}
