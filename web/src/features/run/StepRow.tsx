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
import type { Step, StepKind } from "@/api/schema.gen";
import { useNow } from "@/browser/time";
import { Transcript } from "@/features/transcript/Transcript";
import { formatCost, formatDuration, formatTokens } from "@/text/format";
import { Fold } from "@/ui/Fold";
import { Code, Sentence } from "@/ui/Sentence";
import { StatusIcon } from "@/ui/Status";
import { isUnderWay, stepMs } from "./conversation";
import { STATUS_LOOKS } from "./looks";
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
  if (kind === "setup" || kind === "check") return <Code>{title}</Code>;
  if (kind === "turn") return detail ? `${title}:` : title;
  return detail ? null : kind === "worktree" && title;
}

interface Props {
  runId: string;
  step: Step;
  /** Whether the person is at the end of the conversation. */
  following: RefObject<boolean>;
}

export function StepRow({ runId, step, following }: Props) {
  const live = isUnderWay(step);
  const watch = step.status === "running" && KINDS[step.kind].worthWatching;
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
  const done = step.status === "done";
  const look = done
    ? { icon: KINDS[step.kind].icon, tone: "neutral" as const }
    : STATUS_LOOKS[step.status];
  const tokens = step.usage ? step.usage.inputTokens + step.usage.outputTokens : 0;
  const facts = [
    !done && STATUS_LOOKS[step.status].word,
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
            runId={runId}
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
