import { Archive, FlaskConical } from "lucide-react";
import type { Run } from "@/api/schema.gen";
import { useNow } from "@/browser/time";
import { formatCost, formatCount, formatDuration, formatTokens } from "@/text/format";
import { Badge } from "@/ui/Status";
import { stepMs } from "./conversation";
import { isActive, isMerged, MERGED_LOOK, STATUS_LOOKS, verdictLook } from "./looks";
import styles from "./RunPage.module.css";

export function RunBadges({ run }: { run: Run }) {
  const [result] = run.results;
  return (
    <>
      <span role="status" aria-label="Status" className="row">
        <Badge look={STATUS_LOOKS[run.status]} />
      </span>
      {result && !isActive(run) && <Badge look={verdictLook(run)} />}
      {isMerged(result) && <Badge look={MERGED_LOOK} />}
      {run.archived && <Badge look={{ word: "Archived", icon: Archive, tone: "neutral" }} />}
      {run.demo && (
        <Badge look={{ word: "Demo, with a scripted agent", icon: FlaskConical, tone: "accent" }} />
      )}
    </>
  );
}

export function RunFacts({ run }: { run: Run }) {
  const now = useNow(isActive(run) ? 1000 : null);
  const { inputTokens, cachedTokens, outputTokens, costUsd } = run.usage;
  const [agent] = run.agents;
  const facts = [
    agent?.name,
    [agent?.model, agent?.effort].filter(Boolean).join(", "),
    run.steps.length > 0 &&
      formatDuration(run.steps.reduce((sum, step) => sum + stepMs(step, now), 0)),
    inputTokens + outputTokens > 0 && formatTokens(inputTokens + outputTokens),
    costUsd && formatCost(costUsd),
  ];
  return (
    <div className={styles.facts}>
      <RunBadges run={run} />
      <span
        className={styles.usage}
        title={`Tokens: ${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out, ${formatCount(cachedTokens)} read from the cache`}
      >
        {facts.filter(Boolean).join(" · ")}
      </span>
    </div>
  );
}
