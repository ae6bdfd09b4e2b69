// How each state reads. Whether a run finished and whether its work passed are separate facts.

import {
  Check,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleStop,
  CircleX,
  Clock,
  Flag,
  GitMerge,
  Hand,
  History,
  LoaderCircle,
  ShieldCheck,
  ShieldX,
  TriangleAlert,
} from "lucide-react";
import type { Run, RunResult, RunStatus, Verdict } from "@/api/schema.gen";
import { formatMoment } from "@/text/format";
import type { Look } from "@/ui/Status";
import { isUnderWay } from "./conversation";
import { checkedEarlier, couldNotRun, currentEvidence } from "./evidence";

export const STATUS_LOOKS: Record<RunStatus, Look> = {
  queued: { word: "Queued", icon: CircleDashed, tone: "neutral" },
  running: { word: "Running", icon: LoaderCircle, tone: "accent" },
  waiting: { word: "Needs you", icon: Hand, tone: "warn" },
  done: { word: "Done", icon: CircleCheck, tone: "neutral" },
  stopped: { word: "Stopped", icon: CircleStop, tone: "neutral" },
  failed: { word: "Failed", icon: CircleX, tone: "bad" },
  interrupted: { word: "Interrupted", icon: CirclePause, tone: "warn" },
};

const VERDICT_LOOKS: Record<Verdict, Look> = {
  verified: { word: "Verified", icon: ShieldCheck, tone: "good" },
  passed: { word: "Check passed", icon: Check, tone: "good" },
  flagged: { word: "Flagged", icon: Flag, tone: "warn" },
  failed: { word: "Check failed", icon: ShieldX, tone: "bad" },
  unknown: { word: "Not checked", icon: CircleHelp, tone: "neutral" },
};

export const CANNOT_RUN_LOOK: Look = { word: "Could not run", icon: TriangleAlert, tone: "warn" };

/** Says why a verdict is unknown, where that is not for want of a check. */
export function verdictLook({ verdict, results: [result] }: Run): Look {
  if (verdict === "unknown" && couldNotRun(result))
    return { ...CANNOT_RUN_LOOK, word: "Check could not run" };
  if (checkedEarlier(result)) return { word: "Check outdated", icon: History, tone: "warn" };
  return VERDICT_LOOKS[verdict];
}

export const MERGED_LOOK: Look = { word: "Merged", icon: GitMerge, tone: "accent" };

export const isActive = ({ status }: Run) =>
  status === "queued" || status === "running" || status === "waiting";

export const endedEarly = (run: Run) => !isActive(run) && run.status !== "done";

/** Only the check is at work, on a result that has been judged before. */
export function isRechecking(run: Run): boolean {
  const [before, last] = run.steps.slice(-2);
  if (!isActive(run) || last?.kind !== "check") return false;
  // Between two steps, only a waiting message tells that a turn comes next.
  if (!isUnderWay(last) && run.messages.some(({ delivery }) => delivery === "queued")) return false;
  const [result] = run.results;
  return Boolean(before?.kind === "check" ? result?.evidence : currentEvidence(result));
}

/** The result may still change. */
export const isWorking = (run: Run) => isActive(run) && !isRechecking(run);

/** A result is listed from the moment its worktree exists, but is one only once work is committed. */
export function finishedResult(run: Run): RunResult | undefined {
  const [result] = run.results;
  const committed = run.steps.some(({ kind, status }) => kind === "commit" && status === "done");
  return !isWorking(run) && (committed || result?.totals.files) ? result : undefined;
}

export const isMerged = (result: RunResult | undefined) =>
  Boolean(
    result?.merges.some(({ status, source }) => status === "merged" && source === result.commit),
  );

/** A run waits only for its machine's owner. */
export const statusLook = ({ status }: Run, owned: boolean): Look =>
  status === "waiting" && !owned
    ? { word: "Waits for its owner", icon: Hand, tone: "neutral" }
    : STATUS_LOOKS[status];

/** For a list, where there is room for one icon. */
export function runLook(run: Run, owned: boolean): Look {
  if (run.cause === "blocked" && !isActive(run))
    return { ...STATUS_LOOKS.waiting, word: "Needs an answer" };
  if (run.resumeAt)
    return { word: `Resumes at ${formatMoment(run.resumeAt)}`, icon: Clock, tone: "neutral" };
  if (run.status !== "done") return statusLook(run, owned);
  if (isMerged(run.results[0])) return MERGED_LOOK;
  const verdict = verdictLook(run);
  return { ...verdict, word: `Done · ${verdict.word}` };
}
