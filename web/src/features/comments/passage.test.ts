import fc from "fast-check";
import { expect, test } from "vitest";
import { findPassage, passageAt } from "./passage";

const SEEDED = { seed: 1 };

/** Few distinct lines, so that most of them are repeated. */
const chosenLine = fc
  .array(fc.constantFrom<string>("}", "", "return;", "a", "b"), { minLength: 1, maxLength: 30 })
  .chain((lines) => fc.tuple(fc.constant(lines), fc.integer({ min: 1, max: lines.length })));

function follow(before: string[], line: number, after: string[]) {
  const passage = passageAt(before.join("\n"), line, line);
  expect(passage).toBeDefined();
  return passage && findPassage(after.join("\r\n"), passage);
}

test("a line is followed when others come above and below it", () => {
  fc.assert(
    fc.property(chosenLine, fc.nat(5), ([lines, line], count) => {
      const added = Array.from({ length: count }, () => "new");
      expect(follow(lines, line, [...added, ...lines, ...added])).toBe(line + count);
    }),
    SEEDED,
  );
});

test("an edited line is lost, and never taken for its twin", () => {
  fc.assert(
    fc.property(chosenLine, ([lines, line]) => {
      expect(follow(lines, line, lines.with(line - 1, "edited"))).toBeUndefined();
    }),
    SEEDED,
  );
});

test("a line that was copied could be either, and so is neither", () => {
  expect(follow(["a", "b"], 2, ["b", "a", "b"])).toBeUndefined();
});
