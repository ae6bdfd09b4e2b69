// A result's changes, one file at a time. The side panel and the review page are both this.

import { ArrowDown, ArrowUp, FileDiff, RefreshCw, Search } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { ChangedFile, Run, RunResult, Scope } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { plural } from "@/text/format";
import { Button } from "@/ui/Button";
import { Segments } from "@/ui/Field";
import { LineCounts } from "@/ui/LineCounts";
import { Awaiting, Empty } from "@/ui/Placeholder";
import styles from "./Changes.module.css";
import { Diff } from "./Diff";
import { FileList } from "./FileList";
import { useReview } from "./review";

/** Where the reader is, as the URL holds it. */
export interface ChangesPlace {
  file?: string;
  scope?: Exclude<Scope, "branch">;
}

const SCOPES: { value: Scope; label: string }[] = [
  { value: "branch", label: "Branch" },
  { value: "working", label: "Uncommitted" },
  { value: "all", label: "Both" },
];

interface Props {
  run: Run;
  place: ChangesPlace;
  onPlace: (place: ChangesPlace) => void;
  /** Shown in the toolbar. */
  children?: ReactNode;
}

interface BrowserProps {
  files: ChangedFile[];
  path: string | undefined;
  onSelect: (path: string) => void;
  children: (file: ChangedFile) => ReactNode;
}

function Browser({ files, path, onSelect, children }: BrowserProps) {
  const [filter, setFilter] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const shown = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return files.filter((file) =>
      [file.path, file.oldPath].some((name) => name?.toLowerCase().includes(wanted)),
    );
  }, [files, filter]);
  const selected = path === undefined ? files[0] : files.find((file) => file.path === path);
  const at = selected ? shown.indexOf(selected) : -1;
  const go = (index: number) => shown[index] && onSelect(shown[index].path);

  useCommands([
    { label: "Next file", icon: ArrowDown, keys: "]", perform: () => go(at + 1) },
    { label: "Previous file", icon: ArrowUp, keys: "[", perform: () => go(at - 1) },
    { label: "Filter files", icon: Search, keys: "/", perform: () => input.current?.select() },
  ]);

  return (
    <div className={styles.browser}>
      <div className={styles.files}>
        <label className={styles.filter}>
          <Search />
          <input
            ref={input}
            aria-label="Filter files"
            placeholder="Filter files"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
            onKeyDown={({ key, currentTarget }) => {
              if (key === "Enter") go(0);
              if (key === "Enter" || key === "Escape") currentTarget.blur();
            }}
          />
        </label>
        {shown.length > 0 ? (
          <FileList files={shown} selected={at} onSelect={onSelect} />
        ) : (
          <p className={styles.note}>No file matches.</p>
        )}
      </div>
      {selected ? (
        children(selected)
      ) : (
        <Empty icon={FileDiff} title="That file is not among these changes">
          Pick another from the list.
        </Empty>
      )}
    </div>
  );
}

function ResultChanges({ result, place, onPlace, children }: Props & { result: RunResult }) {
  const scope = (result.worktree && place.scope) || "branch";
  const { list, moved } = useReview(result.reviewId, scope, result.commit);
  const files = list.data?.files;
  const sum = (count: "additions" | "deletions") =>
    files?.reduce((total, file) => total + file[count], 0) ?? 0;

  return (
    <div className={styles.changes}>
      <div className={styles.toolbar}>
        {result.worktree && (
          <Segments
            label="Scope"
            value={scope}
            choices={SCOPES}
            onChange={(next) => onPlace({ scope: next === "branch" ? undefined : next })}
          />
        )}
        {children}
        <span className={styles.totals}>
          {moved && (
            <Button icon={RefreshCw} busy={list.isFetching} onClick={() => list.refetch()}>
              Show newer changes
            </Button>
          )}
          {files && plural(files.length, "file")}
          <LineCounts additions={sum("additions")} deletions={sum("deletions")} />
        </span>
      </div>
      {!list.data || list.error ? (
        <Awaiting query={list} />
      ) : list.data.files.length === 0 ? (
        <Empty icon={FileDiff} title="No changes">
          {scope === "working"
            ? "Everything in the worktree is committed."
            : "The branch is the same as its base."}
        </Empty>
      ) : (
        <Browser
          files={list.data.files}
          path={place.file}
          onSelect={(file) => onPlace({ ...place, file })}
        >
          {(file) => (
            <Diff
              key={file.path}
              result={result}
              scope={scope}
              fingerprint={list.data.fingerprint}
              file={file}
            />
          )}
        </Browser>
      )}
    </div>
  );
}

export function Changes(props: Props) {
  const [result] = props.run.results;
  if (result) return <ResultChanges {...props} result={result} />;
  return (
    <Empty icon={FileDiff} title="No changes yet">
      They appear here once the agent's first turn is committed.
    </Empty>
  );
}
