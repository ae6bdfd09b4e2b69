import { join } from "node:path";
import type { Route } from "@playwright/test";
import { audit } from "./support/audit";
import { boxOf, topOf } from "./support/diff";
import { diffOf, listed, listedFile, listOf, makeShop, numbered, setView } from "./support/shop";
import { button, choose, expect, test } from "./support/test";

const ALL = [/README/, /cart/, /prices/, /stock/];

test("scopes, refs and commits are compared, and Back undoes each", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  await openReview(makeShop(muster));
  await expect(listed(page)).toHaveText(ALL);
  await expect(page.getByRole("main")).toContainText(/4 files \+304−1.*With uncommitted edits/);
  await expect(listedFile(page, "stock")).toHaveAccessibleDescription("Modified, staged");
  await expect(listedFile(page, "README")).toHaveAccessibleDescription("Modified, unstaged");
  await audit(page, "review-folder");

  await page.getByRole("radio", { name: "Branch" }).click();
  await expect(listed(page)).toHaveText([/cart/, /prices/]);
  await expect(page.getByText("Uncommitted edits not shown")).toBeVisible();
  await page.getByRole("radio", { name: "Working tree" }).click();
  await expect(listed(page)).toHaveText([/README/, /stock/]);
  await choose(page, "Stage", /^Staged$/);
  await expect(listed(page)).toHaveText([/stock/]);
  await page.goBack();
  await expect(listed(page)).toHaveText([/README/, /stock/]);

  await button(page, "feature from working tree").click();
  const dialog = page.getByRole("dialog", { name: "Compare" });
  await expect(button(dialog, /Write src\/cart\.js/)).toBeVisible();
  await audit(page, "review-compare");
  await button(dialog, /Write src\/cart\.js/).click();
  await expect(listed(page)).toHaveText([/cart/]);

  await button(page, /^Commit \w{7}$/).click();
  expectedErrors.push(/400.*nowhere/);
  await dialog.getByRole("combobox", { name: "Base" }).fill("nowhere");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("alert")).toContainText("nowhere");
  await dialog.getByRole("combobox", { name: "Base" }).fill("feature~1");
  await page.keyboard.press("Tab");
  await dialog.getByRole("combobox", { name: "Head" }).fill("v");
  await page.getByRole("option", { name: "v1" }).click();
  await button(dialog, "Compare").click();
  await expect(page.getByText("v1 adds nothing to feature~1.")).toBeVisible();
  await audit(page, "review-empty");
  await button(page, "feature~1 from v1").click();
  await dialog.getByRole("radio", { name: "Direct" }).click();
  await button(dialog, "Compare").click();
  await expect(listed(page)).toHaveText([/cart.*−1/]);
  await page.reload();
  await expect(listed(page)).toHaveText([/cart.*−1/]);
  await button(page, "Back to the default").click();
  await expect(listed(page)).toHaveText(ALL);
});

test("a failure says why, and is never shown as no changes", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  expectedErrors.push(/400.*baseRef=gone/, /40[04].*reviews\/nothing/);
  await openReview(makeShop(muster), "baseRef=gone");
  await expect(page.getByRole("alert")).toContainText("gone");
  await expect(page.getByText("No changes")).toBeHidden();
  await audit(page, "review-failed");
  await button(page, "Use the default comparison").click();
  await expect(listed(page)).toHaveText(ALL);

  await page.goto(muster.url("/reviews/nothing"));
  await expect(page.getByRole("heading", { name: "There is no such review" })).toBeVisible();
});

test("the view and the reader's place survive a reload", async ({ page, muster, openReview }) => {
  const { id } = await openReview(makeShop(muster));
  await expect(button(listOf(page), "data/eu")).toBeVisible();
  await button(listOf(page), "src").click();
  await expect(listed(page)).toHaveText([/README/]);
  await button(page, "Show as a flat list").click();
  await setView(page, "Patch");
  await expect(diffOf(page)).toContainText("diff --git a/README.md b/README.md");
  await setView(page, "Inline");
  await page.goBack();
  await expect(diffOf(page)).toContainText("diff --git");
  await page.goForward();
  await expect(diffOf(page)).not.toContainText("diff --git");
  await setView(page, "Wrap long lines");
  await page.getByRole("textbox", { name: "Filter files" }).fill("SRC r");
  await expect(listed(page)).toHaveText([/cart/, /prices.js src\/data\/eu/, /stock/]);
  await expect(diffOf(page)).not.toContainText("README");

  const steps = await page.evaluate(() => history.length);
  await diffOf(page).hover();
  await page.mouse.wheel(0, 3000);
  await expect(page).toHaveURL(/file=src%2Fdata%2Feu%2Fprices\.js.*line=1\d\d/);
  await expect(listedFile(page, "prices")).toHaveAttribute("aria-current", "true");
  expect(await page.evaluate(() => history.length)).toBe(steps);
  const line = new URL(page.url()).searchParams.get("line");

  await page.reload();
  await expect(page.getByRole("textbox", { name: "Filter files" })).toHaveValue("SRC r");
  await expect(diffOf(page).getByText(`const price${line} =`)).toBeInViewport();
  await listedFile(page, "cart").click();
  await expect(diffOf(page).getByText("export const tax")).toBeInViewport();
  await page.goBack();
  await expect(diffOf(page).getByText(`const price${line} =`)).toBeInViewport();

  await page.goto(muster.url(`/reviews/${id}`));
  await expect(button(page, "Show as a tree")).toBeVisible();
  await button(page, /^View options/).click();
  await expect(page.getByRole("menuitemradio", { name: "Inline" })).toBeChecked();
  await expect(page.getByRole("menuitemcheckbox", { name: "Wrap long lines" })).toBeChecked();
  await audit(page, "review-options");
});

test("the first lines need none of the app, and stay put when it arrives", async ({
  page,
  muster,
  visit,
}) => {
  const { id } = await muster.api<{ id: string }>("POST", "reviews", { path: makeShop(muster) });
  const app = new Promise<Route>((held) => page.route(/assets\/App-.*\.js/, held));
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await visit(`/reviews/${id}`);

  const line = diffOf(page).getByText("export const tax");
  await expect(line).toBeVisible();
  const reads = asked.filter((path) => path.startsWith("/api/") && !path.endsWith("/diff"));
  expect(reads.map((path) => path.split("/").at(-1))).toEqual(["me", "view"]);
  const before = [await boxOf(diffOf(page)), await topOf(line)];
  await page.keyboard.press("/");
  await (await app).continue();

  await expect(page.getByRole("textbox", { name: "Find in the changes" })).toBeFocused();
  expect([await boxOf(diffOf(page)), await topOf(line)]).toEqual(before);
});

test("the keyboard moves, marks, finds and leaves", async ({ page, muster, openReview }) => {
  const repo = makeShop(muster);
  muster.write(repo, { "yarn.lock": "price299 is locked\n" });
  await openReview(repo);
  await page.keyboard.press("PageDown");
  await expect(listedFile(page, "prices")).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("Home");
  await expect(listedFile(page, "README")).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("]");
  await expect(listedFile(page, "cart")).toHaveAttribute("aria-current", "true");
  await page.keyboard.press("n");
  await expect(page).toHaveURL(/file=src%2Fcart\.js.*line=3/);
  await page.keyboard.press("k");
  await expect(page).toHaveURL(/line=2/);
  await page.keyboard.press("v");
  await expect(page.getByText("1/5 viewed")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("price299");
  const matches = page.getByRole("status", { name: "Matches" });
  await expect(matches).toHaveText("1 of 2");
  await expect(diffOf(page).getByText("const price299")).toBeInViewport();
  await audit(page, "review-find");
  await expect(diffOf(page)).not.toContainText("is locked");
  await page.keyboard.press("Enter");
  await expect(matches).toHaveText("2 of 2");
  await expect(diffOf(page).getByText("is locked")).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(matches).toHaveText("1 of 2");
  await expect(page).toHaveURL(/find=price299/);
  await page.keyboard.type("X");
  await expect(matches).toHaveText("No matches");
  await page.keyboard.press("Escape");
  await expect(matches).toBeHidden();

  await page.keyboard.press("Shift+F");
  await expect(page.getByRole("navigation")).toBeHidden();
  await audit(page, "review-fullscreen");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("navigation")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("focus mode");
  await page.getByRole("option", { name: "Focus mode" }).click();
  await expect(listOf(page)).toBeHidden();
  await page.keyboard.press("f");
  await page.getByRole("dialog").getByRole("textbox", { name: "Filter files" }).fill("stock");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(diffOf(page).getByText("stock = 2")).toBeInViewport();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Mark the file as viewed");
});

test("whitespace can be ignored", async ({ page, muster, openReview }) => {
  const repo = muster.makeRepository("spaces", { "a.py": "x = 1\ny = 2\n" });
  muster.write(repo, { "a.py": "x  =  1\ny = 3\n" });
  await openReview(repo);
  await expect(listed(page)).toHaveText([/\+2−2/]);
  await setView(page, "Ignore whitespace");
  await expect(listed(page)).toHaveText([/\+1−1/]);
  await expect(page.getByText("Whitespace ignored")).toBeVisible();
});

test("a list of more than one page is whole, and only its visible rows are drawn", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = muster.makeRepository("many", { "README.md": "Many\n" });
  const names = Array.from({ length: 5100 }, (_, at) => `zoo/${String(at).padStart(4, "0")}.js`);
  muster.write(repo, Object.fromEntries(names.map((name, at) => [name, numbered(`n${at}_`, 1)])));
  await openReview(repo, "file=zoo/5099.js");
  await expect(page.getByText("0/5,100 viewed")).toBeVisible();
  await expect(listedFile(page, "5099.js")).toBeInViewport();
  await expect(diffOf(page).getByText("const n5099_1")).toBeInViewport();
  expect(await page.locator("*").count()).toBeLessThan(5000);
});

test("on a phone the diff is inline and the files are a drawer", async ({
  page,
  muster,
  openReview,
}) => {
  await page.setViewportSize({ width: 390, height: 844 });
  const repo = makeShop(muster);
  muster.write(repo, { "src/stock.js": `export const stock = 2; // ${"plenty ".repeat(12)}end\n` });
  await openReview(repo);
  await expect(listOf(page)).toBeHidden();
  await button(page, "Files").click();
  await audit(page, "review-drawer");
  await listedFile(page, "stock").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const removed = diffOf(page).getByText("stock = 1");
  const added = diffOf(page).getByText("stock = 2");
  await expect(added).toBeInViewport({ ratio: 1 });
  expect(await topOf(removed)).toBeLessThan(await topOf(added));
  await audit(page, "review-phone");
});

test("folders are opened from the sidebar and the palette, and taken off the list", async ({
  page,
  muster,
  visit,
}) => {
  await muster.api("POST", "repositories", { path: makeShop(muster) });
  muster.write(muster.home, { "notes/todo.txt": "Buy milk\n" });
  await visit("/settings");
  await button(page, "Review changes in shop").click();
  await expect(listed(page)).toHaveText(ALL);

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Review a folder…" }).click();
  await page.getByLabel("Path", { exact: true }).fill(join(muster.home, "notes"));
  await button(page.getByRole("dialog"), "Review").click();
  await expect(button(page, /todo\.txt/)).toBeVisible();

  const folders = page.getByRole("list", { name: "Reviewed folders" }).getByRole("link");
  await expect(folders).toHaveText(["notes", "shop"]);
  await button(page, "Remove notes from this list").click();
  await expect(folders).toHaveText(["shop"]);
  await folders.click();
  await expect(page).toHaveTitle("Review: shop · Muster");
});
