import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Run } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { FIX, FIXED_MONEY } from "./support/billing";
import { diffOf, listed, listedFile, makeShop, TAXED_CART } from "./support/shop";
import { button, expect, expectStatus, region, test } from "./support/test";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

async function write(page: Page, field: string, text: string) {
  await expect(page.getByRole("textbox", { name: field })).toBeFocused();
  await page.keyboard.insertText(text);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("textbox", { name: field })).toBeHidden();
}

test("comments are written, answered, outdated, resolved and copied as a prompt", async ({
  page,
  muster,
  openReview,
  expectedErrors,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const repo = makeShop(muster);
  await openReview(repo, "layout=inline");
  await diffOf(page).getByText("export const total").click();
  await page.keyboard.press("Shift+J");
  await page.keyboard.press("c");
  await write(page, "Comment on lines 2–3", "<b>Use</b> `cents`");
  const thread = diffOf(page).getByRole("article").filter({ hasText: "cents" });
  await expect(thread).toContainText("<b>Use</b> cents");
  await expect(listedFile(page, "cart").getByRole("img", { name: "1 comment" })).toBeVisible();

  await button(thread, "Reply").click();
  const reply = page.getByRole("textbox", { name: "Reply to the comment" });
  await reply.fill("And round");
  expectedErrors.push(/ERR_FAILED.*replies/);
  await page.route(/replies$/, (route) => route.abort(), { times: 1 });
  await button(thread, "Reply").click();
  await expect(thread.getByRole("alert")).toContainText("Muster did not answer.");
  await page.reload();
  await expect(reply).toHaveValue("And round");
  await reply.press("ControlOrMeta+Enter");
  await button(thread, "Edit the reply").click();
  await write(page, "Edit the reply", " once");
  await expect(thread).toContainText(/edited.*And round once/);

  await listedFile(page, "README").click();
  await page.keyboard.press("c");
  await write(page, "Comment on the file", "Say which tax");
  await audit(page, "review-comments");

  muster.write(repo, { "src/cart.js": `// Cart\n${TAXED_CART}` });
  await expect(thread).toContainText("on lines 3–4");
  muster.write(repo, { "src/cart.js": TAXED_CART.replace("20", "21") });
  await expect(thread).toContainText(/Outdated.*tax = 20/s);

  await button(page, "Copy as prompt").click();
  await expect(page.getByText("Copied 2 comments as a prompt.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /src\/cart\.js.*And round once/s,
  );

  await page.getByRole("radio", { name: "Branch" }).click();
  await expect(listed(page)).toHaveCount(2);
  await button(page, /^All comments: 2 open/).click();
  const list = page.getByRole("dialog", { name: "Comments" });
  await expect(list).toContainText(/README\.md.*Its file is not shown here.*Say which tax/);
  await audit(page, "review-comment-list");
  await button(list.getByRole("article").last(), "Delete the comment").click();
  await button(page, "Delete").click();
  await expect(list.getByRole("article")).toHaveCount(1);
  await button(list, "src/cart.js:2").click();

  await button(thread, "Resolve").click();
  await expect(thread).not.toContainText("And round");
  await expect(button(page, "Copy as prompt")).toBeHidden();
  await button(thread, /^Resolved/).click();
  await button(thread, "Reopen").click();
  await expect(button(page, /^All comments: 1 open/)).toBeVisible();
});

test("a run is watched as it works, and comments send it back to work", async ({
  page,
  muster,
  openRun,
}) => {
  const [started, finish] = [muster.gate("started"), muster.gate("finish")];
  const second = [{ write: { path: "src/money.js", text: `${FIXED_MONEY}// Half up.\n` } }];
  const { id } = await openRun({ turns: [[started.wait, ...FIX, finish.wait], second] });
  await page.getByRole("link", { name: "Watch the changes" }).click();
  await expect(page.getByText("The agent's edits appear here as it makes them.")).toBeVisible();
  started.open();
  await expect(diffOf(page)).toContainText("Math.round");
  await expect(page.getByRole("radio", { name: "All" })).toBeChecked();
  await expect(region(page, "Result")).toBeHidden();
  await audit(page, "review-working");

  finish.open();
  await expectStatus(page, "Done");
  await expect(page.getByRole("radio", { name: "Branch" })).toBeChecked();
  await diffOf(page).getByRole("checkbox", { name: "Viewed src/invoice.js" }).click();
  await expect(page.getByRole("link", { name: "You 1/3" })).toBeVisible();
  await diffOf(page).getByText("Math.round").click();
  await page.keyboard.press("c");
  await write(page, "Comment on line 7", "Say how halves round");
  await audit(page, "review-panel");

  await button(page, "Send to agent").click();
  const dialog = page.getByRole("dialog", { name: "Send 1 comment to scripted" });
  await dialog.getByLabel("Note").fill("One more thing.");
  await audit(page, "review-send");
  await button(dialog, "Send").click();
  await expect(diffOf(page)).toContainText("// Half up.");
  await expect(diffOf(page).getByRole("article")).toContainText("sent to the agent");
  await expect(button(page, "Send to agent")).toBeHidden();
  expect(muster.prompts()[1]?.text).toMatch(/One more thing.*src\/money\.js.*how halves round/s);

  await expectStatus(page, "Done");
  await page.getByRole("link", { name: "Open on a full page" }).click();
  await button(page, /^main from/).click();
  await button(page, /^Turn 2/).click();
  await expect(listed(page)).toHaveText([/money.*\+1$/]);
  await audit(page, "review-turn");
  await page.keyboard.press("Escape");
  await expect(region(page, "Result")).toBeVisible();

  const { results } = await muster.api<Run>("GET", `runs/${id}`);
  await page.goto(muster.url(`/reviews/${results[0]?.reviewId}?filter=money`));
  await expect(page).toHaveURL(new RegExp(`/runs/${id}/review`));
  await expect(listed(page)).toHaveText([/money/]);
});

test("a plain folder is browsed live, with comments, and nothing in it runs", async ({
  page,
  muster,
  openReview,
}) => {
  const folder = join(muster.home, "report");
  const script = "<script>document.title='taken'</script>";
  muster.write(folder, {
    ".gitignore": "secret.txt\n",
    "secret.txt": "hidden\n",
    "drafts/summary.md": "# Summary\n\nSales rose.\n",
    "page.html": `${script}\n`,
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>\n`,
    "data.bin": "\0\x01\x02",
  });
  writeFileSync(join(folder, "chart.png"), PIXEL);
  symlinkSync(join(muster.home, ".gitconfig"), join(folder, "outside"));
  const { id } = await openReview(folder);
  const entries = page.getByRole("list", { name: "Entries" });
  const file = region(page, "File");
  await expect(entries).toContainText(/link, not followed.*1 ignored/);
  await expect(entries).not.toContainText("secret");
  await audit(page, "directory");

  await button(entries, "drafts").click();
  await button(entries, /^summary/).click();
  await file.getByText("Sales rose.").click();
  await page.keyboard.press("c");
  await write(page, "Comment on line 3", "By how much?");
  muster.write(folder, {
    "drafts/summary.md": "# Summary\n\nIn May:\nSales rose.\n",
    "drafts/costs.md": "None\n",
  });
  await expect(file).toContainText("In May:");
  await expect(button(entries, /^costs/)).toBeVisible();
  await page.reload();
  await expect(file.getByRole("article")).toContainText(/on line 4.*By how much\?/);
  await expect(button(entries, /^summary/)).toHaveAttribute("aria-current", "true");
  await audit(page, "directory-file");

  await page.keyboard.press("/");
  await page.keyboard.type("may");
  await expect(page.getByRole("status", { name: "Matches" })).toHaveText("1 of 1");
  await expect(file.locator("mark")).toHaveText("May");
  await page.keyboard.press("Escape");

  await button(entries, /^chart/).click();
  await expect(file.locator("img")).toHaveJSProperty("naturalWidth", 1);
  await button(entries, /^data/).click();
  await expect(file.getByRole("link", { name: /Download/ })).toBeVisible();
  for (const name of [/^page/, /^logo/]) {
    await button(entries, name).click();
    await expect(file).toContainText(script);
  }
  await page.goBack();
  await expect(file).not.toContainText("svg");
  await expect(page).toHaveTitle("Review: report · Muster");

  const { workspaceId } = await muster.api<{ workspaceId: string }>("GET", "/api/v1/me");
  for (const path of ["page.html", "logo.svg"]) {
    const saved = page.waitForEvent("download");
    const url = muster.url(`/api/v1/workspaces/${workspaceId}/reviews/${id}/read?path=${path}`);
    await page.evaluate((url) => location.assign(url), url);
    await saved;
    await expect(page).toHaveTitle("Review: report · Muster");
  }
});
