import { Link } from "@tanstack/react-router";
import {
  CircleCheck,
  CircleHelp,
  CircleX,
  FileDiff,
  GitBranch,
  History,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { CheckOutcome, CheckStatus, Run, RunResult } from "@/api/schema.gen";
import { Transcript } from "@/features/transcript/Transcript";
import { Output } from "@/features/transcript/TranscriptRow";
import { formatMoment, plural } from "@/text/format";
import { buttonLook } from "@/ui/Button";
import { Fold } from "@/ui/Fold";
import { LineCounts } from "@/ui/LineCounts";
import { Code, Sentence } from "@/ui/Sentence";
import { type Look, StatusIcon } from "@/ui/Status";
import styles from "./cards.module.css";
import { checkEnding, checkedEarlier, commitNotices, mergeSentence } from "./evidence";
import { MERGED_LOOK } from "./looks";

type Mark = Omit<Look, "word">;

const DOUBT: Mark = { icon: TriangleAlert, tone: "warn" };
const NEUTRAL: Mark = { icon: CircleHelp, tone: "neutral" };
const CHECK_MARKS: Record<CheckStatus, Mark> = {
  passed: { icon: CircleCheck, tone: "good" },
  failed: { icon: CircleX, tone: "bad" },
  flaky: { icon: CircleX, tone: "bad" },
  timed_out: { icon: CircleX, tone: "bad" },
  cannot_run: DOUBT,
};

function Fact({ mark, children }: { mark: Mark; children: ReactNode }) {
  return (
    <span className={styles.fact}>
      <StatusIcon look={mark} />
      <span>{children}</span>
    </span>
  );
}

function Check({
  runId,
  stepId,
  check,
  outdated,
}: {
  runId: string;
  stepId: string | null | undefined;
  check: CheckOutcome;
  outdated: boolean;
}) {
  const summary = (
    <Fact mark={outdated ? { icon: History, tone: "neutral" } : CHECK_MARKS[check.status]}>
      <Code>{check.command}</Code> {checkEnding(check)}
      {outdated && ", on an earlier commit"}.
      {check.status === "cannot_run" && check.detail && (
        <span className={styles.cause}>
          <Sentence text={check.detail} />
        </span>
      )}
    </Fact>
  );
  return (
    <Fold summary={summary}>
      {stepId ? (
        <Transcript
          runId={runId}
          stepId={stepId}
          label={`Output of ${check.command}`}
          live={false}
        />
      ) : (
        <Output text={check.output || "It printed nothing."} />
      )}
    </Fold>
  );
}

export function ResultCard({ run, result }: { run: Run; result: RunResult }) {
  const { evidence, totals } = result;
  const outdated = checkedEarlier(result);
  const checks = evidence?.checks ?? [];
  const { markers, lasting } = commitNotices(run);
  return (
    <section className={styles.card} aria-label="Result">
      <div className={styles.head}>
        <h2>Result</h2>
        <span className="row grow muted">
          <GitBranch />
          <code className="truncate" title={result.branch}>
            {result.branch}
          </code>
        </span>
      </div>
      <div className={styles.body}>
        {outdated && (
          <Fact mark={DOUBT}>
            The branch has changed since it was checked.{" "}
            {run.status === "done" ? "Reply" : "Resume"} to have it checked again.
          </Fact>
        )}
        {checks.map((check) => (
          <Check
            key={check.id}
            runId={run.id}
            stepId={evidence?.stepId}
            check={check}
            outdated={outdated}
          />
        ))}
        {checks.length === 0 && (
          <Fact mark={NEUTRAL}>
            {run.check
              ? "The check has not run on this result."
              : "This run has no check, so nothing has tested the result."}
          </Fact>
        )}
        {markers && (
          <Fact mark={CHECK_MARKS.failed}>
            <Sentence text={markers} /> The result cannot be merged until they are gone.
          </Fact>
        )}
        {lasting.map((notice) => (
          <Fact key={notice} mark={DOUBT}>
            <Sentence text={notice} />
          </Fact>
        ))}
        {result.merges.map((merge) => (
          <Fact key={merge.at} mark={merge.status === "merged" ? MERGED_LOOK : DOUBT}>
            <Sentence text={mergeSentence(merge, result.commit)} />.{" "}
            <span className="muted">{formatMoment(merge.at)}</span>
          </Fact>
        ))}
      </div>
      <div className={styles.foot}>
        <span className="row grow">
          <span className="muted">
            {totals.files > 0
              ? `${plural(totals.files, "file")} changed`
              : "No files were changed."}
          </span>
          <LineCounts {...totals} />
        </span>
        {totals.files > 0 && (
          <Link
            to="/runs/$runId"
            params={{ runId: run.id }}
            search={{ panel: "changes" }}
            {...buttonLook()}
          >
            <FileDiff />
            Review changes
          </Link>
        )}
      </div>
    </section>
  );
}
