import { expect, test } from "vitest";
import { formatAge, formatCost, formatDuration, formatTokens, plural } from "./format";
import { revealHidden } from "./hidden";
import { plainOutput } from "./terminal";

test("durations carry into the next unit", () => {
  const shown = [0, 440, 990, 59_600, 362_000, 3_599_900, 7_500_000].map(formatDuration);
  expect(shown).toEqual(["0.1s", "0.4s", "1s", "1m 00s", "6m 02s", "1h 00m", "2h 05m"]);
});

test("counts, costs and ages read as people say them", () => {
  expect([plural(1, "file"), plural(2500, "file"), formatTokens(41_200)]).toEqual([
    "1 file",
    "2,500 files",
    "41.2k tokens",
  ]);
  expect([0.004, 0.126].map(formatCost)).toEqual(["<$0.01", "$0.13"]);
  const start = "2026-01-01T00:00:00Z";
  const ages = [-5, 0.5, 59, 60, 3000].map((minutes) =>
    formatAge(start, Date.parse(start) + minutes * 60_000),
  );
  expect(ages).toEqual(["now", "now", "59m", "1h", "2d"]);
});

test("output loses colours, links, bells and overdrawn progress, and keeps its words", () => {
  const output =
    "\x1b[32mok\x1b[0m\tone\r\n10%\r50%\r100%\n\x1b]8;;file:///a\x07link\x1b]8;;\x07\x07 <b>é</b>";
  expect(plainOutput(output)).toBe("ok\tone\n100%\nlink <b>é</b>");
});

test("characters that would disguise a command are spelled out", () => {
  expect(revealHidden("rm\u202E -rf\r\x1b\tü\n")).toBe("rm<U+202E> -rf<U+000D><U+001B>\tü\n");
});
