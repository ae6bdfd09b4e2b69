import type { Spot } from "@/api/schema.gen";

/** Such as "line 4", "old lines 4–6" or "the file". */
export function linesIn({ side, line, endLine }: Spot): string {
  if (!line) return "the file";
  const lines = endLine && endLine !== line ? `lines ${line}–${endLine}` : `line ${line}`;
  return side === "old" ? `old ${lines}` : lines;
}
