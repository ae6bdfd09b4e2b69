import type { FileVersion } from "@/api/schema.gen";

/** A line, counted from 1, and a column in it, from 0. */
export interface Point {
  line: number;
  column: number;
}

export type Endings = "LF" | "CRLF" | "mixed";

const sources = new WeakMap<FileVersion, Source>();

/** The lines of one side of a file. Nothing is scanned until a line is asked for. */
export class Source {
  private lineStarts: number[] | undefined;
  private knownEndings: Endings | undefined;

  private constructor(readonly version: FileVersion) {}

  /** One for each version, so that what is known about it outlives a view. */
  static of(version: FileVersion): Source {
    const source = sources.get(version) ?? new Source(version);
    sources.set(version, source);
    return source;
  }

  get whole() {
    return this.version.partialFrom == null;
  }

  /** Undefined if no line has an ending. */
  get endings(): Endings | undefined {
    const { text } = this.version;
    if (this.knownEndings || !text.includes("\n")) return this.knownEndings;
    if (!text.includes("\r\n")) this.knownEndings = "LF";
    else this.knownEndings = /(?<!\r)\n/.test(text) ? "mixed" : "CRLF";
    return this.knownEndings;
  }

  get startsWithMark() {
    return (this.version.partialFrom ?? 1) === 1 && this.version.text.startsWith("\uFEFF");
  }

  /** With its ending. Undefined for a line that is not held. */
  raw(line: number): string | undefined {
    const [start, end] = [this.startOf(line), this.startOf(line + 1)];
    if (start === undefined || end === undefined) return undefined;
    return this.version.text.slice(start, end);
  }

  /** Without its ending. */
  text(line: number): string | undefined {
    const raw = this.raw(line);
    return raw?.endsWith("\n") ? raw.slice(0, raw.endsWith("\r\n") ? -2 : -1) : raw;
  }

  lacksNewline(line: number) {
    const { kind, lines } = this.version;
    return kind === "text" && line === lines && this.raw(line)?.endsWith("\n") === false;
  }

  /** The exact text between two points. A column past the end of its line stops before the ending. */
  slice(from: Point, to: Point): string {
    const offset = ({ line, column }: Point) =>
      (this.startOf(line) ?? 0) + Math.min(column, this.text(line)?.length ?? 0);
    return this.version.text.slice(offset(from), offset(to));
  }

  allLines(): string[] {
    return Array.from({ length: this.version.lines }, (_, index) => this.raw(index + 1) ?? "");
  }

  private startOf(line: number): number | undefined {
    this.lineStarts ??= lineStarts(this.version.text);
    return this.lineStarts[line - (this.version.partialFrom ?? 1)];
  }
}

/** Ends with the length of the text. */
function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  if (starts.at(-1) !== text.length) starts.push(text.length);
  return starts;
}
