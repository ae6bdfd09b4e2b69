// A file's diff as rows of one height, and the facts about it that rows cannot show.

import type { DiffLine, FileDiff, Hunk } from "@/api/schema.gen";
import { plural } from "@/text/format";
import { revealHidden } from "@/text/hidden";

/** A minified file has lines that would take seconds to draw. */
export const MAX_LINE_CHARACTERS = 2000;

export interface DiffRow {
  kind: DiffLine["kind"] | "hunk" | "note";
  text: string;
  oldLine?: number;
  newLine?: number;
}

function clip(text: string): string {
  const over = text.length - MAX_LINE_CHARACTERS;
  return over > 0
    ? `${text.slice(0, MAX_LINE_CHARACTERS)} … and ${plural(over, "more character")}`
    : text;
}

export function diffRows(hunks: Hunk[], truncated = false): DiffRow[] {
  const rows: DiffRow[] = [];
  let shownTo = 1;
  for (const hunk of hunks) {
    let oldLine = hunk.oldStart;
    let newLine = hunk.newStart;
    const skipped = oldLine - shownTo;
    if (skipped > 0)
      rows.push({
        kind: "hunk",
        text: [plural(skipped, "unchanged line"), hunk.heading.trim()].filter(Boolean).join(" · "),
      });
    for (const { kind, text, noNewline } of hunk.lines) {
      rows.push({
        kind,
        text: revealHidden(clip(text.replace(/\r$/, "␍"))),
        oldLine: kind === "added" ? undefined : oldLine++,
        newLine: kind === "removed" ? undefined : newLine++,
      });
      if (noNewline) rows.push({ kind: "note", text: "No line break at the end of the file" });
    }
    shownTo = oldLine;
  }
  if (truncated) rows.push({ kind: "note", text: "The rest of this diff is not shown" });
  return rows;
}

const isChange = (row: DiffRow | undefined) => row?.kind === "added" || row?.kind === "removed";

/** Where each unbroken run of changed lines begins. */
export const changeStarts = (rows: DiffRow[]) =>
  rows.flatMap((row, at) => (isChange(row) && !isChange(rows[at - 1]) ? [at] : []));

const MODES: Record<string, string> = {
  "100644": "an ordinary file",
  "100755": "an executable file",
  "120000": "a symbolic link",
  "160000": "a submodule",
};
const kindOf = (mode: string) => MODES[mode] ?? `mode ${mode}`;

export function describeFile({ file, oldMode, newMode, hunks, truncated }: FileDiff): string[] {
  const mode = newMode ?? oldMode;
  const modeChanged = oldMode && newMode && oldMode !== newMode;
  const noLines = hunks.length === 0 && !file.binary && !truncated;
  return [
    file.oldPath && `${file.status === "copied" ? "Copied" : "Renamed"} from ${file.oldPath}.`,
    modeChanged && `Changed from ${kindOf(oldMode)} to ${kindOf(newMode)}.`,
    !modeChanged && mode && mode !== "100644" && `This is ${kindOf(mode)}.`,
    file.status === "conflicted" && "It has conflicts that are not resolved.",
    file.binary && "This is a binary file, so it has no lines to show.",
    noLines && (oldMode && newMode ? "Its content is the same." : "The file is empty."),
  ].flatMap((sentence) => sentence || []);
}
