// What the state on screen holds, and how it stands to the files on disk.

import { RefreshCw, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Scope } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { plural } from "@/text/format";
import { Button } from "@/ui/Button";
import { LineCounts } from "@/ui/LineCounts";
import { Select } from "@/ui/Select";
import { isUncommitted } from "./Bar";
import type { Live } from "./live";
import { Omitted } from "./Omitted";
import styles from "./Summary.module.css";
import type { ReviewState } from "./state";
import type { Steering } from "./steering";

const STAGES: { value: Scope; label: string }[] = [
  { value: "working", label: "Staged and unstaged" },
  { value: "staged", label: "Staged" },
  { value: "unstaged", label: "Unstaged" },
];

export function Polling() {
  return (
    <span title="These files cannot be watched, so a change shows after a few seconds.">
      Checked every few seconds
    </span>
  );
}

interface Props {
  state: ReviewState;
  /** How many files the reader has viewed. */
  viewed: number;
  live: Live;
  steering: Steering;
  facts: ReactNode;
}

export function Summary({ state: { snapshot, reading }, viewed, live, steering, facts }: Props) {
  const { scope, totals, dirty, polling, checkedOut } = snapshot;
  const { behind, fresh } = live;
  useCommands([{ label: "Refresh the review", icon: RefreshCw, perform: live.refresh }]);

  return (
    <div className={styles.summary} data-behind={behind !== undefined || undefined}>
      {facts && <span className={styles.facts}>{facts}</span>}
      {isUncommitted(scope) && (
        <Select
          label="Stage"
          quiet
          value={scope}
          choices={STAGES}
          onChange={(next) => steering.change({ scope: next })}
        />
      )}
      <p className={styles.totals}>
        <span>
          {plural(totals.files, "file")} <LineCounts {...totals} />
        </span>
        <Omitted count={snapshot.omitted} />
        {reading.sinceViewed && (
          <span>
            {viewed > 0
              ? `${plural(viewed, "viewed file")} left out`
              : "Files that you mark as viewed are left out"}
          </span>
        )}
        {dirty && checkedOut && !isUncommitted(scope) && (
          <span>{scope === "all" ? "With uncommitted edits" : "Uncommitted edits not shown"}</span>
        )}
        {reading.ignoreWhitespace && <span>Whitespace ignored</span>}
        {polling && <Polling />}
      </p>
      <div className={styles.news} role="status" aria-label="Updates">
        {behind !== undefined ? (
          <>
            <span className="truncate">
              {behind > 0 ? `${plural(behind, "file")} changed` : "The review changed"}
            </span>
            <Button icon={RefreshCw} onClick={live.refresh}>
              Refresh
            </Button>
          </>
        ) : (
          fresh.size > 0 && (
            <button
              type="button"
              className={styles.fresh}
              title="Clear the marks"
              onClick={() => live.acknowledge()}
            >
              {plural(fresh.size, "file")} updated
              <X />
            </button>
          )
        )}
      </div>
    </div>
  );
}
