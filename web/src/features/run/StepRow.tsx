import {
  Bot,
  FolderGit2,
  GitCommitHorizontal,
  Info,
  type LucideIcon,
  Package,
  SquareTerminal,
} from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import type { Run, Step, StepKind } from "@/api/schema.gen";
import { useNow } from "@/browser/time";
import { sandboxName } from "@/features/agents/trust";
import { Transcript } from "@/features/transcript/Transcript";
import { formatCost, formatDuration, formatTokens } from "@/text/format";
import { Fold } from "@/ui/Fold";
import { Code, Sentence } from "@/ui/Sentence";
import { type Look, StatusIcon } from "@/ui/Status";
import { isUnderWay, stepMs } from "./conversation";
import { couldNotRun } from "./evidence";
import { CANNOT_RUN_LOOK, isRechecking, STATUS_LOOKS } from "./looks";
import styles from "./Thread.module.css";

const KINDS: Record<StepKind, { word: string; icon: LucideIcon; worthWatching: boolean }> = {
  worktree: { word: "Worktree", icon: FolderGit2, worthWatching: false },
  setup: { word: "Setup", icon: Package, worthWatching: true },
  turn: { word: "Turn", icon: Bot, worthWatching: true },
  commit: { word: "Commit", icon: GitCommitHorizontal, worthWatching: false },
  check: { word: "Check", icon: SquareTerminal, worthWatching: true },
};

/** The agent or the command. The other kinds' titles only repeat the kind. */
function subject({ kind, title, detail }: Step) {
  if (kind === "check") return <Code>{title}</Code>;
  if (kind === "setup") return !detail?.includes(`\`${title}\``) && <Code>{title}</Code>;
  if (kind === "turn") return detail ? `${title}:` : title;
  return detail ? null : kind === "worktree" && title;
}

/** A step that went as planned has no word, unless it is a check. */
function stepLook(run: Run, { id, kind, status, detail }: Step): Look {
  const plain: Look = { word: "", icon: KINDS[kind].icon, tone: "neutral" };
  if (status === "done") return kind === "check" ? { ...plain, word: "Passed" } : plain;
  if (kind !== "check" || status !== "failed") return STATUS_LOOKS[status];
  // Only the last check has an outcome. An earlier one that ran says how "It" ended.
  const [result] = run.results;
  const ran =
    result?.evidence?.stepId === id
      ? run.verdict === "failed" || !couldNotRun(result)
      : /^It |On the base, it runs\.$/.test(detail ?? "");
  return ran ? { ...STATUS_LOOKS.failed, word: "Did not pass" } : CANNOT_RUN_LOOK;
}

interface Props {
  run: Run;
  step: Step;
  /** Only then does it open its transcript. */
  owned: boolean;
  /** Whether the person is at the end of the conversation. */
  following: RefObject<boolean>;
}

export function StepRow({ run, step, owned, following }: Props) {
  const live = isUnderWay(step);
  const endedTheRun = run.cause === "setup_failed" && step === run.steps.at(-1);
  // Opening for a recheck would push away the card that the person is reading.
  const worthWatching = KINDS[step.kind].worthWatching && !isRechecking(run);
  const watch = endedTheRun || (step.status === "running" && worthWatching);
  const [open, setOpen] = useState(watch);
  const touched = useRef(false);
  const now = useNow(live ? 1000 : null);

  // It opens while it works and closes afterwards, unless someone may be reading it.
  useEffect(() => {
    if (!touched.current && (watch || following.current)) setOpen(watch);
  }, [watch, following]);

  const touch = () => {
    touched.current = true;
  };
  const look = stepLook(run, step);
  const tokens = step.usage ? step.usage.inputTokens + step.usage.outputTokens : 0;
  const facts = [
    look.word,
    sandboxName(step.sandbox),
    tokens > 0 && formatTokens(tokens),
    step.usage?.costUsd && formatCost(step.usage.costUsd),
    (step.endedAt || live) && formatDuration(stepMs(step, now)),
  ];

  const summary = (
    <>
      <StatusIcon look={look} />
      <span className={`${styles.stepTitle} truncate`} title={step.detail ?? undefined}>
        <strong>{KINDS[step.kind].word}</strong> {subject(step)}{" "}
        {step.detail && <Sentence text={step.detail} />}
      </span>
      <span className={styles.stepFacts}>{facts.filter(Boolean).join(" · ")}</span>
    </>
  );
  const notices = (
    <div className={styles.stepInside}>
      {[...new Set(step.notices)].map((notice) => (
        <p key={notice} className={styles.stepNotice}>
          <StatusIcon look={{ icon: Info, tone: "warn" }} />
          <span>
            <Sentence text={notice} />
          </span>
        </p>
      ))}
    </div>
  );

  if (!owned) {
    return (
      <div className={styles.step}>
        <div className={styles.stepClosed}>{summary}</div>
        {notices}
      </div>
    );
  }
  return (
    <div
      className={styles.step}
      onPointerDownCapture={touch}
      onWheelCapture={touch}
      onKeyDownCapture={touch}
    >
      <Fold summary={summary} note={notices} open={open} onOpenChange={setOpen}>
        <div className={`${styles.stepInside} stack`}>
          <Transcript
            runId={run.id}
            stepId={step.id}
            label={`Transcript of ${step.kind}: ${step.title}`}
            live={live}
          />
          {step.detail && (
            <p className="muted">
              <Sentence text={step.detail} />
            </p>
          )}
        </div>
      </Fold>
    </div>
  );
}
