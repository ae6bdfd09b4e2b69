// The palette's conversations, boards, tasks and messages.

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { MessageSquare, Search, SquareKanban } from "lucide-react";
import { channelsQuery, foundQuery } from "@/api/conversations";
import { projectsQuery } from "@/api/queries";
import { tasksQuery } from "@/api/tasks";
import { TASK_LOOKS, taskName } from "@/features/board/looks";
import { excerptOf } from "@/features/conversation/excerpt";
import { CHANNEL_ICONS, linkTo, titleOf } from "@/features/conversation/looks";
import type { Item } from "./Palette";

const OFFERED = 5;

/** `query` is empty while what was typed has not settled, so no message is found for other words. */
export function useTalkGroups(typed: string, query: string, matches: (item: Item) => boolean) {
  const navigate = useNavigate();
  const projects = useQuery(projectsQuery).data ?? [];
  const channels = useQuery(channelsQuery).data ?? [];
  const tasks = useQuery({ ...tasksQuery(), enabled: typed !== "" }).data ?? [];
  // What began a run is listed with the runs.
  const found = (useInfiniteQuery(foundQuery(query, 4 * OFFERED)).data ?? []).filter(
    ({ runId, author }) => !runId || author.agentId,
  );
  if (!typed) return [];

  const places: Item[] = [
    ...projects.map(({ id: projectId, name }) => ({
      id: projectId,
      label: `Board of ${name}`,
      icon: SquareKanban,
      perform: () => navigate({ to: "/projects/$projectId/board", params: { projectId } }),
    })),
    ...channels.map((channel) => ({
      id: channel.id,
      label: titleOf(channel),
      icon: CHANNEL_ICONS[channel.kind],
      perform: () => navigate({ to: "/channels/$channelId", params: { channelId: channel.id } }),
    })),
  ];
  const taskItems = tasks.map((task): Item => {
    const { word, ...look } = TASK_LOOKS[task.status];
    return {
      ...look,
      id: task.id,
      label: taskName(task),
      detail: word,
      perform: () => navigate({ to: "/tasks/$taskId", params: { taskId: task.id } }),
    };
  });
  const messages = found.slice(0, OFFERED).map(
    (post): Item => ({
      id: post.id,
      label: excerptOf(post.text, query, 20).join(""),
      icon: MessageSquare,
      detail: post.author.name,
      perform: () => navigate(linkTo(post)),
    }),
  );
  const all = {
    label: `All messages with “${query}”`,
    icon: Search,
    perform: () => navigate({ to: "/search", search: { q: query } }),
  };

  return [
    { value: "Boards and conversations", items: places.filter(matches) },
    { value: "Tasks", items: taskItems.filter(matches).slice(0, OFFERED) },
    { value: "Messages", items: messages.length > 0 ? [...messages, all] : [] },
  ];
}
