// A repository in the middle of a change: a branch with two commits, and edits on top of them.

import type { Page } from "@playwright/test";
import type { Computer } from "./computer";

export const numbered = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `const ${name}${at + 1} = ${at + 1};\n`).join("");

export const PRICES = numbered("price", 300);
export const CART = "export const items = [];\nexport const total = 0;\n";
export const TAXED_CART = `${CART}export const tax = 20;\n`;

export function makeShop(muster: Computer) {
  const repo = muster.makeRepository("shop", {
    "README.md": "# Shop\n",
    "src/cart.js": CART,
    "src/stock.js": "export const stock = 1;\n",
  });
  muster.git(repo, "tag", "v1");
  muster.git(repo, "switch", "-qc", "feature");
  muster.commit(repo, { "src/cart.js": TAXED_CART });
  muster.commit(repo, { "src/data/eu/prices.js": PRICES });
  muster.write(repo, { "src/stock.js": "export const stock = 2;\n" });
  muster.git(repo, "add", "src/stock.js");
  muster.write(repo, { "README.md": "# Shop\n\nNow with tax.\n" });
  return repo;
}

export const diffOf = (page: Page) => page.getByRole("region", { name: "Diff", exact: true });

export const listOf = (page: Page) => page.getByRole("list", { name: "Changed files" });

/** The files in the list, without its folders. */
export const listed = (page: Page) => listOf(page).locator("button[aria-current]");

export const listedFile = (page: Page, name: string) => listed(page).filter({ hasText: name });

export async function setView(page: Page, option: string) {
  await page.getByRole("button", { name: "View options" }).click();
  await page.getByRole("menu").getByText(option, { exact: true }).click();
  await page.getByRole("menu").waitFor({ state: "hidden" });
}
