// What a file's lines cannot say, in sentences.

import type { ContentKind, Edit, FileVersion, Side } from "@/api/schema.gen";
import { formatBytes, shortCommit } from "@/text/format";
import type { Content } from "./content";
import { countOn } from "./edits";

const KINDS: Record<ContentKind, string> = {
  text: "a text file",
  image: "an image",
  binary: "a binary file",
  link: "a symbolic link",
  submodule: "a submodule",
  lfs_pointer: "a Git LFS pointer",
  too_large: "a file too large to show",
  unreadable: "a file that cannot be read",
};
const EXECUTABLE = "100755";

/** One value, or both if they differ. */
function fromTo({ diff }: Content, read: (version: FileVersion) => string): string {
  const values = [diff.old, diff.new].flatMap((version) => (version ? [read(version)] : []));
  return values[0] === values.at(-1) ? (values[0] ?? "") : `${values[0]} → ${values[1]}`;
}

function kindFact(content: Content): string | undefined {
  const { old, new: now, file } = content.diff;
  const sizes = fromTo(content, ({ bytes }) => formatBytes(bytes));
  const kinds = [old?.kind, now?.kind];
  const explained = (fact: string) => (file.problem ? `${fact} ${file.problem}` : fact);
  if (kinds.includes("too_large")) return explained(`Too large to show (${sizes}).`);
  if (kinds.includes("unreadable") || file.problem) return explained("This file cannot be shown.");
  if (old && now && old.kind !== now.kind) {
    return `Was ${KINDS[old.kind]}, and is now ${KINDS[now.kind]}.`;
  }
  const version = now ?? old;
  switch (version?.kind) {
    case "binary":
      return `A binary file (${sizes}).`;
    case "link":
      return `A symbolic link to ${version.text.trim()}.`;
    case "submodule": {
      const commit = ({ text }: FileVersion) => shortCommit(text.trim().split(" ")[2] ?? "");
      return `A submodule, at commit ${fromTo(content, commit)}. Its own files are not shown.`;
    }
    case "lfs_pointer":
      return "Stored in Git LFS. This is the pointer, not the content.";
    default:
      if (version?.bytes !== 0) return undefined;
      return old?.bytes && now ? "The file is now empty." : "An empty file.";
  }
}

function modeFact({ diff: { old, new: now } }: Content): string | undefined {
  if (now?.mode === EXECUTABLE && old?.mode !== EXECUTABLE) {
    return old ? `Made executable (${old.mode} → ${now.mode}).` : "An executable file.";
  }
  const cleared = old?.mode === EXECUTABLE && now?.mode.startsWith("100") && now.mode !== old.mode;
  return cleared ? `No longer executable (${old.mode} → ${now?.mode}).` : undefined;
}

function onlyWhitespace(content: Content): boolean {
  const squeezed = (edit: Edit, side: Side) =>
    Array.from({ length: countOn(edit, side) }, (_, at) => content[side]?.text(edit[side] + at))
      .join("")
      .replace(/[ \t\r]+/g, "");
  return content.diff.edits.every((edit) => squeezed(edit, "old") === squeezed(edit, "new"));
}

function textFacts(content: Content): string[] {
  const { old, new: now, diff } = content;
  const encoding = fromTo(content, (version) => version.encoding ?? "UTF-8");
  if (old?.version.kind !== "text" || now?.version.kind !== "text") {
    return old && now ? [] : encoding === "UTF-8" ? [] : [`Encoded as ${encoding}.`];
  }
  const facts: string[] = [];
  if (encoding.includes("→")) facts.push(`The encoding changed: ${encoding}.`);
  if (content.whole) {
    if (old.endings && now.endings && old.endings !== now.endings) {
      facts.push(`Line endings changed: ${old.endings} → ${now.endings}.`);
    }
    if (old.startsWithMark !== now.startsWithMark) {
      facts.push(`A byte-order mark was ${now.startsWithMark ? "added" : "removed"}.`);
    }
    const [lacked, lacks] = [old, now].map((side) => side.lacksNewline(side.version.lines));
    if (lacked !== lacks && old.version.lines > 0 && now.version.lines > 0) {
      facts.push(`The final newline was ${lacks ? "removed" : "added"}.`);
    }
    if (facts.length === 0 && old.version.text !== now.version.text && onlyWhitespace(content)) {
      facts.push(`Only whitespace changed${diff.edits.length ? "" : ", which is being ignored"}.`);
    }
  }
  if (encoding !== "UTF-8" && !encoding.includes("→")) facts.push(`Encoded as ${encoding}.`);
  return facts;
}

function originFact({ diff: { file, old, new: now }, whole }: Content): string | undefined {
  if (file.status === "conflicted") return "This file has a merge conflict that is not resolved.";
  if (!file.oldPath) return undefined;
  const same = whole && old?.kind === "text" && old.text === now?.text;
  const verb = file.status === "copied" ? "Copied" : "Renamed";
  return `${verb} from ${file.oldPath}${same ? ", with the same text" : ""}.`;
}

export function factsOf(content: Content): string[] {
  const facts = [originFact(content), kindFact(content), modeFact(content), ...textFacts(content)];
  return facts.filter((fact) => fact !== undefined);
}
