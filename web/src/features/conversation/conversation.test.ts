import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "@/ui/Markdown";
import { excerptOf } from "./excerpt";
import { complete, markMentions, mentions, toggleMention, typedName } from "./mentions";

const SEEDED = { seed: 1, numRuns: 300 };
const piece = fc.constantFrom(
  "@",
  "ada",
  "@ada",
  "@Ada",
  "bo",
  " ",
  "\n",
  ".",
  "/",
  "-",
  "é",
  "$&",
);
const text = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(""));

test("only known names in prose are marked, and the reader's own stands out", () => {
  const plugin = markMentions(["ada", "my_bot-2", "zoë", "code", "scope"], "Zoë");
  const written =
    "@Ada, ask **@my_bot-2**. Then @zoë. Not `@code`, a@ada, @scope/package, x/@ada or @nobody.";
  const html = renderToStaticMarkup(createElement(Markdown, { text: written, plugin }));
  expect(html.match(/<mark.*?<\/mark>/g)).toEqual([
    "<mark>@Ada</mark>",
    "<mark>@my_bot-2</mark>",
    '<mark data-own="true">@zoë</mark>',
  ]);
  expect(html.replace(/<.*?>/g, "")).toBe(written.replace(/[*`]/g, ""));
});

test("completing a name mentions it, and keeps what stands before it", () => {
  fc.assert(
    fc.property(text, fc.nat(), (typed, at) => {
      const caret = at % (typed.length + 1);
      const start = typedName(typed, caret);
      if (start === undefined) return;
      const done = complete(typed, caret, "bot");
      expect(mentions(done.text, "bot")).toBe(true);
      expect(done.text.slice(0, done.caret)).toBe(`${typed.slice(0, caret - start.length)}bot `);
    }),
    SEEDED,
  );
});

test("toggling a mention adds it in front, or takes it away", () => {
  expect(toggleMention("Go on", "bot")).toBe("@bot Go on");
  expect(toggleMention("@Bot Go on, @bot2", "bot")).toBe("Go on, @bot2");
});

test("an excerpt holds the first word that was found, whatever else the query holds", () => {
  const parts = excerptOf(`${"Before. ".repeat(40)}The Rounding is wrong`, "(round* [");
  expect(parts).toEqual([expect.stringMatching(/^….*The $/), "Round", "ing is wrong"]);
});
