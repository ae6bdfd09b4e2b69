// Conversations and tasks, as people find them on the page.

import { expect, type Page } from "@playwright/test";
import type { Channel, NewChannel, Post } from "@/api/schema.gen";
import type { Api } from "./muster";

export const messagesOf = (page: Page) => page.getByRole("log", { name: "Messages" });

export const messageOf = (page: Page, text: string | RegExp) =>
  messagesOf(page).getByRole("article").filter({ hasText: text });

export const composerOf = (page: Page) =>
  page.getByRole("textbox", { name: "Message", exact: true });

export async function say(page: Page, text: string) {
  await composerOf(page).fill(text);
  await composerOf(page).press("Enter");
  await expect(messageOf(page, text)).toBeVisible();
}

/** Chooses from a field that finds one of many. */
export async function pick(page: Page, field: string, name: string) {
  await page.getByRole("combobox", { name: field, exact: true }).fill(name);
  await page.getByRole("option", { name }).first().click();
}

export const addChannel = (api: Api, channel: NewChannel) =>
  api<Channel>("POST", "channels", channel);

export const post = (api: Api, { id }: Pick<Channel, "id">, text: string) =>
  api<Post>("POST", `channels/${id}/messages`, { text });

/** Keeps the page's requests from the hub until the answer is called. */
export async function hold(page: Page, url: RegExp) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.continue()));
  return release;
}
