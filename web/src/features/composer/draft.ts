// A draft holds only what the person set. The plan fills in the rest, and is exactly what the
// composer says will happen and what it then asks for.

import type { Ask, NewRun, RepositoryDetails, Trust } from "@/api/schema.gen";
import { exceeds } from "@/features/agents/trust";
import { parseLimits, type TypedLimits } from "@/features/limits/limits";

export interface Draft {
  task?: string;
  agent?: string;
  model?: string | null;
  effort?: string | null;
  trust?: Trust;
  ask?: Ask;
  base?: string;
  uncommitted?: boolean;
  branch?: string;
  /** Empty turns it off, and absent leaves it to the repository. */
  check?: string;
  setup?: string;
  limits?: TypedLimits;
  context?: string[];
}

export const NO_DRAFT: Draft = {};

/** How someone likes to work carries over to the next run; what belongs to the task does not. */
export const afterStart = ({ agent, model, effort, trust, ask }: Draft): Draft => ({
  agent,
  model,
  effort,
  trust,
  ask,
});

export function planOf(draft: Draft, details: RepositoryDetails | undefined, ceiling: Trust) {
  const base = draft.base?.trim() || details?.currentBranch || undefined;
  const fromCheckout = base === (details?.currentBranch ?? undefined);
  const mayIncludeUncommitted = fromCheckout && Boolean(details?.uncommittedFiles);
  const trust = draft.trust ?? details?.trust ?? "standard";
  return {
    base,
    mayIncludeUncommitted,
    uncommitted: mayIncludeUncommitted && Boolean(draft.uncommitted),
    trust: exceeds(trust, ceiling) ? ceiling : trust,
    check: (draft.check ?? details?.check?.command ?? "").trim(),
    setup: (draft.setup ?? details?.setup?.command ?? "").trim(),
  };
}

export type Plan = ReturnType<typeof planOf>;

export function requestOf(draft: Draft, plan: Plan, agent: string): Omit<NewRun, "repo"> {
  // The hub drops a detected setup once the check is given, so what is on screen is sent whole.
  const ownCommands = draft.check !== undefined || draft.setup !== undefined;
  const ownAgent = draft.agent === agent;
  return {
    task: draft.task?.trim() ?? "",
    agent,
    model: ownAgent ? draft.model : undefined,
    effort: ownAgent ? draft.effort : undefined,
    base: draft.base?.trim() || undefined,
    uncommitted: plan.uncommitted,
    branch: draft.branch?.trim() || undefined,
    check: ownCommands ? plan.check : undefined,
    setup: ownCommands ? plan.setup : undefined,
    trust: plan.trust,
    ask: draft.ask,
    limits: parseLimits(draft.limits),
    context: draft.context,
  };
}
