// The README's pictures, taken of real runs with a scripted agent.

import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import type { Run } from "@/api/schema.gen";
import { BILLING, FIX } from "./support/billing";
import { fileOf } from "./support/diff";
import { expect, expectStatus, region, test } from "./support/test";

const IMAGES = resolve(import.meta.dirname, "../../docs/images");
const TASK =
  "Fix rounding in invoices\n\nTotals are a cent or two low when an invoice has several lines.";

async function shoot(page: Page, name: string) {
  // Until the code has its colours.
  await expect(page.locator("[data-code] span", { hasText: "return" }).first()).toBeVisible();
  await page.evaluate(() => document.fonts.ready);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${IMAGES}/${name}-${colorScheme}.png` });
  }
}

test("a run and its review in both themes", async ({ page, muster, visit }) => {
  const billing = await muster.addRepository("billing", BILLING);
  const website = await muster.addRepository("website", BILLING);
  const note = (path: string) => [{ write: { path, text: "\n" } }];
  await muster.addAgent({
    turns: [
      { when: "Fix rounding", actions: FIX },
      { when: "Export", actions: [{ hang: true }] },
      { when: "Upgrade", actions: [{ ask: { title: "npm install", kind: "execute" } }] },
      note("NOTES.md"),
    ],
  });
  async function reach(status: Run["status"], task: string, repo: string, profile?: string) {
    const { id } = await muster.startRun({ task, repo, profile, ask: "always" });
    await expect.poll(() => muster.api("GET", `runs/${id}`)).toMatchObject({ status });
    return id;
  }

  await muster.api(
    "POST",
    `runs/${await reach("done", "Add VAT numbers to receipts", billing)}/merge`,
    {},
  );
  await reach("done", "Speed up the pricing page", website);
  await reach("waiting", "Upgrade the image pipeline", website);
  const id = await reach("done", TASK, billing, "thorough");
  await reach("running", "Export invoices as CSV", billing);

  await page.setViewportSize({ width: 1440, height: 880 });
  await visit(`/runs/${id}?panel=changes`);
  await expectStatus(page, "Done");
  await expect(region(page, "Evidence")).toContainText("Verified");
  await expect(fileOf(page, "src/invoice.js")).toContainText("percentOf");
  await shoot(page, "run");

  const { results } = await muster.api<Run>("GET", `runs/${id}`);
  const review = `reviews/${results[0]?.reviewId}`;
  await muster.api("POST", `${review}/viewed`, { paths: ["test/invoice.test.js"], viewed: true });
  await muster.api("POST", `${review}/comments`, {
    path: "src/money.js",
    line: 7,
    text: "`Math.round` takes −0.5 to 0. Credit notes should round the same way as invoices.",
  });
  await page.setViewportSize({ width: 1680, height: 900 });
  await visit(`/runs/${id}/review`);
  await expect(page.getByRole("article")).toContainText("Credit notes");
  await shoot(page, "review");
});
