import { ChevronDown } from "lucide-react";
import { memo } from "react";
import type { ChangedFile, FileVersion } from "@/api/schema.gen";
import { formatBytes, plural, splitPath } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import { LineCounts } from "@/ui/LineCounts";
import type { Tone } from "@/ui/Status";
import styles from "./FileHeader.module.css";
import { FILE_LOOKS } from "./looks";
import type { DiffViewProps } from "./types";

interface Props {
  file: ChangedFile;
  /** For a plain file, which has a size in place of a change. */
  version: FileVersion | null | undefined;
  folded: boolean;
  state: "stale" | "fresh" | undefined;
  atCursor: boolean;
  view: DiffViewProps;
}

function tagsOf({ file, state }: Props): [string, Tone][] {
  const { status, staged, unstaged, generated } = file;
  const tags: [string, Tone][] = [];
  if (state) tags.push([state === "stale" ? "Updating" : "Just changed", "accent"]);
  if (status !== "modified") tags.push([FILE_LOOKS[status].word, FILE_LOOKS[status].tone]);
  if ((staged || unstaged) && status !== "untracked" && status !== "conflicted") {
    tags.push([staged ? (unstaged ? "Partly staged" : "Staged") : "Unstaged", "neutral"]);
  }
  if (generated) tags.push(["Generated", "neutral"]);
  return tags;
}

export const FileHeader = memo(function FileHeader(props: Props) {
  const { file, version, folded, atCursor, view } = props;
  const path = revealHidden(file.path).replace(/\n/g, "<U+000A>");
  const [folder, name] = splitPath(path);
  return (
    <header className={styles.header} data-cursor={atCursor || undefined}>
      {!version && (
        <button
          type="button"
          className={styles.fold}
          aria-label={`${folded ? "Unfold" : "Fold"} ${path}`}
          aria-expanded={!folded}
          onClick={() => view.onFold(file, !folded)}
        >
          <ChevronDown />
        </button>
      )}
      <h2 className={styles.path} title={path}>
        <span className="truncate muted">{folder}</span>
        <span className="truncate">{name}</span>
      </h2>
      {version ? (
        <span className={styles.size}>
          {version.lines > 0 && `${plural(version.lines, "line")}, `}
          {formatBytes(version.bytes)}
        </span>
      ) : (
        <span className={styles.facts}>
          {tagsOf(props).map(([word, tone]) => (
            <span key={word} className={styles.tag} data-tone={tone}>
              {word}
            </span>
          ))}
          <LineCounts additions={file.additions} deletions={file.deletions} />
        </span>
      )}
      <span className={styles.extras}>{view.renderFileExtras?.(file)}</span>
    </header>
  );
});
