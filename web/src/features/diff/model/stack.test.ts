import fc from "fast-check";
import { expect, test } from "vitest";
import type { FileDiff } from "@/api/schema.gen";
import type { DiffLayout } from "../types";
import { diffOf, layouts, linesOf, SEEDED, textPairs } from "./fixtures";
import { frameOf } from "./frame";
import { nextChange, nextLine, type Step } from "./moves";
import { HEAD, HEADER_PX, type SheetInset } from "./sheet";
import { type Cursor, type Position, Stack } from "./stack";
import { rescale, TALLEST_TRACK } from "./track";

const SCREEN = 300;
const changes = fc
  .array(textPairs, { minLength: 1, maxLength: 5 })
  .map((pairs) => pairs.map(([before, after], at) => diffOf(`file${at}`, before, after)));
const share = fc.nat(100).map((part) => part / 100);
/** Keeps the end of the list from stopping the scroll. */
const TAIL = diffOf("tail", "", "line\n".repeat(50));

function arrange(stack: Stack, diffs: FileDiff[], layout: DiffLayout, insets: SheetInset[] = []) {
  const files = diffs.map(({ file }) => file);
  const insetsOf = (path: string) => (path === "file0" ? insets : []);
  stack.change(() => stack.arrange({ files, layout, isFolded: () => false, insetsOf }));
}

function load(stack: Stack, diff: FileDiff) {
  const sheet = stack.sheetOf(diff.file.path);
  if (sheet) stack.change(() => stack.receive(sheet, diff));
}

function stackOf(diffs: FileDiff[], layout: DiffLayout, scrolled = 0) {
  const stack = new Stack();
  stack.screen = SCREEN;
  arrange(stack, diffs, layout);
  for (const diff of diffs) load(stack, diff);
  stack.scrollTo(Math.round(scrolled * stack.end));
  return stack;
}

const onScreen = (stack: Stack, position: Position) => stack.extent(position)[0] - stack.y;

test("the line at the top stays put through any change of heights", () => {
  const kinds = fc.constantFrom("layout", "open", "wrap", "inset", "preface", "prepend", "unload");
  const steps = fc.array(fc.tuple(kinds, layouts, fc.nat(60), fc.nat(200)), { maxLength: 8 });
  const property = fc.property(changes, layouts, share, steps, (files, first, scrolled, steps) => {
    let [diffs, layout, insets] = [[...files, TAIL], first, [] as SheetInset[]];
    const stack = stackOf(diffs, layout, scrolled);
    for (const [kind, other, at, size] of steps) {
      const { top } = stack;
      const sheet = stack.sheets[at % stack.sheets.length];
      if (!top || !sheet) throw new Error("There is always a file");
      const before = onScreen(stack, top);
      if (kind === "layout") layout = other;
      if (kind === "prepend") diffs = [diffOf(`new${diffs.length}`, "", "a\n"), ...diffs];
      if (kind === "inset") {
        const range = [at + 1, at + 1] as const;
        insets = [
          ...insets,
          { key: `${insets.length}`, side: "new", range, height: size, focused: false },
        ];
      }
      arrange(stack, diffs, layout, insets);
      stack.change(() => {
        if (kind === "open") sheet.open([at, at + size]);
        if (kind === "wrap" && sheet.rows?.at(at)?.block.kind === "same") sheet.measure(at, 60);
        if (kind === "preface") sheet.measure(HEAD, size);
        if (kind === "unload" && sheet !== top.sheet) sheet.unload();
      });
      const stopped = stack.y === 0 || stack.y === stack.end;
      if (top.line !== undefined && !stopped) expect(onScreen(stack, top)).toBe(before);
    }
  });
  fc.assert(property, SEEDED);
});

test("a live edit above the reader leaves the same text at the top, and under the cursor", () => {
  const property = fc.property(
    textPairs,
    layouts,
    share,
    share,
    (texts, layout, scrolled, where) => {
      const stack = stackOf([diffOf("file0", ...texts), TAIL], layout, scrolled * 0.4);
      const { top } = stack;
      fc.pre(top?.sheet.index === 0 && top.side === "new" && top.line !== undefined);
      const { sheet, line = 1 } = top;
      const [text, before] = [sheet.content?.new?.text(line), onScreen(stack, top)];
      stack.cursor = top;
      stack.change(() => sheet.open([line, line + 1]));

      const lines = linesOf(texts[1]);
      const at = Math.floor(where * (line - 1));
      lines.splice(at, 0, "live 1\n", "live 2\n");
      const edited = diffOf("file0", texts[0], lines.join(""));
      arrange(stack, [edited, TAIL], layout);
      expect(sheet.stale).toBe(true);
      load(stack, edited);

      expect(sheet.content?.new?.text(stack.cursor.line ?? 0)).toBe(text);
      expect(onScreen(stack, stack.cursor)).toBe(before);
      expect([...sheet.written]).toEqual([at + 1, at + 2]);
    },
  );
  fc.assert(property, SEEDED);
});

test("when the reader's file goes, the next one takes its place", () => {
  const [a, b, c] = ["a", "b", "c"].map((path) => diffOf(path, "", "line\n".repeat(90)));
  if (!a || !b || !c) throw new Error("Three files were made");
  const stack = stackOf([a, b, c], "inline", 0.5);
  expect(stack.top?.sheet.file.path).toBe("b");
  arrange(stack, [a, c], "inline");
  expect([stack.top?.sheet.file.path, stack.top?.line]).toEqual(["c", undefined]);
});

test("a frame fills the screen with rows and insets that neither overlap nor leave holes", () => {
  const lines = fc.array(fc.tuple(fc.nat(60), fc.integer({ min: 1, max: 90 })), { maxLength: 4 });
  const property = fc.property(changes, layouts, share, lines, (diffs, layout, scrolled, lines) => {
    const insets = lines.map(([line, height], key): SheetInset => {
      const range = line ? ([line, line] as const) : undefined;
      return { key: `${key}`, side: key % 2 ? "old" : "new", range, height, focused: false };
    });
    const stack = stackOf(diffs, layout, scrolled);
    arrange(stack, diffs, layout, insets);
    const framing = { height: stack.height, shift: 0, overscan: 0, hurried: false, flying: false };
    const frame = frameOf(stack, { ...framing, pins: [], focused: undefined });
    const boxes = [
      ...frame.insets.map(({ key, top }) => [top, insets[Number(key)]?.height ?? 0]),
      ...frame.sheets.flatMap(({ sheet, top, height, rows }) => [
        [top, HEADER_PX],
        ...rows.map((row) => [top + row.top, sheet.heightOf(row.row.index)]),
        ...(sheet.rows?.count ? [[top + height - 12, 12]] : []),
      ]),
    ];
    const last = stack.sheets.at(-1);
    const end = Math.min(stack.y + SCREEN, last ? stack.topOf(last) + last.height : 0);
    for (let y = stack.y; y < end; y += 7) {
      expect(boxes.filter(([top = 0, height = 0]) => y >= top && y < top + height)).toHaveLength(1);
    }
  });
  fc.assert(property, SEEDED);
});

test("the keys visit every line and every change once, and the same ones backwards", () => {
  const property = fc.property(changes, layouts, (diffs, layout) => {
    const stack = stackOf(diffs, layout);
    const walk = (next: typeof nextLine, start: Cursor | undefined, step: Step) => {
      const stops: Cursor[] = [];
      for (let at = start; at; at = next(stack, at, step, "new")?.pick()) stops.push(at);
      return stops;
    };
    const named = (stops: Cursor[]) => stops.map((at) => `${at.sheet.index} ${at.side} ${at.line}`);
    const lines = walk(nextLine, stack.top, 1);
    const rows = stack.sheets.flatMap(({ rows }) => rows?.blocks.filter((b) => b.kind === "gap"));
    const count = stack.sheets.reduce((sum, sheet) => sum + 1 + (sheet.rows?.count ?? 0), 0);
    expect(new Set(named(lines)).size).toBe(count - rows.length);
    expect(named(walk(nextLine, lines.at(-1), -1)).reverse()).toEqual(named(lines));

    const edits = walk(nextChange, stack.top, 1).filter(({ line }) => line);
    expect(edits).toHaveLength(diffs.flatMap((diff) => diff.edits).length);
    const back = walk(nextChange, edits.at(-1), -1).filter(({ line }) => line);
    expect(named(back).reverse()).toEqual(named(edits));
  });
  fc.assert(property, SEEDED);
});

test("a list of any height maps onto its track in order, and back", () => {
  const heights = fc.integer({ min: TALLEST_TRACK, max: 2e9 });
  const property = fc.property(heights, share, share, (height, a, b) => {
    const [low, high] = [Math.min(a, b) * height, Math.max(a, b) * height];
    const onTrack = (y: number) => rescale(y, height, TALLEST_TRACK);
    expect(onTrack(low)).toBeLessThanOrEqual(onTrack(high));
    expect([0, 900, height].map(onTrack)).toEqual([0, 900, TALLEST_TRACK]);
    expect(rescale(onTrack(low), TALLEST_TRACK, height)).toBeCloseTo(low, 2);
  });
  fc.assert(property, SEEDED);
});
