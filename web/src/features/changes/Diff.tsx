import { useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useMemo, useRef } from "react";
import { join } from "shlex";
import { hub } from "@/api/hub";
import type { ChangedFile, FileDiff, RunResult, Scope } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { shortCommit, splitPath } from "@/text/format";
import { CopyButton, ShellCommand } from "@/ui/Copy";
import { Notice } from "@/ui/Notice";
import { Awaiting } from "@/ui/Placeholder";
import { Badge } from "@/ui/Status";
import styles from "./Diff.module.css";
import { FILE_LOOKS } from "./FileList";
import { HELD_STILL } from "./review";
import { changeStarts, describeFile, diffRows } from "./rows";

const ROW_PX = 20;
/** Rows kept in view above a change that was jumped to. */
const LEAD_ROWS = 3;
const SIGNS: Record<string, string> = { added: "+", removed: "−" };

function Lines({ diff: { file, hunks, truncated } }: { diff: FileDiff }) {
  const area = useRef<HTMLElement>(null);
  const rows = useMemo(() => diffRows(hunks, truncated), [hunks, truncated]);
  const widest = useMemo(
    () => rows.reduce((most, { text }) => Math.max(most, text.replaceAll("\t", "    ").length), 0),
    [rows],
  );
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => area.current,
    estimateSize: () => ROW_PX,
    overscan: 20,
  });
  const digits = Math.max(2, String((hunks.at(-1)?.newStart ?? 0) + rows.length).length);

  function jump(forward: boolean) {
    const here = Math.round((area.current?.scrollTop ?? 0) / ROW_PX) + LEAD_ROWS;
    const starts = changeStarts(rows);
    const target = forward ? starts.find((at) => at > here) : starts.findLast((at) => at < here);
    if (target !== undefined) area.current?.scrollTo({ top: (target - LEAD_ROWS) * ROW_PX });
  }

  useCommands([
    { label: "Next change", icon: ArrowDown, keys: "n", perform: () => jump(true) },
    { label: "Previous change", icon: ArrowUp, keys: "p", perform: () => jump(false) },
    {
      label: "Down a line",
      icon: ArrowDown,
      keys: "j",
      unlisted: true,
      perform: () => area.current?.scrollBy(0, ROW_PX),
    },
    {
      label: "Up a line",
      icon: ArrowUp,
      keys: "k",
      unlisted: true,
      perform: () => area.current?.scrollBy(0, -ROW_PX),
    },
  ]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={area} className={styles.lines} aria-label={`Diff of ${file.path}`} tabIndex={0}>
      <div style={{ height: virtual.getTotalSize(), minWidth: `${widest + 2 * digits + 10}ch` }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            <div
              key={index}
              className={styles.line}
              data-kind={row?.kind}
              style={{ top: start, height: ROW_PX }}
            >
              <span className={styles.gutter}>
                {String(row?.oldLine ?? "").padStart(digits)}{" "}
                {String(row?.newLine ?? "").padStart(digits + 1)}
              </span>
              <span className={styles.sign}>{row && SIGNS[row.kind]}</span>
              <span>{row?.text}</span>
            </div>
          );
        })}
      </div>
    </section>
  );
}

interface Props {
  result: RunResult;
  scope: Scope;
  fingerprint: string;
  file: ChangedFile;
}

export function Diff({ result, scope, fingerprint, file }: Props) {
  const { reviewId, baseCommit, commit } = result;
  const diff = useQuery({
    queryKey: ["diff", reviewId, scope, fingerprint, file.path],
    queryFn: () => hub.diff(reviewId, scope, file.path),
    ...HELD_STILL,
  });
  const [folder, name] = splitPath(file.path);
  const facts = diff.data ? describeFile(diff.data) : [];
  return (
    <div className={styles.diff}>
      <div className={styles.head}>
        <span className="truncate" title={file.path}>
          <span className="muted">{folder}</span>
          <strong>{name}</strong>
        </span>
        <CopyButton text={file.path} label="Copy the path" />
        <span className="grow" />
        <Badge look={FILE_LOOKS[file.status]} />
      </div>
      {facts.length > 0 && <p className={styles.facts}>{facts.join(" ")}</p>}
      {diff.data?.truncated && (
        <div className={styles.facts}>
          <Notice tone="warn" title="This diff is too long to show in full">
            {scope === "branch" ? (
              <ShellCommand
                command={join([
                  "git",
                  "diff",
                  shortCommit(baseCommit),
                  shortCommit(commit),
                  "--",
                  file.path,
                ])}
              />
            ) : (
              "Read the rest with git, in the run's worktree."
            )}
          </Notice>
        </div>
      )}
      {diff.data ? (
        diff.data.hunks.length > 0 && <Lines diff={diff.data} />
      ) : (
        <Awaiting query={diff} />
      )}
    </div>
  );
}
