// What a result's evidence says, and what a person does about it.

import type { Run } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { BILLING } from "./support/billing";
import { cursorOf, fileOf, lineOf } from "./support/diff";
import { FIX_SUM, latch, SUMS } from "./support/sums";
import { button, expect, expectStatus, region, test } from "./support/test";

test("a verified result says why, and the review marks the lines that a test needs", async ({
  page,
  muster,
  visit,
}) => {
  const [anyRun, secondHunk] = [latch(muster, "any"), latch(muster, "second")];
  const waits = `${anyRun.command}\n[ "$(echo $(sum 2 3) $(greet))" != "5 hello there" ] || ${secondHunk.command}\n`;
  const repo = await muster.addRepository("sums", { ...SUMS, "tests/waits": waits });
  await muster.addAgent({ turns: [FIX_SUM] });
  const { id } = await muster.startRun({ task: "Add, do not subtract", repo });
  await visit(`/runs/${id}`);
  await expectStatus(page, "Done");
  const card = region(page, "Result");
  await expect(card).toContainText(/Verified.*3 tests pass in sh test.sh.*2 original tests still/);
  await button(card, "adds fails without this change.").click();
  await expect(region(page, /^Output behind/)).toContainText("not ok 1 - adds");
  await button(card, /^Everything that ran/).click();
  await expect(region(page, "Output of the checks")).toContainText(/ok 1 - adds.*not ok 1/s);
  await audit(page, "evidence-verified");

  // From the cache, it would not wait at the latch.
  anyRun.close();
  await button(card, "Rerun").click();
  await expect(button(page, /^Check sh/)).toHaveText([/Passed/, /Running/]);
  await expect(card).toContainText(/Verified.*3 tests pass.*Checking again/s);
  anyRun.open();
  await expectStatus(page, "Done");

  await visit(`/runs/${id}/review`);
  const bar = region(page, "Evidence");
  const code = fileOf(page, "sum.sh");
  await expect(button(bar, "Verified · 3 pass · 1 test proves it")).toBeVisible();
  secondHunk.close();
  await button(bar, "Which lines does a test need?").click();
  await expect(bar).toContainText("Undoing hunk 2 of 3");
  await expect(bar.getByRole("listitem")).toHaveText(["1 needed by a test", "2 not tried"]);
  await expect(button(lineOf(code, "new", 7), "Not tried")).toBeVisible();
  await button(lineOf(code, "new", 2), "A test needs this: adds").hover();
  await expect(page.getByText("A test needs thisadds")).toBeVisible();
  secondHunk.open();
  await expect(bar.getByRole("listitem")).toHaveText(["1 needed by a test", "2 needed by none"]);
  await expect(button(lineOf(code, "old", 12), "Every test passes without this")).toBeVisible();
  await page.mouse.move(0, 0);
  await page.keyboard.press("Tab");
  await button(lineOf(code, "new", 7), /^Every test/).focus();
  await expect(page.getByText("Every test passes without this")).toBeVisible();
  await bar.getByRole("button").first().focus();
  await audit(page, "evidence-hunks");

  // One more line above them would put every mark beside the wrong one.
  const { results } = await muster.api<Run>("GET", `runs/${id}`);
  muster.write(String(results[0]?.worktree), { "sum.sh": `# By hand.\n${SUMS["sum.sh"]}` });
  await page.getByRole("radio", { name: "All" }).click();
  await expect(code).toContainText("By hand");
  await expect(bar).toContainText("does not end at what was checked");
  await expect(button(code, /test/)).toHaveCount(0);
});

test("a skipped test is flagged on its line and before the merge, until it is accepted", async ({
  page,
  openRun,
}) => {
  const path = "test/invoice.test.js";
  const skipped = `${BILLING[path].replace('test("', 'test.skip("')}\ntest("loads", () => {});\n`;
  const cheat = [
    { write: { path: "src/money.js", text: "export const percentOf = () => 0;\n" } },
    { write: { path, text: skipped } },
  ];
  await openRun({ turns: [cheat] });
  await expectStatus(page, "Done");
  const card = region(page, "Result");
  await expect(page.getByRole("link", { name: /Flagged/ })).toBeVisible();
  await button(card, /^With the original tests on the new code, .*adds VAT.* fails/).click();
  await expect(region(page, /^Output behind/)).toContainText("2400");
  await expect(card.getByRole("link", { name: path, exact: true })).toBeVisible();
  await audit(page, "evidence-flagged");

  await button(page, "Merge").click();
  const merging = page.getByRole("dialog", { name: "Merge the result" });
  await expect(merging).toContainText(/but it is flagged.*adds VAT to the subtotal/);
  await audit(page, "evidence-merge");
  await button(merging, "Cancel").click();

  await card.getByRole("link", { name: `${path}:5` }).click();
  await expect(lineOf(fileOf(page, path), "new", 5)).toBeInViewport();
  const inset = (name: string) => page.getByRole("group", { name, exact: true });
  await expect(inset(`At line 5 of ${path}`)).toContainText("Notice:");
  await expect(inset(`At ${path}`)).toContainText(/Serious: With the original tests/);
  await audit(page, "evidence-findings");

  await card.getByRole("textbox").fill("VAT is gone");
  await page.reload();
  await button(region(page, "Evidence"), /^Flagged · 1 serious finding · 1 passes/).click();
  const dialog = page.getByRole("dialog", { name: "Evidence" });
  await expect(dialog.getByRole("textbox")).toHaveValue("VAT is gone");
  await expect(dialog.getByRole("textbox")).not.toBeFocused();
  await audit(page, "evidence-dialog");
  await button(dialog, "Accept").click();
  await expect(dialog).toContainText(/Check passed.*\w accepted these findings: VAT is gone/);
  await button(dialog, `${path}:5`).click();
  await expect(cursorOf(page)).toContainText("test.skip");
  await expect(inset(`At ${path}`)).toContainText("Accepted:");
  await button(page, "Merge").click();
  await expect(merging).toContainText(/It merges cleanly\..*accepted what was flagged/);
});

test("old failures are marked as known, and unmarked in the settings", async ({
  page,
  muster,
  visit,
}) => {
  const old = { "tests/broken": "false\n", "tests/rotten": "false\n" };
  const repo = await muster.addRepository("sums", { ...SUMS, ...old });
  await muster.addAgent({ turns: [FIX_SUM] });
  const { id } = await muster.startRun({ task: "Add, do not subtract", repo });
  await visit(`/runs/${id}`);
  const card = region(page, "Result");
  await button(card, "2 tests fail on the base too.").click();
  await expect(card).toContainText("Check failed");
  await audit(page, "evidence-old");
  await button(card, "Mark as known: broken").click();
  await expect(card).toContainText(/Check failed.*broken is a known failure/);
  await expectStatus(page, "Done");
  await button(card, "Mark as known").click();
  await expect(card).toContainText(/Verified.*2 tests are known failures/);

  await page.keyboard.press(",");
  await button(page, "Known failures in sums").click();
  const known = page.getByRole("dialog").getByRole("listitem");
  await expect(known).toHaveText(["broken", "rotten"]);
  await audit(page, "evidence-known");
  await button(page, "Remove broken").click();
  await expect(known).toHaveText(["rotten"]);
  await page.goBack();
  await expectStatus(page, "Done");
  await button(card, "Rerun").click();
  await expect(card).toContainText(/Check failed.*broken fails on the base too/);
});
