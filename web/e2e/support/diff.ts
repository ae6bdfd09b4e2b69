import type { Locator, Page } from "@playwright/test";
import type { Side } from "@/api/schema.gen";
import { diffOf } from "./shop";

export const fileOf = (page: Page, path: string) =>
  diffOf(page).getByRole("region", { name: path, exact: true });

export const lineOf = (file: Locator, side: Side, line: number) =>
  file.locator(`[data-${side}="${line}"]`);

export const cursorOf = (page: Page) => diffOf(page).locator("[data-emphasis=cursor]");

export async function boxOf(element: Locator) {
  const box = await element.boundingBox();
  if (!box) throw new Error(`${element} is not drawn`);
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
