import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import type { FileDiff } from "@/api/schema.gen";
import type { DiffLayout } from "../types";
import { diffOf, layouts, linesOf, SEEDED, textPairs, versionOf } from "./fixtures";
import { enclosing, hunkHeading } from "./headings";
import { type Lines, Rows } from "./rows";
import { Source } from "./source";

const openings = fc
  .array(fc.tuple(fc.integer({ min: -3, max: 90 }), fc.nat(20)), { maxLength: 4 })
  .map((all) => all.map(([at, count]): Lines => [at, at + count]).sort(([a], [b]) => a - b));

function rowsOf(diff: FileDiff, layout: DiffLayout, opened: Lines[] = []) {
  const lines = { old: diff.old?.lines ?? 0, new: diff.new?.lines ?? 0 };
  const rows = new Rows(diff.edits, lines, layout, opened);
  return { rows, all: Array.from({ length: rows.count }, (_, at) => rows.at(at) ?? []).flat() };
}

test("every line is in exactly one row or gap, in order, and is found there", () => {
  const property = fc.property(textPairs, layouts, openings, ([before, after], layout, opened) => {
    const { rows, all } = rowsOf(diffOf("a", before, after), layout, opened);
    const texts = { old: linesOf(before), new: linesOf(after) };
    for (const side of ["old", "new"] as const) {
      let next = 1;
      for (const row of all) {
        const gap = row.block.kind === "gap";
        const count = gap ? row.block.added : Number(row[side] !== undefined);
        if (count > 0) expect(gap ? row.block[side] : row[side]).toBe(next);
        for (let at = 0; at < count; at++) expect(rows.indexOf(side, next++)).toBe(row.index);
      }
      expect(next - 1).toBe(texts[side].length);
      expect(rows.indexOf(side, next)).toBeUndefined();
    }
    for (const { block, old = 0, new: now = 0, index } of all) {
      if (block.kind === "same") expect(texts.old[old - 1]).toBe(texts.new[now - 1]);
      expect(rows.topOf(index + 1) - rows.topOf(index)).toBe(block.kind === "gap" ? 28 : 20);
      if (block.kind !== "gap") continue;
      const [start, end] = [block.new, block.new + block.added];
      expect(opened.filter(([from, to]) => Math.max(from, start) < Math.min(to, end))).toEqual([]);
    }
  });
  fc.assert(property, SEEDED);
});

test("the patch layout has the hunks and lines that git prints", () => {
  const folder = mkdtempSync(join(tmpdir(), "muster-rows-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const property = fc.property(textPairs, ([before, after]) => {
    fc.pre(before !== after);
    writeFileSync(join(folder, "a"), before);
    writeFileSync(join(folder, "b"), after);
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const git = spawnSync("git", ["diff", "--no-index", "a", "b"], { cwd: folder, env });
    const expected = linesOf(`${git.stdout}`).slice(4);

    const { rows, all } = rowsOf(diffOf("a", before, after), "patch");
    const drawn = all.flatMap(({ block, old = 0, new: now }) => {
      if (now) return (block.kind === "same" ? " " : "+") + linesOf(after)[now - 1];
      if (old) return `-${linesOf(before)[old - 1]}`;
      const hunk = rows.hunkAfter(block);
      return hunk ? `${hunkHeading(hunk)}\n` : [];
    });
    expect(drawn).toEqual(expected.map((line) => line.replace(/ @@.*/, " @@")));
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test("a hunk is headed by the declaration that it is inside", () => {
  const source = Source.of(
    versionOf(`impl Invoice {
    pub fn total(
        &self,
    ) -> u32 {
        if self.paid {
            return 0;
        }
    }
}

const LIMIT: u32 = 3;
`),
  );
  expect([6, 8, 10, 11].map((line) => enclosing(source, line))).toEqual([
    "pub fn total(",
    "impl Invoice {",
    undefined,
    undefined,
  ]);
});
