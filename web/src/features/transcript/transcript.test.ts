import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Entry, TranscriptEvent } from "@/api/schema.gen";
import { fold } from "./fold";
import {
  fromLastPage,
  MAX_WEIGHT,
  trimEnd,
  trimStart,
  weightOf,
  withEarlier,
  withLater,
} from "./stretch";

fc.configureGlobal({ seed: 7, numRuns: 200 });

const numbered = (entries: Entry[]): TranscriptEvent[] =>
  entries.map((entry, at) => ({ seq: at + 1, stepId: "stp_a", at: "", entry }));

const item = fc.constantFrom("a", "b", "1", "__proto__");
const text = fc.string({ maxLength: 8 });
const entries = fc.array(
  fc.oneof(
    fc.record({ type: fc.constantFrom("text", "thinking"), item, text }),
    fc.record({ type: fc.constantFrom("output", "notice", "prompt", "steered"), text }),
    fc.record({
      type: fc.constant("tool_call"),
      item,
      kind: fc.constant("read"),
      title: text,
      input: text,
    }),
    fc.record({
      type: fc.constant("tool_result"),
      item,
      status: fc.constant("done"),
      output: text,
    }),
  ) as fc.Arbitrary<Entry>,
  { maxLength: 60, size: "max" },
);

describe("folding a transcript", () => {
  test("joins pieces where their item began, and gives a call its result", () => {
    const call = {
      type: "tool_call",
      item: "t",
      kind: "read",
      title: "Read a.js",
      input: "",
    } as const;
    const result = { type: "tool_result", item: "t", status: "done", output: "ok" } as const;
    const events = numbered([
      { type: "text", item: "m", text: "Hel" },
      { ...call, title: "Read" },
      result,
      { type: "text", item: "m", text: "lo" },
      call,
    ]);
    expect(fold(events)).toEqual([
      { key: "text:m", type: "text", item: "m", text: "Hello" },
      { key: "tool:t", type: "tool", call, result },
    ]);
  });

  test("loses no text, repeats no key and leaves its input alone", () => {
    fc.assert(
      fc.property(entries, (all) => {
        const before = JSON.stringify(all);
        const rows = fold(numbered(all));
        const byKind = (parts: object[]) => {
          const texts = new Map<string, string>();
          for (const part of parts as { type: string; item?: string; text?: string }[]) {
            const kind = `${part.type}/${part.item}`;
            if (part.text !== undefined) texts.set(kind, (texts.get(kind) ?? "") + part.text);
          }
          return texts;
        };
        expect(byKind(rows)).toEqual(byKind(all));
        expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
        expect(JSON.stringify(all)).toBe(before);
      }),
    );
  });

  test("later events never move or remove a row", () => {
    fc.assert(
      fc.property(entries, fc.nat(60), (all, cut) => {
        const keys = (part: Entry[]) => fold(numbered(part)).map(({ key }) => key);
        const earlier = keys(all.slice(0, cut));
        expect(keys(all).slice(0, earlier.length)).toEqual(earlier);
      }),
    );
  });

  test("where text was cut into pieces makes no difference", () => {
    fc.assert(
      fc.property(entries, fc.nat(8), (all, cut) => {
        const pieces = all.flatMap((entry): Entry[] =>
          entry.type === "text" || entry.type === "thinking" || entry.type === "output"
            ? [
                { ...entry, text: entry.text.slice(0, cut) },
                { ...entry, text: entry.text.slice(cut) },
              ]
            : [entry],
        );
        const shown = (part: Entry[]) => fold(numbered(part)).map((row) => ({ ...row, key: "" }));
        expect(shown(pieces)).toEqual(shown(all));
      }),
    );
  });
});

describe("the stretch on the page", () => {
  const PAGE = 20;

  test("stays unbroken, bounded and truthful about its ends, wherever the reader goes", () => {
    const sizes = fc.array(fc.oneof(fc.nat(200), fc.nat(65_536)), {
      minLength: 1,
      maxLength: 150,
      size: "max",
    });
    fc.assert(
      fc.property(
        sizes,
        fc.array(fc.boolean(), { maxLength: 40, size: "max" }),
        (lengths, moves) => {
          const all = numbered(
            lengths.map((length) => ({ type: "output", text: "x".repeat(length) })),
          );
          const ending = (end: number) => ({
            events: all.slice(Math.max(end - PAGE, 0), end),
            hasMore: end > PAGE,
          });
          const starting = (start: number) => ({
            events: all.slice(start, start + PAGE),
            hasMore: start + PAGE < all.length,
          });
          let stretch = fromLastPage(ending(all.length));
          const first = () => stretch.events[0]?.seq ?? 0;
          const last = () => stretch.events.at(-1)?.seq ?? 0;

          for (const back of moves) {
            const seen = back ? first() : last();
            stretch = back
              ? trimEnd(withEarlier(stretch, ending(seen - 1)))
              : trimStart(withLater(stretch, starting(seen)));
            const seqs = stretch.events.map(({ seq }) => seq);
            expect(seqs).toEqual(seqs.map((_, at) => first() + at));
            expect(seqs).toContain(seen);
            expect(weightOf(stretch.events)).toBeLessThanOrEqual(MAX_WEIGHT);
            expect([stretch.hasEarlier, stretch.hasLater]).toEqual([
              first() > 1,
              last() < all.length,
            ]);
          }
        },
      ),
    );
  });
});
