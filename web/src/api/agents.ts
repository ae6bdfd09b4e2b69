// The routes behind an agent's page.

import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "./client";
import { at, W } from "./hub";
import { UNTIL_ANNOUNCED } from "./queries";
import type { NewReviewContext, WorkChoice } from "./schema.gen";

const AGENT = `${W}/agents/{agentId}` as const;
const READER = `${AGENT}/review-readers/{memberId}` as const;
const TARGET = "/api/agents/{agentId}/output-target";

export const agents = {
  chooseWork: (agentId: string, body: WorkChoice) =>
    answer(client.PUT(`${AGENT}/work`, { ...at({ agentId }), body })),
  issueToken: (agentId: string, name: string) =>
    answer(client.POST(`${AGENT}/tokens`, { ...at({ agentId }), body: { name } })),
  setTarget: (agentId: string, body: NewReviewContext) =>
    answer(client.PUT(TARGET, { params: { path: { agentId } }, body })),
  clearTarget: (agentId: string) =>
    answer(client.DELETE(TARGET, { params: { path: { agentId } } })),
  share: (agentId: string, memberId: string) =>
    answer(client.PUT(READER, at({ agentId, memberId }))),
  unshare: (agentId: string, memberId: string) =>
    answer(client.DELETE(READER, at({ agentId, memberId }))),
};

export const agentReviewQuery = (agentId: string) =>
  queryOptions({
    queryKey: ["agent-review", agentId],
    queryFn: () => answer(client.GET(`${AGENT}/review`, at({ agentId }))),
    ...UNTIL_ANNOUNCED,
  });
