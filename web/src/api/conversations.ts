// The routes of channels, DMs and threads, and what the tab knows of them.

import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { answer, client } from "./client";
import { asking, at, W } from "./hub";
import { queryClient, UNTIL_ANNOUNCED } from "./queries";
import type { NewChannel, NewDm, NewPost, Participants, Post } from "./schema.gen";

const CHANNEL = `${W}/channels/{channelId}` as const;
const MESSAGE = `${W}/messages/{messageId}` as const;

/** Messages are read in fixed blocks of `seq`, so an event names the one block that has changed. */
export const BLOCK = 50;
export const blockOf = (seq: number) => Math.floor(Math.max(seq - 1, 0) / BLOCK);

/** A conversation opens where the hub says that its reader is, so nothing is kept from before. */
const WHILE_OPEN = { ...UNTIL_ANNOUNCED, gcTime: 0 };

export const conversations = {
  create: (body: NewChannel) => answer(client.POST(`${W}/channels`, { ...at({}), body })),
  dm: (body: NewDm) => answer(client.POST(`${W}/dms`, { ...at({}), body })),
  thread: (messageId: string) => answer(client.POST(`${MESSAGE}/thread`, at({ messageId }))),
  add: (channelId: string, body: Participants) =>
    answer(client.POST(`${CHANNEL}/participants`, { ...at({ channelId }), body })),
  remove: (channelId: string, participantId: string) =>
    answer(
      client.DELETE(`${CHANNEL}/participants/{participantId}`, at({ channelId, participantId })),
    ),
  post: (channelId: string, body: NewPost) =>
    answer(client.POST(`${CHANNEL}/messages`, { ...at({ channelId }), body })),
  markRead: (channelId: string, seq: number) =>
    answer(client.PUT(`${CHANNEL}/read`, { ...at({ channelId }), body: { seq } })),
};

export const channelsQuery = queryOptions({
  queryKey: ["channels"],
  queryFn: async () => (await answer(client.GET(`${W}/channels`, at({})))).channels,
  ...UNTIL_ANNOUNCED,
});

export const channelQuery = (channelId: string) =>
  queryOptions({
    queryKey: ["channel", channelId],
    queryFn: () => answer(client.GET(CHANNEL, at({ channelId }))),
    ...WHILE_OPEN,
  });

export const blockQuery = (channelId: string, block: number) =>
  queryOptions({
    queryKey: ["messages", channelId, String(block)],
    queryFn: async () => {
      const page = asking({ channelId }, { after: block * BLOCK, limit: BLOCK });
      return (await answer(client.GET(`${CHANNEL}/messages`, page))).messages;
    },
    ...WHILE_OPEN,
  });

/** Reads again the message that counts a thread's unread replies, wherever it is shown. */
export function forgetUnread(threadId: string) {
  for (const [queryKey, posts] of queryClient.getQueriesData<Post[]>({ queryKey: ["messages"] }))
    if (posts?.some(({ thread }) => thread?.id === threadId && thread.unread > 0))
      void queryClient.invalidateQueries({ queryKey });
}

/** The message that a thread hangs off. Its events name the channel that it is in. */
export const rootQuery = (parentId: string, messageId: string) =>
  queryOptions({
    queryKey: ["root", parentId, messageId],
    queryFn: () => answer(client.GET(MESSAGE, at({ messageId }))),
    ...WHILE_OPEN,
  });

export const foundQuery = (query: string, limit: number) =>
  infiniteQueryOptions({
    queryKey: ["found", query, limit],
    queryFn: ({ pageParam: cursor }) =>
      answer(client.GET(`${W}/messages`, asking({}, { query, limit, cursor }))),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: (data) => data.pages.flatMap((page) => page.messages),
    enabled: query !== "",
  });

export const threadContextsQuery = (threadChannelId: string) =>
  queryOptions({
    queryKey: ["contexts", threadChannelId],
    queryFn: async () => {
      const route = "/api/threads/{threadChannelId}/review-contexts";
      return (await answer(client.GET(route, { params: { path: { threadChannelId } } }))).contexts;
    },
    ...WHILE_OPEN,
  });
