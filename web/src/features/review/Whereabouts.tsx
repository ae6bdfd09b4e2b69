// For a review context on its own page: its pull request, and the way to where it belongs.

import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Bot, MessagesSquare, SquareCheck } from "lucide-react";
import { channelQuery, threadContextsQuery } from "@/api/conversations";
import type { Review } from "@/api/schema.gen";
import { taskContextsQuery } from "@/api/tasks";
import { PullRequestLink } from "@/features/contexts/PullRequestLink";
import { buttonLook } from "@/ui/Button";

function InConversation({ reviewId, channelId }: { reviewId: string; channelId: string }) {
  const channel = useQuery(channelQuery(channelId)).data;
  const taskId = channel?.taskId;
  const contexts = useQuery({
    ...(taskId ? taskContextsQuery({ id: taskId, channelId }) : threadContextsQuery(channelId)),
    enabled: channel !== undefined,
  });
  const context = contexts.data?.find(({ id }) => id === reviewId);
  if (!channel) return null;
  return (
    <>
      {context && <PullRequestLink context={context} />}
      <Link
        to="/channels/$channelId"
        params={{ channelId }}
        data-collapses
        {...buttonLook("quiet")}
      >
        {taskId ? <SquareCheck /> : <MessagesSquare />}
        <span>{taskId ? "Open the task" : "Open the conversation"}</span>
      </Link>
    </>
  );
}

export function Whereabouts({ review: { id, channelId, agentId } }: { review: Review }) {
  if (channelId) return <InConversation reviewId={id} channelId={channelId} />;
  if (!agentId) return null;
  return (
    <Link to="/agents/$agentId" params={{ agentId }} data-collapses {...buttonLook("quiet")}>
      <Bot />
      <span>Open the agent's page</span>
    </Link>
  );
}
