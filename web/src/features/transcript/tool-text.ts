// A tool call as a person reads it. Its title may be shortened; its input loses nothing.

export interface Line {
  text: string;
  change?: "added" | "removed";
}

export interface InputPart {
  /** Absent for text that is not a field of a JSON object. */
  name?: string;
  lines: Line[];
}

/** Agents name files by their whole path, which pushes the name itself out of sight. */
export const shortTitle = (title: string, runId: string) =>
  title.replace(new RegExp(`(?<=^|\\s)/\\S*/worktrees/${runId}-[^/\\s]+/(?=[^/\\s])`, "g"), "");

/** Claude Code and the ACP agents each spell the two sides of an edit in their own way. */
const OLD_TEXT = /^old_?(string|text)$/i;
const NEW_TEXT = /^new_?(string|text)$/i;
const SIGNS: Record<string, Line["change"]> = { "+": "added", "-": "removed" };

/** A sign means a change only inside a patch's hunk: elsewhere it may open a list item or a flag. */
function patchLines(text: string): Line[] {
  let inHunk = false;
  return text.split("\n").map((line) => {
    inHunk = line.startsWith("@@ ") || (inHunk && /^[ +\\-]/.test(line));
    return { text: line, change: inHunk ? SIGNS[line.charAt(0)] : undefined };
  });
}

function field([name, value]: [string, unknown]): InputPart {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const change = OLD_TEXT.test(name) ? "removed" : NEW_TEXT.test(name) ? "added" : undefined;
  return {
    name,
    lines: change ? text.split("\n").map((text) => ({ text, change })) : patchLines(text),
  };
}

/** Short fields such as the path come first, and an edit reads from old to new. */
function rank({ name = "", lines }: InputPart): number {
  if (NEW_TEXT.test(name)) return 2;
  return OLD_TEXT.test(name) || lines.length > 1 ? 1 : 0;
}

function fieldsOf(json: string): InputPart[] {
  try {
    const fields = Object.entries(JSON.parse(json)).map(field);
    return fields.sort((one, other) => rank(one) - rank(other));
  } catch {
    return [];
  }
}

/** A JSON object is split into fields, which read without escapes. The CLI's reason may follow it. */
export function inputParts(input: string): InputPart[] {
  const [, json = "", reason] = /^(\{.*?\n\}|\{.*\})(?:\n(.*))?$/s.exec(input) ?? [];
  const fields = fieldsOf(json);
  if (fields.length === 0) return [{ lines: patchLines(input) }];
  return reason ? [...fields, { lines: patchLines(reason) }] : fields;
}
