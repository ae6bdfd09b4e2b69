// Whatever stands between a result and a safe merge is said where the person decides.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { FIX, FIXED_MONEY } from "./support/billing";
import { fileOf } from "./support/diff";
import { button, expect, expectStatus, region, test } from "./support/test";

test("what a resolution left behind, and an outdated check, are said up to the merge", async ({
  page,
  muster,
  openRun,
}) => {
  const logo = { write: { path: "logo.bin", text: "\0ours" } };
  const mend = [{ write: { path: "src/money.js", text: FIXED_MONEY } }];
  const { id, repo } = await openRun({ turns: [[logo, ...FIX], [{ say: "Resolved." }], mend] });
  await expectStatus(page, "Done");
  muster.commit(repo, { "src/money.js": "// Theirs.\n", "logo.bin": "\0theirs" });
  await muster.api("POST", `runs/${id}/resolve-conflicts`, {});
  const result = region(page, "Result");
  await expect(result).toContainText("Conflict markers remain in: src/money.js");
  await audit(page, "markers");

  const dialog = page.getByRole("dialog", { name: "Merge the result" });
  await button(page, "Merge").click();
  await expect(dialog).toContainText("still holds conflict markers");
  await button(dialog, "Have the agent resolve it").click();
  await expect(result).toContainText("2 tests pass in node --test");
  await expect(result).toContainText("whole files: logo.bin");
  await expect(result).not.toContainText("Conflict markers");

  const { results } = await muster.api<Run>("GET", `runs/${id}`);
  muster.commit(String(results[0]?.worktree), { "NOTES.md": "By hand.\n" });
  await page.getByRole("link", { name: "Review changes" }).click();
  await expect(result).toContainText("Check outdated");
  await expect(result).toContainText("on an earlier commit");

  muster.write(repo, { ".git/hooks/post-merge": "#!/bin/sh\nexit 1\n" });
  chmodSync(join(repo, ".git/hooks/post-merge"), 0o755);
  await button(page, "Merge").click();
  await expect(dialog).toContainText(/changed since it was checked.*whole files: logo\.bin/);
  await audit(page, "merge-doubts");
  await button(dialog, "Merge into main").click();
  await expect(page.getByRole("dialog", { name: "Merged into main" })).toContainText(
    "post-merge hook",
  );
  await audit(page, "merge-warnings");

  await expect(region(page, "Evidence")).toHaveText("Check outdated");
  await button(result, "Check again").click();
  await expect(region(page, "Evidence")).toContainText("Check passed · 2 pass");
  await expect(result).not.toContainText("on an earlier commit");
});

test("a failed setup shows its output, and a check that cannot run is no failure", async ({
  page,
  muster,
  openRun,
}) => {
  const installed = muster.gate("installed");
  const long = { write: { path: "long.txt", text: "\n".repeat(200_001) } };
  const { id } = await openRun(
    { turns: [[long]] },
    { setup: `cat ${installed.wait.waitFor}`, check: "pytest -q" },
  );
  await expect(region(page, /^Transcript of setup/)).toContainText("No such file");
  await audit(page, "setup-failed");
  installed.open();
  await button(region(page, "Ended early"), "Try again").click();

  await expect(region(page, "Result")).toContainText(
    /Check could not run.*pytest -q cannot run here.*not found/,
  );
  await muster.api("POST", `runs/${id}/messages`, { text: "Once more." });
  await expect(button(page, /^Check pytest/)).toHaveText([/Could not run/, /Could not run/]);
  await page.getByRole("link", { name: "Review changes" }).click();
  await expect(fileOf(page, "long.txt")).toContainText("+200,001");
  await audit(page, "cannot-run");
  await button(page, "Merge").click();
  await expect(page.getByRole("dialog")).toContainText("its check could not run");
});
