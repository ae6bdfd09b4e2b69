import { expect, type Locator, type Page } from "@playwright/test";
import type { Side } from "@/api/schema.gen";
import { diffOf } from "./shop";

export const fileOf = (page: Page, path: string) =>
  diffOf(page).getByRole("region", { name: path, exact: true });

export const lineOf = (file: Locator, side: Side, line: number) =>
  file.locator(`[data-${side}="${line}"]`);

export const cursorOf = (page: Page) => diffOf(page).locator("[data-emphasis=cursor]");

/** Looks again when the element is replaced between being found and being measured. */
export async function boxOf(element: Locator) {
  let box = { x: 0, y: 0, width: 0, height: 0 };
  await expect(async () => {
    const measured = await element.boundingBox();
    if (!measured) throw new Error(`${element} is not drawn`);
    box = measured;
  }).toPass({ timeout: 30_000 });
  return box;
}

export const topOf = async (element: Locator) => (await boxOf(element)).y;

/** Resolves once the view has drawn the new position. */
export const scrollDiff = (page: Page, to: ScrollToOptions) =>
  diffOf(page).evaluate(async (scroller, to) => {
    scroller.scrollTo(to);
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  }, to);

export const elementCount = (page: Page) => page.locator("*").count();
