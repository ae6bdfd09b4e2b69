import { renameSync } from "node:fs";
import { audit } from "./support/audit";
import { topOf } from "./support/diff";
import { diffOf, listed, listedFile, listOf, makeShop, PRICES, TAXED_CART } from "./support/shop";
import { button, expect, test } from "./support/test";

const AT_PRICE_150 = "file=src/data/eu/prices.js&line=150";

test("a live edit keeps the reader's place and their draft, which follows its line", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = makeShop(muster);
  await openReview(repo, AT_PRICE_150);
  const line = diffOf(page).getByText("const price151 =");
  await line.click();
  await page.keyboard.press("c");
  await page.getByRole("textbox", { name: "Comment on line 151" }).fill("Too dear");
  const y = await topOf(line);

  muster.write(repo, {
    "src/data/eu/prices.js": `// One\n// Two\n${PRICES}`,
    "CHANGES.md": "Prices\n",
  });
  await expect(button(page, "2 files updated")).toBeVisible();
  await expect(listedFile(page, "CHANGES")).toHaveAccessibleDescription(/just updated/);
  await expect(listedFile(page, "cart")).not.toHaveAccessibleDescription(/just updated/);
  const draft = page.getByRole("textbox", { name: "Comment on line 153" });
  await expect(draft).toBeFocused();
  await expect.poll(() => topOf(line)).toBe(y);
  await page.keyboard.type(" by half");
  await audit(page, "review-live");

  await page.reload();
  await expect(draft).toHaveValue("Too dear by half");
  await draft.press("ControlOrMeta+Enter");
  await expect(diffOf(page).getByRole("article")).toContainText(/on line 153.*Too dear by half/);
});

test("a draft whose line is rewritten says so, and goes on the file", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = makeShop(muster);
  await openReview(repo);
  await diffOf(page).getByText("export const tax").click();
  await page.keyboard.press("c");
  await page.getByRole("textbox", { name: "Comment on line 3" }).fill("Why 20?");
  muster.write(repo, { "src/cart.js": TAXED_CART.replace("tax = 20", "discount = 5") });
  await expect(diffOf(page)).toContainText(/These lines have changed.*tax = 20/);
  await audit(page, "review-draft-changed");
  await button(diffOf(page).locator("form"), "Comment on the file").click();
  await expect(diffOf(page).getByRole("article")).toContainText(
    /on the file.*> export const tax = 20;\s+Why 20\?/,
  );
});

test("a paused review holds its state, and says what has changed since", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = makeShop(muster);
  await openReview(repo);
  await button(page, "Live").click();
  muster.write(repo, { "src/stock.js": "export const stock = 3;\n", "NEW.md": "New\n" });
  const updates = page.getByRole("status", { name: "Updates" });
  await expect(updates).toContainText("2 files changed");
  await audit(page, "review-paused");

  await listedFile(page, "stock").click();
  await expect(diffOf(page).getByText("stock = 2")).toBeVisible();
  await expect(listed(page)).toHaveCount(4);
  await page.keyboard.press("/");
  await page.keyboard.type("stock = 3");
  await expect(page.getByRole("status", { name: "Matches" })).toHaveText("No matches");
  await page.keyboard.press("Escape");

  await button(updates, "Refresh").click();
  await expect(diffOf(page).getByText("stock = 3")).toBeVisible();
  await expect(listed(page)).toHaveCount(5);
  muster.write(repo, { "src/stock.js": "export const stock = 4;\n" });
  await expect(updates).toContainText("1 file changed");
  await button(page, "Paused").click();
  await expect(diffOf(page).getByText("stock = 4")).toBeVisible();
});

test("a paused state that a restart has dropped asks for a refresh", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  expectedErrors.push(/409/, /WebSocket|ERR_CONNECTION|503/);
  const repo = makeShop(muster);
  await openReview(repo, "paused=true");
  await muster.stop();
  muster.write(repo, { "src/cart.js": TAXED_CART.replace("20", "21") });
  await muster.start();
  await expect(page.getByText("The state at which you paused is no longer kept")).toBeVisible();
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();
  await audit(page, "review-expired");
  await button(page, "Refresh").last().click();
  await expect(diffOf(page).getByText("tax = 21")).toBeVisible();
  await expect(page.getByText("no longer kept")).toBeHidden();
});

test("a switched branch is followed, and a failed read leaves the last state marked stale", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  const repo = makeShop(muster);
  await openReview(repo);
  muster.git(repo, "branch", "-m", "taxes");
  await expect(page.getByText("Now following taxes")).toBeVisible();
  await expect(button(page, "main from taxes")).toBeVisible();
  await audit(page, "review-renamed");
  muster.git(repo, "switch", "-qc", "other", "main");
  await expect(page.getByText("It was taxes.")).toBeVisible();
  await expect(listed(page)).toHaveText([/README/, /stock/]);
  await button(page, "Dismiss").click();

  expectedErrors.push(/status of 4\d\d.*\/reviews\//);
  renameSync(repo, `${repo}-moved`);
  await expect(page.getByText("This view is stale")).toBeVisible();
  await expect(button(page, "Stale")).toBeVisible();
  await expect(diffOf(page).getByText("stock = 2")).toBeVisible();
  await audit(page, "review-stale");
  renameSync(`${repo}-moved`, repo);
  await expect(button(page, "Live")).toBeVisible();
});

test("viewed files fold, and Since I looked shows only what came after", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  const repo = makeShop(muster);
  await openReview(repo);
  await diffOf(page).getByRole("checkbox", { name: "Viewed src/cart.js" }).click();
  await expect(diffOf(page)).not.toContainText("export const tax");
  await expect(page.getByText("1/4 viewed")).toBeVisible();

  expectedErrors.push(/ERR_FAILED.*viewed/);
  const readme = listOf(page).getByRole("checkbox", { name: "Viewed README.md" });
  await page.route(
    (url) => url.pathname.endsWith("/viewed"),
    (route) => (route.request().method() === "POST" ? route.abort() : route.continue()),
  );
  await readme.click();
  await expect(page.getByText("Muster did not answer.").first()).toBeVisible();
  await expect(readme).not.toBeChecked();
  await page.unrouteAll();
  await page.reload();

  await expect(page.getByText("1/4 viewed")).toBeVisible();
  await page.keyboard.press("u");
  await expect(listed(page)).toHaveText([/README/, /prices/, /stock/]);
  for (const left of [2, 1, 0]) {
    await listOf(page).getByRole("checkbox").first().click();
    await expect(listed(page)).toHaveCount(left);
  }
  await expect(page.getByText("Nothing new since you looked")).toBeVisible();

  muster.write(repo, { "src/data/eu/prices.js": PRICES.replace("= 200;", "= 199;") });
  await expect(listed(page)).toHaveText([/prices.*\+1−1/]);
  await expect(diffOf(page)).toContainText("Changed since you viewed it");
  await expect(page.getByText("3/4 viewed")).toBeVisible();
  await audit(page, "review-since");
  await button(page, "Since I looked").click();
  await expect(listedFile(page, "prices")).toHaveText(/\+300/);
  await expect(listedFile(page, "prices")).toHaveAccessibleDescription(/changed since you viewed/);
});
