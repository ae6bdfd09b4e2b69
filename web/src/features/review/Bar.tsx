import {
  ArrowLeft,
  ChevronDown,
  GitCommitHorizontal,
  GitCompare,
  History,
  Undo2,
} from "lucide-react";
import { useState } from "react";
import type { ReviewSnapshot, Scope } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { shortRef } from "@/text/format";
import { Button, buttonLook } from "@/ui/Button";
import { Segments } from "@/ui/Field";
import { DEFAULT_COMPARISON, namesRefs, type Settings } from "./address";
import styles from "./Bar.module.css";
import { CompareDialog } from "./CompareDialog";
import { LiveButton } from "./LiveButton";
import type { Preferences } from "./preferences";
import type { Steering } from "./steering";
import { ViewMenu } from "./ViewMenu";

const SCOPES: { value: Scope; label: string }[] = [
  { value: "all", label: "All" },
  { value: "branch", label: "Branch" },
  { value: "working", label: "Working tree" },
];

export const isUncommitted = (scope: Scope) => scope !== "all" && scope !== "branch";

interface Props {
  reviewId: string;
  /** Absent while the comparison loads, and when it has failed. */
  snapshot: ReviewSnapshot | undefined;
  stale: boolean;
  steering: Steering;
  settings: Settings;
  look: Preferences;
}

function Compared({ settings, snapshot }: Pick<Props, "settings" | "snapshot">) {
  const { commit, turn } = settings;
  if (commit || turn) {
    return (
      <>
        <GitCommitHorizontal />
        <span className="truncate">{commit ? `Commit ${shortRef(commit)}` : `Turn ${turn}`}</span>
      </>
    );
  }
  const { baseRef, headRef } = snapshot ?? settings;
  const uncommitted: Partial<Record<Scope, (string | undefined)[]>> = {
    working: [headRef, "working tree"],
    staged: [headRef, "index"],
    unstaged: ["index", "working tree"],
  };
  const [base, head] = (snapshot && uncommitted[snapshot.scope]) ?? [baseRef, headRef];
  if (!base && !head) return "Compare";
  return (
    <>
      <span className={styles.ref}>{shortRef(base ?? "default")}</span>
      <ArrowLeft aria-hidden={false} aria-label="from" role="img" />
      <span className={styles.ref}>{shortRef(head ?? "HEAD")}</span>
      {snapshot?.comparisonMode === "direct" && <span className="muted">direct</span>}
    </>
  );
}

export function Bar({ reviewId, snapshot, stale, steering, settings, look }: Props) {
  const [comparing, setComparing] = useState(false);
  const scope = settings.scope ?? snapshot?.scope;
  const hasScopes = snapshot?.checkedOut && !settings.commit && !settings.turn;
  const toggleSince = () => steering.change({ sinceViewed: !settings.sinceViewed || undefined });
  const reset = () => steering.change(DEFAULT_COMPARISON);

  useCommands([
    { label: "Choose what to compare", icon: GitCompare, perform: () => setComparing(true) },
    {
      label: settings.sinceViewed ? "Show the whole change" : "Show what changed since I looked",
      icon: History,
      keys: "u",
      perform: toggleSince,
    },
  ]);

  return (
    <>
      <div className={styles.compared}>
        <button
          type="button"
          aria-haspopup="dialog"
          aria-description="Choose what to compare"
          title="Choose what to compare"
          onClick={() => setComparing(true)}
          {...buttonLook()}
        >
          <Compared settings={settings} snapshot={snapshot} />
          <ChevronDown />
        </button>
        {namesRefs(settings) && (
          <Button variant="quiet" icon={Undo2} label="Back to the default" onClick={reset} />
        )}
      </div>
      <div className={styles.scopes}>
        {hasScopes && scope && (
          <Segments
            label="Scope"
            value={isUncommitted(scope) ? "working" : scope}
            choices={SCOPES}
            onChange={(next) => steering.change({ scope: next })}
          />
        )}
        <Button
          variant="quiet"
          icon={History}
          shortcut="u"
          data-since
          aria-pressed={Boolean(settings.sinceViewed)}
          onClick={toggleSince}
        >
          Since I looked
        </Button>
      </div>
      <div className={styles.end}>
        {snapshot && (
          <LiveButton paused={Boolean(settings.paused)} stale={stale} steering={steering} />
        )}
        <ViewMenu steering={steering} settings={settings} look={look} />
      </div>
      {comparing && (
        <CompareDialog
          reviewId={reviewId}
          snapshot={snapshot}
          settings={settings}
          onCompare={(next) => steering.change({ ...DEFAULT_COMPARISON, ...next })}
          onClose={() => setComparing(false)}
        />
      )}
    </>
  );
}
