import { readFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "./support/audit";
import { BILLING, FIX, FIXED_MONEY } from "./support/billing";
import { fileOf } from "./support/diff";
import { listedFile } from "./support/shop";
import { button, choose, expect, expectStatus, region, test } from "./support/test";

test("a task goes from the composer to a merge", async ({
  page,
  muster,
  visit,
  expectedErrors,
}) => {
  const repo = await muster.addRepository("billing", BILLING);
  await muster.addAgent({ turns: [FIX], models: ["default", "large"], efforts: ["low", "high"] });
  await visit("/");
  await page.getByRole("textbox", { name: "Task" }).fill("Fix rounding in invoices");
  await expect(
    page.getByText(
      "scripted works on a new branch from main, then node --test decides, in a sandbox.",
    ),
  ).toBeVisible();
  await expect(page.getByText(/^scripted runs in a \w+ sandbox/)).toBeVisible();
  await audit(page, "composer");

  await button(page, "Options").click();
  await choose(page, "Trust", /^Full/);
  await expect(page.getByText("Configured in .muster/config.json.")).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveText(/^default$/i);
  await choose(page, "Model", "large");
  await choose(page, "Effort", "high");
  await page.getByLabel("Branch name").fill("fix/rounding");
  await page.getByRole("combobox", { name: "Context files" }).fill("money");
  await page.getByRole("option", { name: "src/money.js" }).click();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "report.txt", mimeType: "text/plain", buffer: Buffer.from("11.97") });
  await expect(button(page, "Remove report.txt")).toBeVisible();
  await audit(page, "options");
  await page.getByRole("combobox", { name: "Trust" }).click();
  await expect(page.getByRole("option", { name: /^Full/ })).toHaveAttribute(
    "aria-selected",
    "true",
  );
  await audit(page, "trust");
  await page.keyboard.press("Escape");
  await page.getByRole("textbox", { name: "Task" }).press("ControlOrMeta+Enter");

  await expectStatus(page, "Done");
  await expect(page).toHaveTitle("Fix rounding in invoices · Muster");
  const [prompt] = muster.prompts();
  expect(prompt).toMatchObject({ model: "large", effort: "high" });
  expect(prompt?.text).toContain("src/money.js");
  expect(prompt?.text).toContain("report.txt");
  await expect(region(page, "Result")).toContainText("fix/rounding");
  await audit(page, "run-done");
  await button(region(page, "Result"), /^2 tests pass in node --test/).click();
  await expect(region(page, /^Output behind/)).toContainText("rounds VAT once");

  await page.getByRole("link", { name: "Review changes" }).click();
  await expect(fileOf(page, "src/invoice.js")).toContainText("const net = subtotal(lines);");
  await audit(page, "changes");
  await page.keyboard.press("]");
  await expect(page).toHaveURL(/file=src%2Fmoney/);
  await page.getByRole("link", { name: "Open on a full page" }).click();
  await page.reload();
  await expect(listedFile(page, "money.js")).toHaveAttribute("aria-current", "true");
  await expect(fileOf(page, "src/money.js")).toContainText("Math.round");
  await audit(page, "review");

  await button(page, "Merge").click();
  await page.getByRole("radio", { name: "Squash" }).click();
  await page.getByLabel("Commit message").fill("Round VAT once");
  await page.getByRole("checkbox", { name: "Archive the run afterwards" }).check();
  await audit(page, "merge");
  // The open review may be reading the worktree just as it is removed.
  expectedErrors.push(/422.*\/snapshot/);
  await button(page, "Squash into main").click();
  await expect(page.getByText("Merged into main.")).toBeVisible();
  await expect(page.getByRole("radiogroup", { name: "Scope" })).toBeHidden();
  await expect(button(page, "Live")).toBeVisible();
  expect(muster.git(repo, "log", "-1", "--format=%s by %an")).toBe("Round VAT once by Test");
  expect(readFileSync(join(repo, "src/money.js"), "utf8")).toBe(FIXED_MONEY);

  await page.getByRole("link", { name: "Back to the run" }).click();
  await expect(region(page, "Result")).toContainText("Squashed into main");
  const listed = page.getByRole("navigation").getByRole("link", { name: /Fix rounding/ });
  await expect(listed).toBeHidden();
  await button(page, "Archived runs").click();
  await expect(listed).toContainText("Merged");
  await audit(page, "merged");
});

test("a merge names overlaps and conflicts, and the agent resolves them", async ({
  page,
  muster,
  openRun,
}) => {
  const theirs = BILLING["src/money.js"].replace("Math.floor", "Math.ceil");
  const resolve = [
    { write: { path: "src/money.js", text: `${FIXED_MONEY}// Resolved.\n` } },
    { say: "Kept the nearest cent." },
  ];
  const { repo } = await openRun({ turns: [FIX, resolve] });
  await expectStatus(page, "Done");

  muster.write(repo, { "src/money.js": theirs });
  await page.keyboard.press("m");
  const dialog = page.getByRole("dialog", { name: "Merge the result" });
  await expect(dialog).toContainText(/uncommitted edits are in the way.*src\/money\.js/);
  await expect(button(dialog, "Merge into main")).toBeDisabled();

  muster.commit(repo, { "src/money.js": theirs });
  await button(dialog, "Check again").click();
  await expect(dialog).toContainText(/Conflicts with main in 1 file.*src\/money\.js/);
  await audit(page, "conflict");
  await button(dialog, "Have the agent resolve it").click();
  await expect(page.getByRole("article").getByText("Kept the nearest cent.")).toBeVisible();
  await expectStatus(page, "Done");

  await button(page, "Merge").click();
  await button(dialog, "Merge into main").click();
  await expect(region(page, "Result")).toContainText("Merged into main");
  expect(readFileSync(join(repo, "src/money.js"), "utf8")).toContain("// Resolved.");
});

test("a failed check is a finished run, and a reply that fixes it shows in the open diff", async ({
  page,
  openRun,
}) => {
  const broken = [
    { write: { path: "src/money.js", text: "export const percentOf = () => 0;\n" } },
    { say: "Simplified." },
  ];
  await openRun({ turns: [broken, FIX] });
  await expectStatus(page, "Done");
  await expect(region(page, "Result")).toContainText("Check failed");
  await button(region(page, "Result"), /^1 test fails in node --test/).click();
  await expect(region(page, /^Output behind/)).toContainText("2400");
  await expect(button(page, /^Check node/)).toContainText("Did not pass");
  await audit(page, "check-failed");

  await page.keyboard.press("d");
  await expect(fileOf(page, "src/money.js")).toContainText("() => 0");
  await page.getByRole("textbox", { name: "Reply" }).fill("That dropped the VAT.");
  await button(page, "Send").click();
  await expect(region(page, "Result")).toContainText("2 tests pass in node --test");
  await expect(fileOf(page, "src/money.js")).toContainText("Math.round");
  await expect(region(page, "Changes")).toContainText("3 files");
});
