import { Link } from "@tanstack/react-router";
import { MessagesSquare } from "lucide-react";
import type { Run } from "@/api/schema.gen";
import { buttonLook, iconLinkLook } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { useRunAccess } from "./access";

export const conversationOf = ({ threadId: channelId }: Run) =>
  ({ to: "/channels/$channelId", params: { channelId } }) as const;

export function ConversationLink({ run }: { run: Run }) {
  return (
    <Link {...conversationOf(run)} {...iconLinkLook("Conversation")}>
      <MessagesSquare />
    </Link>
  );
}

/** What a teammate has in place of the reply box. */
export function NotYours({ run, agent }: { run: Run; agent: string }) {
  const { owner, machine } = useRunAccess(run);
  const open = (
    <Link {...conversationOf(run)} {...buttonLook()}>
      <MessagesSquare />
      Open the conversation
    </Link>
  );
  const title = machine ? `This run is on ${owner}'s machine` : "This run's machine was removed";
  return (
    <Notice tone="neutral" title={title} action={open}>
      Only its owner reads transcripts, replies here, approves actions, checks again, accepts,
      merges or archives. To talk to {agent}, mention it in the conversation.
    </Notice>
  );
}
