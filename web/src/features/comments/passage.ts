// How a draft finds its lines again. It keeps them with as many neighbours as made them unique in
// their file, so it can lose its lines but can never take other code for them.

export interface Passage {
  lines: string[];
  /** How many of them come before the lines that the draft is about. */
  lead: number;
}

const REACHES = [0, 1, 2, 4, 8, 16, 32];

const linesOf = (text: string) => text.split(/\r?\n/);
const joined = (lines: string[]) => `\n${lines.join("\n")}\n`;

/** How many lines come before the one place where `part` stands in `whole`. */
function onlyPlace(whole: string, part: string): number | undefined {
  const at = whole.indexOf(part);
  if (at < 0 || whole.includes(part, at + 1)) return undefined;
  return whole.slice(0, at).split("\n").length - 1;
}

/** Nothing where the lines and all their neighbours are repeated. */
export function passageAt(text: string, line: number, endLine: number): Passage | undefined {
  const all = linesOf(text);
  const whole = joined(all);
  for (const reach of REACHES) {
    const lead = Math.min(reach, line - 1);
    const lines = all.slice(line - 1 - lead, endLine + reach);
    if (onlyPlace(whole, joined(lines)) !== undefined) return { lines, lead };
  }
  return undefined;
}

/** The number that the first of the draft's lines has in `text`, if they are still there. */
export function findPassage(text: string, { lines, lead }: Passage): number | undefined {
  const before = onlyPlace(joined(linesOf(text)), joined(lines));
  return before === undefined ? undefined : before + lead + 1;
}
