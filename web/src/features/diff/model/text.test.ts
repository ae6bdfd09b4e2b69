import fc from "fast-check";
import { expect, test } from "vitest";
import type { FileDiff, FileVersion } from "@/api/schema.gen";
import { revealHidden } from "@/text/hidden";
import { Content } from "./content";
import { editsBetween } from "./edits";
import { factsOf } from "./facts";
import { diffOf, linesOf, SEEDED, versionOf } from "./fixtures";
import { findSpans, piecesOf, SHOWN_CHARACTERS, windowStart } from "./pieces";
import { Revision } from "./revision";
import { Source } from "./source";
import { changedSpans, pairLines, type Span } from "./words";

const made = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), size: "medium" });
const lines = made("total", "é", "😀", " ", "(", "_", "1", "\u202E", "\u{E0041}", "\t");
const without = (line: string, spans: Span[]) =>
  spans.reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), line);
const marked = (line: string, spans: Span[]) => spans.map((span) => line.slice(...span));

test("edits rebuild the later sequence, however low the limit", () => {
  const items = fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 20 });
  const property = fc.property(items, items, fc.nat(12), (before, after, limit) => {
    const rebuilt = [...before];
    for (const edit of editsBetween(before, after, limit).reverse()) {
      const added = after.slice(edit.new - 1, edit.new - 1 + edit.added);
      rebuilt.splice(edit.old - 1, edit.removed, ...added);
    }
    expect(rebuilt).toEqual(after);
  });
  fc.assert(property, SEEDED);
});

test("a copy is the exact source between two points, whole or partial", () => {
  const texts = made("a", "b", "\n", "\r\n", "\r", "\t");
  const property = fc.property(texts, fc.nat(), fc.nat(), fc.nat(9), (text, a, b, skipped) => {
    fc.pre(text !== "");
    const all = linesOf(text);
    const first = a % all.length;
    const last = first + (b % (all.length - first));
    const source = Source.of(versionOf(text, skipped ? { partialFrom: skipped + 1 } : {}));
    const from = { line: skipped + first + 1, column: 0 };
    const copied = source.slice(from, { line: skipped + last + 1, column: Infinity });
    const expected = all.slice(first, last + 1).join("");
    expect(copied).toBe(expected.replace(/\r?\n$/, ""));
    expect(source.raw(skipped)).toBeUndefined();
    expect(source.raw(skipped + all.length + 1)).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("no changed character goes unmarked", () => {
  const isSubsequence = (part: string, whole: string) => {
    let at = 0;
    for (let index = 0; index < whole.length; index++) if (whole[index] === part[at]) at++;
    return at === part.length;
  };
  const property = fc.property(lines, lines, fc.constantFrom(0, 9000), (a, b, padding) => {
    const [before, after] = [a, b].map((line) => `${"x ".repeat(padding)}${line};`);
    if (before === undefined || after === undefined) return;
    const spans = changedSpans(before, after);
    expect(isSubsequence(without(before, spans.old), after)).toBe(true);
    expect(isSubsequence(without(after, spans.new), before)).toBe(true);
    expect(spans.old.length + spans.new.length > 0).toBe(before !== after);
  });
  fc.assert(property, SEEDED);
});

test("words are compared with the line that they came from, not the one beside them", () => {
  const removed = ["let total = sum(items);", "return total;"];
  const added = [
    "// Round once.",
    "let total = round(sum(items));",
    "log.debug(x)",
    "return total + tax;",
  ];
  expect(pairLines(removed, added)).toEqual([
    [0, 1],
    [1, 3],
  ]);
  const content = new Content(diffOf("a", `${removed.join("\n")}\n`, `${added.join("\n")}\n`));
  const words = added.map((line, at) => marked(line, content.changedWords("new", at + 1)));
  expect(words).toEqual([[], ["round(", ")"], [], [" + tax"]]);
});

test("pieces make up their line, split no character, and single out every hidden one", () => {
  const spans = fc.tuple(fc.nat(90), fc.nat(20)).map(([at, count]): Span => [at, at + count]);
  const property = fc.property(lines, spans, spans, (line, changed, colour) => {
    const marks = { colours: [...colour, 2], changed: [changed], found: findSpans(line, "TOTAL") };
    const pieces = piecesOf(line, 0, 20_000, marks);
    expect(pieces.map(({ text }) => text).join("")).toBe(line);
    for (const { text, hidden } of pieces) {
      expect(text).not.toMatch(/\p{Surrogate}/u);
      expect([...text].every((one) => (revealHidden(one) !== one) === hidden)).toBe(true);
    }
  });
  fc.assert(property, SEEDED);
});

test("a very long line is drawn from just before its change, in a bounded number of pieces", () => {
  const before = "a\u200B".repeat(2_000_000);
  const after = `${before.slice(0, 3_000_000)}CHANGE${before.slice(3_000_000)}`;
  const marks = { colours: [], changed: changedSpans(before, after).new, found: [] };
  expect(marked(after, marks.changed)).toEqual(["CHANGE"]);
  expect(windowStart(after, marks)).toBe(3_000_000 - 40);
  expect(piecesOf(after, 0, SHOWN_CHARACTERS, marks).length).toBeLessThan(40);
});

test("find takes its text literally, and minds case only for a capital", () => {
  const line = "Total.* total.*";
  expect(marked(line, findSpans(line, "total.*"))).toEqual(["Total.*", "total.*"]);
  expect(marked(line, findSpans(line, "Total"))).toEqual(["Total"]);
});

test("emoji are left alone, and what hides behind them is not", () => {
  expect(revealHidden("❤️ 👩🏽‍💻 1️⃣")).toBe("❤️ 👩🏽‍💻 1️⃣");
  expect(revealHidden("😀\u{E0041}a\uFE0F\u200D\u3164")).toBe(
    "😀<U+E0041>a<U+FE0F><U+200D><U+3164>",
  );
});

test("a line is followed through a rewrite too large to take apart", () => {
  const source = (word: string, first: number) => {
    const filler = (count: number) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`);
    return Source.of(versionOf([...filler(first), "mine\n", ...filler(900)].join("")));
  };
  expect(new Revision(source("old", 500), source("new", 700)).follow(501)).toBe(701);
});

type Look = Partial<FileVersion> | undefined;
test.each<[string, string, Look, Look, string]>([
  ["a\n", "b\n", {}, {}, ""],
  ["a\r\n", "b\r\n", {}, {}, ""],
  ["a\n", "a\r\n", {}, {}, "Line endings changed: LF → CRLF."],
  ["a\n", "a", {}, {}, "The final newline was removed."],
  ["a\n", "\uFEFFa\n", {}, {}, "A byte-order mark was added."],
  ["a(b)\n", "  a( b )\n\n", {}, {}, "Only whitespace changed."],
  ["a\n", "a\n", {}, { encoding: "UTF-16LE" }, "The encoding changed: UTF-8 → UTF-16LE."],
  ["a\n", "a\n", { mode: "100755" }, {}, "No longer executable (100755 → 100644)."],
  ["a\n", "", {}, {}, "The file is now empty."],
  ["", "", undefined, {}, "An empty file."],
  ["a\n", "", {}, { kind: "unreadable" }, "This file cannot be shown."],
  ["a", "b", { kind: "link" }, {}, "Was a symbolic link, and is now a text file."],
  ["", "", undefined, { kind: "too_large", bytes: 2 ** 25 }, "Too large to show (32 MB)."],
])("%j to %j (%j, %j) is described as %j", (before, after, old, now, sentence) => {
  const diff: FileDiff = {
    ...diffOf("a", before, after),
    old: old && versionOf(before, old),
    new: now && versionOf(after, now),
  };
  expect(factsOf(new Content(diff)).join(" ")).toBe(sentence);
});
