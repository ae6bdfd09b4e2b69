// The stretch of a conversation that is on the page: a few blocks, which slide as the reader scrolls.

import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { blockOf, blockQuery } from "@/api/conversations";
import type { Channel, Post } from "@/api/schema.gen";

const MOST_BLOCKS = 4;
/** What stands above the message at which a conversation opens. */
const LEAD_IN = 25;

/** A block that is on its way stands at one end, and must leave no hole. */
function join(blocks: UseQueryResult<Post[]>[]) {
  const posts: Post[] = [];
  for (const { data } of blocks) {
    const last = posts.at(-1);
    if (data && (!last || data[0]?.seq === last.seq + 1)) posts.push(...data);
  }
  const failed = blocks.find(({ error }) => error);
  return {
    posts,
    complete: blocks.every(({ data }) => data),
    error: failed?.error ?? null,
    refetch: () => failed?.refetch(),
  };
}

export function useHistory({ id, lastSeq }: Channel, start: number | undefined) {
  const newest = blockOf(lastSeq);
  const [first, setFirst] = useState(() => blockOf(Math.min(start ?? lastSeq, lastSeq) - LEAD_IN));
  const last = Math.min(newest, first + MOST_BLOCKS - 1);
  const read = useQueries({
    queries: Array.from({ length: last - first + 1 }, (_, at) => blockQuery(id, first + at)),
    combine: join,
  });
  const [ready, setReady] = useState(false);
  if (read.complete && !ready) setReady(true);

  return {
    ...read,
    /** Every block has been there once, so the reader can be put in their place. */
    ready,
    atStart: (read.posts[0]?.seq ?? 1) === 1,
    earlier: first > 0 ? () => setFirst(first - 1) : undefined,
    later: last < newest ? () => setFirst(first + 1) : undefined,
  };
}
