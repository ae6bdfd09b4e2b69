import { expect, test } from "vitest";
import type { FileDiff } from "@/api/schema.gen";
import { diffOf } from "../model/fixtures";
import { Sheet } from "../model/sheet";
import { Loader } from "./loader";

function setUp(count: number) {
  const diffs = Array.from({ length: count }, (_, at) => diffOf(`${at}`, "a\n", "b\n"));
  const sheets = diffs.map(({ file }) => new Sheet(file));
  const asked: { path: string; signal: AbortSignal; answer: (diff?: FileDiff) => unknown }[] = [];
  const loader: Loader = new Loader(
    ({ path }, signal) =>
      new Promise((resolve) => {
        const answer = (diff = diffs[Number(path)]) => diff && resolve(diff);
        asked.push({ path, signal, answer });
      }),
    (sheet, outcome) => {
      if (outcome instanceof Error) sheet.unload(outcome);
      else sheet.receive(outcome);
      loader.evict();
    },
  );
  return { sheets, asked, loader };
}

test("a few files load at once, and one scrolled past is given up", async () => {
  const { sheets, asked, loader } = setUp(9);
  loader.want(sheets);
  loader.want(sheets.slice(2));
  const states = asked.map(({ path, signal }) => (signal.aborted ? `${path} aborted` : path));
  expect(states).toEqual(["0 aborted", "1 aborted", "2", "3", "4", "5"]);
  await Promise.all(asked.map(({ answer }) => answer()));
  expect(sheets.filter(({ settled }) => settled)).toEqual(sheets.slice(2, 6));
});

test("a diff from another state is refused, and not asked for over and over", async () => {
  const { sheets, asked, loader } = setUp(1);
  loader.want(sheets);
  await asked[0]?.answer(diffOf("0", "a\n", "c\n"));
  loader.want(sheets);
  expect(sheets[0]?.failure?.message).toMatch(/has changed/);
  expect(asked).toHaveLength(1);
});

test("the files longest out of sight are let go", async () => {
  const { sheets, asked, loader } = setUp(300);
  for (const sheet of sheets) {
    loader.want([sheet]);
    await asked.at(-1)?.answer();
    loader.want([sheet]);
  }
  expect(sheets.findIndex(({ content }) => content)).toBe(99);
});
