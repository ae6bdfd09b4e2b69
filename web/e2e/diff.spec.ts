import type { Page, Route } from "@playwright/test";
import { audit } from "./support/audit";
import { boxOf, cursorOf, elementCount, fileOf, lineOf, scrollDiff, topOf } from "./support/diff";
import type { Muster } from "./support/muster";
import { diffOf, listedFile, numbered, setView } from "./support/shop";
import { button, expect, region, test } from "./support/test";

const HELPER = `def format_amount(cents: int, currency: str) -> str:
    whole, part = divmod(cents, 100)
    return f"{whole}.{part:02d} {currency}"
`;
const steps = Array.from({ length: 60 }, (_, at) => `        self.audit.record("step", ${at})\n`);
const INVOICE = `"""Invoices.

${"if it reads like code, it is still a string\n".repeat(8)}Totals are in cents.
"""
from decimal import Decimal

class Invoice:
    def total(self, rate: Decimal) -> int:
${steps.join("")}        cents = sum(line.price for line in self.lines)
        return int(cents * rate)

${HELPER}`;
const LONG = `# ${"Rounding happens once, on the total, and never on a line. ".repeat(5)}END`;

function makeChange(muster: Muster) {
  const repo = muster.makeRepository("billing", {
    "src/invoice.py": INVOICE,
    "src/text.py": "import re\n",
  });
  muster.write(repo, {
    "src/invoice.py": INVOICE.replace("in cents", "in whole cents")
      .replace(
        "        return int(cents * rate)",
        `        ${LONG}\n        return round(cents * rate)`,
      )
      .replace(`\n${HELPER}`, ""),
    "src/text.py": `import re\n\n${HELPER}`,
  });
  return repo;
}

/** Every tenth line of 2,000 differs, and is long enough to wrap. */
const BEFORE = numbered("value", 2000);
const AFTER = BEFORE.replace(/5;\n/g, `5; // ${"checked again ".repeat(16)}\n`);

function makeLongChange(muster: Muster) {
  const repo = muster.makeRepository("long", { "a.js": BEFORE, "b.js": "let b = 1;\n" });
  muster.write(repo, { "a.js": AFTER, "b.js": "let b = 2;\n" });
  return repo;
}

const copied = async (page: Page) => {
  await page.keyboard.press("ControlOrMeta+c");
  return page.evaluate(() => navigator.clipboard.readText());
};

test("each layout shows the change, with its words, colours, moves and context", async ({
  page,
  muster,
  openReview,
}) => {
  await openReview(makeChange(muster), "layout=split");
  const file = fileOf(page, "src/invoice.py");
  const [removed, added] = [lineOf(file, "old", 11), lineOf(file, "new", 11)];
  await expect(added.locator("ins")).toHaveText(/^ ?whole ?$/);
  await expect(lineOf(file, "old", 78).locator("del")).toHaveText("int");
  await expect(lineOf(file, "new", 79).locator("ins")).toHaveText("round");
  expect(await topOf(removed)).toBe(await topOf(added));
  // The string began on a line that is not shown.
  await expect(lineOf(file, "new", 9).locator("[class*=string]")).toHaveText(/^if it.*string$/);
  await expect(lineOf(file, "new", 13).locator("[class*=keyword]").first()).toHaveText(/from/);
  await expect(file.getByText("def total(self, rate: Decimal) -> int:")).toBeVisible();
  await audit(page, "diff-split");

  await button(file, "Moved to text.py:3").click();
  await expect(cursorOf(page)).toContainText("Moved from invoice.py:80");

  await setView(page, "Inline");
  await expect(removed).toHaveText(/^ 11 +-Totals are in cents/);
  await expect.poll(async () => (await topOf(added)) - (await topOf(removed))).toBe(20);
  const before = await topOf(added);
  await button(file, "Show the next 20 lines").click();
  await expect(lineOf(file, "new", 34)).toContainText('"step", 17');
  expect(await topOf(added)).toBe(before);
  await audit(page, "diff-inline");
  await button(file, "Show the previous 20 lines").click();
  await expect(lineOf(file, "new", 55)).toBeVisible();
  await button(file, "20 unchanged lines").click();
  await expect(lineOf(file, "new", 36)).toBeVisible();

  await page.reload();
  await setView(page, "Patch");
  await diffOf(page).press("Home");
  await expect(file).toContainText(
    "diff --git a/src/invoice.py b/src/invoice.py\n--- a/src/invoice.py",
  );
  await expect(file.getByText(/^@@/)).toHaveText(["@@ -8,7 +8,7 @@", "@@ -75,8 +75,5 @@"]);
  await audit(page, "diff-patch");
});

test("one scroller moves the code of both sides, and wrapping does away with it", async ({
  page,
  muster,
  openReview,
}) => {
  await openReview(makeChange(muster), "layout=split");
  const file = fileOf(page, "src/invoice.py");
  const reach = () => diffOf(page).evaluate((box) => box.scrollWidth - box.clientWidth);
  const parts = [
    lineOf(file, "old", 11).locator("[data-text]"),
    lineOf(file, "new", 11).locator("[data-text]"),
    lineOf(file, "new", 11).locator("[data-gutter]"),
    file.getByRole("heading"),
  ];
  const lefts = () => Promise.all(parts.map(async (part) => (await boxOf(part)).x));
  await expect.poll(reach).toBeGreaterThan(1000);
  const before = await lefts();
  await scrollDiff(page, { left: 200 });
  expect((await lefts()).map((left, at) => left - (before[at] ?? 0))).toEqual([-200, -200, 0, 0]);

  await scrollDiff(page, { left: 0 });
  await page.keyboard.press("/");
  await page.keyboard.insertText("END");
  await page.keyboard.press("Enter");
  await expect(file.locator("[data-current] mark")).toBeInViewport({ ratio: 0.99 });

  await setView(page, "Wrap long lines");
  await expect.poll(reach).toBe(0);
  const long = await boxOf(lineOf(file, "new", 78));
  expect(long.height).toBeGreaterThan(60);
  expect(await topOf(lineOf(file, "new", 79))).toBe(long.y + long.height);
  await audit(page, "diff-wrapped");
});

test("the reader's line stays put through layouts, wrapping, live edits and a reload", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = makeLongChange(muster);
  await openReview(repo, "layout=split&file=a.js&line=1004");
  const file = fileOf(page, "a.js");
  const mine = file.locator("[data-new]").filter({ hasText: "value1004 " });
  const place = await topOf(mine);
  expect(place).toBe((await topOf(diffOf(page))) + 36);
  await expect(file.getByRole("heading")).toBeInViewport();
  for (const option of ["Inline", "Wrap long lines", "Patch", "Split"]) {
    await setView(page, option);
    expect(await topOf(mine), option).toBe(place);
  }

  // Rows above are measured only now, as they come on screen.
  await page.mouse.move(900, 400);
  for (const step of [1, 2, 3]) {
    await page.mouse.wheel(0, -200);
    await expect.poll(() => topOf(mine)).toBe(place + 200 * step);
  }
  await page.mouse.wheel(0, 600);
  await expect.poll(() => topOf(mine)).toBe(place);

  const edited = AFTER.replace("value1006 = 1006", "value1006 = null");
  muster.write(repo, { "0.js": "let first;\n", "a.js": `${"// above\n".repeat(7)}${edited}` });
  await expect(mine).toHaveAttribute("data-new", "1011");
  expect(await topOf(mine)).toBe(place);
  await expect(file.locator("[data-written]")).toHaveText([/value1006 = null/]);
  await audit(page, "diff-live");

  await expect(page).toHaveURL(/line=1011/);
  const app = new Promise<Route>((held) => page.route(/assets\/App-.*\.js/, held));
  await page.reload();
  // The first screen has corrected its scroll position by now, which is not the reader's doing.
  await expect(mine.locator("[class*=keyword]")).toBeVisible();
  expect(await topOf(mine)).toBe(place);
  await page.mouse.wheel(0, -60);
  await expect.poll(() => topOf(mine)).toBe(place + 60);
  await (await app).continue();
  await expect(listedFile(page, "a.js")).toBeVisible();
  await expect.poll(() => topOf(mine)).toBe(place + 60);
});

test("a selection outlasts the arrival of colours", async ({ page, muster, openReview }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const worker = new Promise<Route>((held) => page.context().route(/assets\/worker-.*\.js/, held));
  await openReview(makeLongChange(muster), "layout=split");
  await expect(listedFile(page, "a.js")).toBeVisible();
  const code = lineOf(fileOf(page, "a.js"), "old", 4).locator("[data-code]");
  await code.dblclick({ position: { x: 4 + 8 * 7.2, y: 10 } });
  await (await worker).continue();
  await expect(code.locator("[class*=keyword]")).toBeVisible();
  expect(await copied(page)).toBe("value4");
});

test("keys move by line, change and file", async ({ page, muster, openReview }) => {
  await openReview(makeLongChange(muster), "layout=split");
  const press = async (keys: string, side: string, line: number) => {
    for (const key of keys) await page.keyboard.press(key);
    await expect(cursorOf(page)).toHaveAttribute(`data-${side}`, `${line}`);
    await expect(cursorOf(page)).toBeInViewport({ ratio: 0.99 });
  };
  await press("j", "new", 2);
  await press("nn", "new", 15);
  await press("jjjj", "new", 22);
  await press("h", "old", 22);
  await press(`l${"n".repeat(12)}`, "new", 135);
  await press("]n", "new", 1);
  await press("p", "new", 1995);
  await expect(page.getByText(/^Added line 1995: const/)).toBeAttached();
  await page.keyboard.press("[");
  await expect(lineOf(fileOf(page, "a.js"), "new", 2)).toBeInViewport();

  await scrollDiff(page, { top: 5000 });
  await button(diffOf(page), "Fold a.js").click();
  await expect(fileOf(page, "b.js").getByText("let b = 2;")).toBeInViewport();
});

test("a selection keeps to its side, survives scrolling, and copies the source", async ({
  page,
  muster,
  openReview,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await openReview(makeLongChange(muster), "layout=split");
  const file = fileOf(page, "a.js");
  const code = (side: "old" | "new", line: number) =>
    lineOf(file, side, line).locator("[data-code]");
  await expect(code("old", 4).locator("[class*=keyword]")).toBeVisible();
  const [from, to] = [await boxOf(code("old", 4)), await boxOf(code("old", 6))];
  await page.mouse.move(from.x + 4 + 6 * 7.2, from.y + 10);
  await page.mouse.down();
  await page.mouse.move(to.x + 300, to.y + 10, { steps: 4 });
  await page.mouse.up();
  expect(await copied(page)).toBe("value4 = 4;\nconst value5 = 5;\nconst value6 = 6;");
  expect(await page.evaluate(() => `${getSelection()}`)).not.toContain("checked");

  await scrollDiff(page, { top: 8400 });
  await expect(code("old", 100)).toBeHidden();
  await code("old", 505).click({ modifiers: ["Shift"], position: { x: 300, y: 10 } });
  await scrollDiff(page, { top: 20_000 });
  expect(await copied(page)).toBe(
    BEFORE.slice(BEFORE.indexOf("value4"), BEFORE.indexOf("\nconst value506")),
  );

  await code("new", 1205).click();
  await page.keyboard.press("ControlOrMeta+a");
  await expect.poll(() => copied(page)).toBe(AFTER.slice(0, -1));
});

test("a comment starts from the gutter, and its box outlives scrolling and live edits", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = makeLongChange(muster);
  await openReview(repo, "layout=split");
  const file = fileOf(page, "a.js");
  const number = (side: "old" | "new", line: number) =>
    lineOf(file, side, line).locator("[data-gutter]");
  const box = (name: string | RegExp) => page.getByRole("textbox", { name });

  await number("old", 5).hover();
  await button(file, "Comment on old line 5").click();
  await expect(box(/line 5$/)).toBeFocused();
  await page.keyboard.press("Escape");
  await number("new", 3).click({ position: { x: 30, y: 10 } });
  await number("new", 6).click({ modifiers: ["Shift"] });
  await expect(box("Comment on lines 3–6")).toBeFocused();
  await page.keyboard.press("Escape");

  await number("new", 13).dragTo(number("new", 16));
  const draft = box(/^Comment on lines/);
  await expect(box("Comment on lines 13–16")).toBeFocused();
  await page.keyboard.insertText("Half");
  const element = await draft.elementHandle();
  expect(await topOf(lineOf(file, "new", 17))).toBeGreaterThan(await topOf(draft));
  await audit(page, "diff-comment");

  const place = await topOf(draft);
  muster.write(repo, { "a.js": `// one\n// two\n${AFTER}` });
  await expect(lineOf(file, "new", 17)).toContainText("value15 ");
  expect(await topOf(draft)).toBe(place);
  await scrollDiff(page, { top: 20_000 });
  await page.keyboard.insertText(" done");
  await expect(draft).toHaveValue("Half done");
  expect(await element?.evaluate((node) => node === document.activeElement)).toBe(true);
});

test("a file that fails to load says so by itself, and can be tried again", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED.*b\.js/);
  await page.route(/diff\?.*b\.js/, (route) => route.abort());
  await openReview(makeLongChange(muster));
  await listedFile(page, "b.js").click();
  await expect(region(page, "b.js").getByRole("alert")).toContainText("could not be loaded");
  await audit(page, "diff-failed");
  await page.unrouteAll();
  await button(region(page, "b.js"), "Retry").click();
  await expect(region(page, "b.js")).toContainText("let b = 2;");
});

test("a change taller than a browser can draw scrolls to its last line, in few elements", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = muster.makeRepository("tall", { "README.md": "Tall\n" });
  const rows = "row\n".repeat(600_000);
  muster.write(repo, { "1.txt": rows, "2.txt": rows, "3.txt": `${rows}the end\n` });
  await openReview(repo, "file=2.txt&line=300000");
  const line = lineOf(fileOf(page, "2.txt"), "new", 300_010);
  const place = await topOf(line);
  await page.mouse.move(900, 400);
  await page.mouse.wheel(0, 100);
  await expect.poll(() => topOf(line)).toBe(place - 100);
  await expect(fileOf(page, "2.txt").getByRole("heading")).toBeInViewport();

  await scrollDiff(page, { top: 1e9 });
  await expect(diffOf(page).getByText("the end")).toBeInViewport();
  expect(await elementCount(page)).toBeLessThan(5000);
  await scrollDiff(page, { top: 0 });
  await expect(lineOf(fileOf(page, "1.txt"), "new", 1)).toBeInViewport();
});
