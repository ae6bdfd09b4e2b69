import { History, List, ListFilter, ListTree } from "lucide-react";
import { memo, useMemo, useState } from "react";
import type { ChangedFile } from "@/api/schema.gen";
import { CommentCount } from "@/features/comments/CommentCount";
import { FILE_LOOKS } from "@/features/diff/looks";
import { formatCount, splitPath } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import { Button } from "@/ui/Button";
import { LineCounts } from "@/ui/LineCounts";
import { StatusIcon } from "@/ui/Status";
import { ViewedBox } from "./FileExtras";
import styles from "./FileList.module.css";
import { stageOf } from "./files";
import type { Marks } from "./marks";
import type { Preferences } from "./preferences";
import { FolderRow, Rows, toggled } from "./Rows";
import rowStyles from "./Rows.module.css";
import { type Steering, useCurrentPath } from "./steering";
import { buildTree, isFolder, treeRows } from "./tree";

const STAGE_LETTERS = { Staged: "S", Unstaged: "U", "Partly staged": "SU" };

interface Props {
  files: ChangedFile[];
  marks: Marks;
  fresh: ReadonlySet<string>;
  /** Open comments by path. */
  comments: ReadonlyMap<string, number>;
  steering: Steering;
  filter: string;
  shape: Preferences["list"];
  onMark: (path: string, viewed: boolean) => void;
  onOpen: (path: string) => void;
  /** Hands the focus back to the diff. */
  onLeave: () => void;
}

/** Scrolling the diff moves the current row, which leaves the others as they are. */
const FileRow = memo(function FileRow({
  file,
  current,
  ...list
}: Props & { file: ChangedFile; current: boolean }) {
  const { path } = file;
  const [folder, name] = splitPath(revealHidden(path));
  const look = FILE_LOOKS[file.status];
  const stage = stageOf(file);
  const viewed = list.marks.viewed.has(path);
  const changed = list.marks.changed.has(path);
  const fresh = list.fresh.has(path);
  const facts = [
    look.word,
    stage?.toLowerCase(),
    fresh && "just updated",
    changed && "changed since you viewed it",
  ];
  const description = facts.filter(Boolean).join(", ");
  return (
    <>
      <button
        type="button"
        className={rowStyles.entry}
        title={`${folder}${name}\n${description}`}
        aria-description={description}
        aria-current={current}
        onClick={() => list.onOpen(path)}
      >
        <StatusIcon look={look} />
        <span className={styles.name} data-viewed={viewed || undefined}>
          {name} {list.shape === "flat" && <small>{folder.slice(0, -1)}</small>}
        </span>
        {fresh && <span className={styles.fresh} />}
        {changed && <StatusIcon look={{ icon: History, tone: "warn" }} />}
        <CommentCount count={list.comments.get(path)} />
        {stage && (
          <span className={styles.stage} aria-hidden>
            {STAGE_LETTERS[stage]}
          </span>
        )}
        {file.binary ? <span className={rowStyles.aside}>binary</span> : <LineCounts {...file} />}
      </button>
      <ViewedBox path={path} viewed={viewed} onMark={list.onMark} />
    </>
  );
});

export function FileList(props: Props) {
  const { files, marks, steering, filter, shape, onOpen, onLeave } = props;
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const current = useCurrentPath(steering) ?? files[0]?.path;
  const nodes = useMemo(() => (shape === "tree" ? buildTree(files) : files), [files, shape]);
  const rows = useMemo(() => treeRows(nodes, closed), [nodes, closed]);
  // A file in a closed folder is stood for by that folder.
  const [hiddenIn] = [...closed].filter((folder) => current?.startsWith(folder)).sort();

  return (
    <>
      <div className={styles.head}>
        <label className={styles.filter}>
          <ListFilter />
          <input
            aria-label="Filter files"
            placeholder="Filter files"
            autoCapitalize="off"
            spellCheck={false}
            value={filter}
            onChange={({ target }) => {
              setClosed(new Set());
              steering.adjust({ filter: target.value || undefined });
            }}
            onKeyDown={({ key }) => {
              if (key === "Enter" && files[0]) onOpen(files[0].path);
              if (key === "Escape" && filter) steering.adjust({ filter: undefined });
              if (key === "Enter" || key === "Escape") onLeave();
            }}
          />
        </label>
        <span className={rowStyles.aside}>
          {formatCount(marks.viewed.size)}/{formatCount(marks.total)} viewed
        </span>
        <Button
          variant="quiet"
          icon={shape === "tree" ? List : ListTree}
          label={shape === "tree" ? "Show as a flat list" : "Show as a tree"}
          onClick={() => steering.prefer({ list: shape === "tree" ? "flat" : "tree" })}
        />
      </div>
      {files.length === 0 && filter && <p className={rowStyles.note}>No file matches.</p>}
      <Rows
        label="Changed files"
        rows={rows}
        keyOf={({ node }) => node.path}
        current={(shape === "tree" && hiddenIn) || current}
      >
        {({ node }) =>
          isFolder(node) ? (
            <FolderRow
              name={node.name}
              open={!closed.has(node.path)}
              onToggle={() => setClosed(toggled(closed, node.path))}
            />
          ) : (
            <FileRow {...props} file={node} current={node.path === current} />
          )
        }
      </Rows>
    </>
  );
}
