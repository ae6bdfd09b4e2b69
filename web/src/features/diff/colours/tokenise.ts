import { isSupportedLanguage, StreamTokenizer, type ThemedToken } from "@pierre/highlights/core";
import { splitPath } from "@/text/format";
import { COLOURS, type Stretch } from "./palette";

const SLICE_CHARACTERS = 40_000;
const LONGEST_LINE = 3000;

const SCOPES: Record<(typeof COLOURS)[number], string[]> = {
  plain: [],
  keyword: ["keyword", "preproc", "variable.special", "punctuation.list_marker"],
  string: ["string", "text.literal", "link_uri", "diff.plus"],
  remark: ["comment"],
  constant: ["number", "boolean", "constant", "variant", "string.escape", "attribute", "label"],
  function: ["function", "title", "tag", "selector", "property.json_key", "link_text"],
  type: ["type", "constructor", "enum", "namespace", "tag.component.jsx", "diff.minus"],
};

/** Its colours are only indexes into the palette. */
const THEME = {
  name: "indexes",
  appearance: "light",
  style: {
    foreground: "#000000",
    syntax: Object.fromEntries(
      COLOURS.flatMap((name, index) => SCOPES[name].map((scope) => [scope, `#00000${index}`])),
    ),
  },
};

/** The names and extensions that the highlighter does not know by itself. */
const LANGUAGES = new Map(
  Object.entries({
    "cargo.lock": "toml",
    "poetry.lock": "toml",
    "uv.lock": "toml",
    "cmakelists.txt": "cmake",
    gemfile: "ruby",
    rakefile: "ruby",
    pyi: "python",
    bzl: "python",
    cfg: "ini",
    conf: "ini",
    plist: "xml",
    csproj: "xml",
    ipynb: "json",
  }),
);

function languageOf(path: string) {
  const name = splitPath(path)[1].toLowerCase();
  const names = [name, name.slice(name.lastIndexOf(".") + 1)];
  return names.map((name) => LANGUAGES.get(name) ?? name).find(isSupportedLanguage);
}

function pack(first: number, lines: ThemedToken[][]): Stretch {
  const offsets = [0];
  const runs: number[] = [];
  for (const tokens of lines) {
    const lineStart = runs.length;
    let column = 0;
    for (const { content, color } of tokens) {
      const [colour, end] = [Number(color?.at(-1)), column + content.length];
      const continues = runs.length > lineStart && runs.at(-1) === colour && runs.at(-2) === column;
      if (continues) runs[runs.length - 2] = end;
      else if (colour > 0) runs.push(column, end, colour);
      column = end;
    }
    offsets.push(runs.length);
  }
  return { first, offsets: Uint32Array.from(offsets), runs: Uint16Array.from(runs) };
}

/** Colours a whole text a slice at a time. The lexer's state carries over, as strings need. */
export function* tokenise(path: string, text: string): Generator<Stretch, undefined> {
  const lang = languageOf(path);
  if (!lang) return;
  const lexer = new StreamTokenizer({ lang, theme: THEME, tokenizeMaxLineLength: LONGEST_LINE });
  try {
    for (let [at, first] = [0, 1]; at < text.length; ) {
      const end = text.indexOf("\n", at + SLICE_CHARACTERS) + 1 || text.length;
      const lines = lexer.pushCode(text.slice(at, end));
      if (end === text.length) lines.push(...lexer.end());
      yield pack(first, lines);
      [at, first] = [end, first + lines.length];
    }
  } finally {
    lexer.dispose();
  }
}
