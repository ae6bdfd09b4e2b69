// The lines that introduce a file in a patch, and a hunk in any layout.

import type { Edit, FileDiff } from "@/api/schema.gen";
import type { Source } from "./source";

const LINES_SEARCHED = 400;
const LONGEST_DECLARATION = 120;
const DECLARES = /^\s*(?:[\w()]+\s+)*(?:fn|def|func|fun|function|class|impl|struct|interface)\b/;
const METHOD = /^\s*(?!(?:if|for|while|switch|catch|else|return|match)\b)[\w<>[\] ]+\(.*\).*\{$/;

export function patchHeading({ file, old, new: now, edits }: FileDiff): string[] {
  const from = file.oldPath ?? file.path;
  const lines = [`diff --git a/${from} b/${file.path}`];
  if (now && !old) lines.push(`new file mode ${now.mode}`);
  if (old && !now) lines.push(`deleted file mode ${old.mode}`);
  if (old && now && old.mode !== now.mode)
    lines.push(`old mode ${old.mode}`, `new mode ${now.mode}`);
  if (file.oldPath) {
    const verb = file.status === "copied" ? "copy" : "rename";
    lines.push(`${verb} from ${from}`, `${verb} to ${file.path}`);
  }
  const [a, b] = [old ? `a/${from}` : "/dev/null", now ? `b/${file.path}` : "/dev/null"];
  if (edits.length > 0) lines.push(`--- ${a}`, `+++ ${b}`);
  else if (file.binary) lines.push(`Binary files ${a} and ${b} differ`);
  return lines;
}

export function hunkHeading(hunk: Edit): string {
  const range = (start: number, count: number) =>
    count === 1 ? start : `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(hunk.old, hunk.removed)} +${range(hunk.new, hunk.added)} @@`;
}

/** The declaration that a line is inside, going by indentation. */
export function enclosing(source: Source, line: number): string | undefined {
  const textAt = (at: number) => source.text(at)?.slice(0, LONGEST_DECLARATION).trimEnd() ?? "";
  let depth = (textAt(line) || textAt(line + 1)).search(/\S/);
  for (let at = line - 1; depth > 0 && at > Math.max(0, line - LINES_SEARCHED); at--) {
    const text = textAt(at);
    const indent = text.search(/\S/);
    // A closing bracket may end a signature that began further up.
    if (indent < 0 || indent >= depth || /^\s*(?:[)\]{#]|where$)/.test(text)) continue;
    if (/^[\w$]/.test(text) || DECLARES.test(text) || METHOD.test(text)) return text.trim();
    depth = indent;
  }
  return undefined;
}
