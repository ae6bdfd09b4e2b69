import { useMemo } from "react";
import type { FileDiff } from "@/api/schema.gen";
import { DiffView } from "./DiffView";
import type { FileViewProps } from "./types";

let versionsSeen = 0;

/** A file as it is, drawn as a diff without edits. */
export function FileView({ path, version, ...view }: FileViewProps) {
  const { kind, mode, bytes, encoding, lines, text } = version;
  const diff = useMemo((): FileDiff => {
    const counts = { additions: 0, deletions: 0, hunks: 0, context: lines, paired: 0 };
    const contentId = String(++versionsSeen);
    return {
      fingerprint: "",
      file: { path, status: "added", binary: false, contentId, ...counts },
      new: { kind, mode, bytes, encoding, lines, text },
      edits: [],
    };
  }, [path, kind, mode, bytes, encoding, lines, text]);

  return (
    <DiffView
      {...view}
      plain
      files={[diff.file]}
      diffs={[diff]}
      loadDiff={async () => diff}
      layout="inline"
      isFolded={() => false}
      onFold={() => {}}
    />
  );
}
