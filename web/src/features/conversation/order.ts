// What a message shows depends on those around it.

import { BLOCK } from "@/api/conversations";
import type { Post } from "@/api/schema.gen";

const SAME_BREATH_MS = 5 * 60_000;

/**
 * It goes on from the one before, and so needs no name of its own. The first of a block never does,
 * or it would change its height when earlier messages are loaded.
 */
export const continues = (before: Post | undefined, post: Post) =>
  before !== undefined &&
  post.seq % BLOCK !== 1 &&
  before.kind === "text" &&
  post.kind === "text" &&
  before.author.agentId === post.author.agentId &&
  before.author.memberId === post.author.memberId &&
  Date.parse(post.createdAt) - Date.parse(before.createdAt) < SAME_BREATH_MS;

/**
 * One run answers every call on its agent in a conversation, so its state is shown once: under the
 * last message about it. Answers the ids of those runs, joined by spaces, by message.
 */
export function lastAboutEachRun(posts: Post[]): Map<string, string> {
  const last = new Map<string, string>();
  for (const { id, runId, summonses } of posts)
    for (const run of [runId, ...summonses.map((summons) => summons.runId)])
      if (run) last.set(run, id);
  const runs = new Map<string, string>();
  for (const [run, id] of last) runs.set(id, `${runs.get(id) ?? ""} ${run}`.trim());
  return runs;
}
