import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init } from "@pierre/highlights/core";
import { expect, test } from "vitest";
import { runsOf } from "./colours";
import { COLOURS } from "./palette";
import { tokenise } from "./tokenise";

const lexers = createRequire(import.meta.url).resolve("@pierre/highlights/highlights.wasm");
init(new WebAssembly.Module(readFileSync(lexers)));

test("a string keeps its colour across slices, and every line is answered once", () => {
  const text = `x = """\r\n${"if not a keyword 😀\r\n".repeat(9000)}"""\r\n\r\nif 1: pass`;
  const stretches = [...tokenise("tools/Long.PY", text)];
  const lines = stretches.flatMap((stretch) =>
    [...stretch.offsets.slice(1)].map((_, at) => runsOf(stretch, stretch.first + at).join()),
  );
  expect(stretches.length).toBeGreaterThan(3);
  expect(lines).toHaveLength(9004);
  expect(new Set(lines.slice(1, 9001))).toEqual(new Set([`0,19,${COLOURS.indexOf("string")}`]));
  expect(lines.at(-1)).toMatch(new RegExp(`^0,[23],${COLOURS.indexOf("keyword")},`));
});

test("a language is known by name or extension, and others stay plain", () => {
  const coloured = (path: string) => [...tokenise(path, "# a\n")].length > 0;
  expect(["Dockerfile", "a/Cargo.lock", "a.rs"].filter(coloured)).toHaveLength(3);
  expect(["LICENSE", "a.constructor", "a."].filter(coloured)).toEqual([]);
});

test("code keeps a contrast of 4.5 on every tint of both themes", () => {
  const tokens = readFileSync(new URL("../../../styles/tokens.css", import.meta.url), "utf8");
  const luminance = (token: string, theme: number) => {
    const hex = tokens.match(`--${token}: light-dark\\(#(\\w{6}), #(\\w{6})\\)`)?.[theme] ?? "";
    return [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const value = Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16) / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0.05);
  };
  const tints = ["added", "added-word", "removed", "removed-word", "moved", "selected"];
  const pairs = [
    ...["text", ...COLOURS.slice(1).map((name) => `code-${name}`)].flatMap((ink) =>
      ["surface", ...tints.map((tint) => `code-${tint}`)].map((paper) => [ink, paper]),
    ),
    ["text", "code-found-current"],
    ["good", "code-added"],
    ["bad", "code-removed"],
    ["accent-text", "code-moved"],
  ];
  const faint = pairs.filter(([ink = "", paper = ""]) =>
    [1, 2].some((theme) => {
      const ratio = luminance(ink, theme) / luminance(paper, theme);
      return !(Math.max(ratio, 1 / ratio) >= 4.5);
    }),
  );
  expect(faint).toEqual([]);
});
