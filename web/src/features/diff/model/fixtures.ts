// Diffs for tests, made from scripts of kept, removed and added lines.

import fc from "fast-check";
import type { ChangedFile, FileDiff, FileVersion } from "@/api/schema.gen";
import { editsBetween } from "./edits";

export const SEEDED = { seed: 20_261_225, numRuns: 200 };

export const layouts = fc.constantFrom("split" as const, "inline" as const, "patch" as const);

export function versionOf(text: string, more: Partial<FileVersion> = {}): FileVersion {
  const lines = linesOf(text).length;
  return { kind: "text", mode: "100644", bytes: text.length, lines, text, ...more };
}

export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function diffOf(path: string, before: string, after: string): FileDiff {
  const edits = editsBetween(linesOf(before), linesOf(after), Infinity);
  const total = (count: (edit: (typeof edits)[number]) => number) =>
    edits.reduce((sum, edit) => sum + count(edit), 0);
  const file: ChangedFile = {
    path,
    status: "modified",
    additions: total((edit) => edit.added),
    deletions: total((edit) => edit.removed),
    binary: false,
    contentId: `${before}\0${after}`,
    hunks: edits.length,
    context: 6 * edits.length,
    paired: total((edit) => Math.min(edit.added, edit.removed)),
  };
  return { fingerprint: "", file, old: versionOf(before), new: versionOf(after), edits };
}

/** Two texts whose lines are all distinct. */
export const textPairs = fc
  .array(fc.tuple(fc.nat(14), fc.nat(4), fc.nat(4)), { maxLength: 8 })
  .chain((runs) => fc.nat(14).map((rest) => [...runs, [rest, 0, 0] as const]))
  .map((runs) => {
    let [before, after] = ["", ""];
    runs.forEach(([kept, removed, added], run) => {
      const lines = (word: string, count: number) =>
        Array.from({ length: count }, (_, at) => `${word} ${run}.${at}\n`).join("");
      before += lines("kept", kept) + lines("removed", removed);
      after += lines("kept", kept) + lines("added", added);
    });
    return [before, after] as const;
  });
