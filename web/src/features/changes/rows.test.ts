import { expect, test } from "vitest";
import type { ChangedFile, DiffLine, FileDiff } from "@/api/schema.gen";
import { changeStarts, describeFile, diffRows, MAX_LINE_CHARACTERS } from "./rows";

const line = (kind: DiffLine["kind"], text: string, noNewline = false) => ({
  kind,
  text,
  noNewline,
});

test("rows number both sides and say what lies between hunks", () => {
  const rows = diffRows([
    { oldStart: 1, newStart: 1, heading: "", lines: [line("added", "a\r"), line("context", "b")] },
    { oldStart: 42, newStart: 43, heading: "fn total()", lines: [line("removed", "c", true)] },
  ]);
  expect(rows).toEqual([
    { kind: "added", text: "a␍", newLine: 1 },
    { kind: "context", text: "b", oldLine: 1, newLine: 2 },
    { kind: "hunk", text: "40 unchanged lines · fn total()" },
    { kind: "removed", text: "c", oldLine: 42 },
    { kind: "note", text: "No line break at the end of the file" },
  ]);
  expect(changeStarts(rows)).toEqual([0, 3]);
});

test("a very long line says how much of it is left out", () => {
  const lines = [line("added", "x".repeat(MAX_LINE_CHARACTERS + 5000))];
  expect(diffRows([{ oldStart: 0, newStart: 1, heading: "", lines }])[0]?.text).toMatch(
    /x … and 5,000 more characters$/,
  );
});

test("a file without lines says why", () => {
  const said = (file: Partial<ChangedFile>, diff: Partial<FileDiff>) =>
    describeFile({
      fingerprint: "",
      hunks: [],
      truncated: false,
      oldMode: "100644",
      newMode: "100644",
      ...diff,
      file: file as ChangedFile,
    }).join(" ");
  expect(said({ status: "renamed", oldPath: "a.js" }, {})).toBe(
    "Renamed from a.js. Its content is the same.",
  );
  expect(said({}, { newMode: "100755" })).toBe(
    "Changed from an ordinary file to an executable file. Its content is the same.",
  );
  expect(said({ binary: true }, {})).toBe("This is a binary file, so it has no lines to show.");
  expect(said({}, { oldMode: null })).toBe("The file is empty.");
  expect(said({}, { truncated: true })).toBe("");
});
