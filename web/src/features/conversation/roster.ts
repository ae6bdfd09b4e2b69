// The people and agents who can be mentioned, written to or brought in.

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { agentsQuery, membersQuery, useMe } from "@/api/queries";
import type { Channel, Participants } from "@/api/schema.gen";
import { markMentions } from "./mentions";

export interface Somebody {
  id: string;
  name: string;
  /** Present for an agent. */
  ownerId?: string;
  /** Such as "ada's agent". */
  detail?: string;
}

/** People first. */
export function useRoster(): Somebody[] {
  const { memberId } = useMe();
  const members = useQuery(membersQuery).data;
  // Every message asks, and events keep the list up to date.
  const agents = useQuery({ ...agentsQuery, refetchOnMount: false }).data;
  return useMemo(() => {
    const whose = (ownerId: string) =>
      ownerId === memberId
        ? "Your agent"
        : `${members?.find(({ id }) => id === ownerId)?.name ?? "Somebody"}'s agent`;
    return [
      ...(members ?? []).map(({ id, name }) => ({ id, name })),
      ...(agents ?? []).map(({ id, name, ownerId }) => ({
        id,
        name,
        ownerId,
        detail: whose(ownerId),
      })),
    ];
  }, [members, agents, memberId]);
}

export const isIn = ({ memberIds, agentIds }: Channel, { id }: Somebody) =>
  memberIds.includes(id) || agentIds.includes(id);

export const asParticipants = (chosen: Somebody[]): Participants => ({
  memberIds: chosen.filter(({ ownerId }) => !ownerId).map(({ id }) => id),
  agentIds: chosen.filter(({ ownerId }) => ownerId).map(({ id }) => id),
});

/** The plugin with which `Markdown` marks mentions. */
export function useMentionMarks() {
  const { name: own } = useMe();
  const roster = useRoster();
  return useMemo(
    () =>
      markMentions(
        roster.map(({ name }) => name),
        own,
      ),
    [roster, own],
  );
}
