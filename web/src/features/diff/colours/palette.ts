/** A colour is its index here. Each name but the first is a token, `--code-NAME`. */
export const COLOURS = [
  "plain",
  "keyword",
  "string",
  "remark",
  "constant",
  "function",
  "type",
] as const;

/** The colours of some lines. */
export interface Stretch {
  first: number;
  /** Where each line's runs begin, and then where the last one's end. */
  offsets: Uint32Array;
  /** A start, an end and a colour for each run. */
  runs: Uint16Array;
}

export interface ColourJob {
  id: number;
  path: string;
  text: string;
}

export interface ColourAnswer {
  id: number;
  stretch: Stretch | undefined;
  done: boolean;
}
