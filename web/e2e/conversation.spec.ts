import { renameSync } from "node:fs";
import type { Channel, PostPage } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { BILLING, FIX } from "./support/billing";
import { topOf } from "./support/diff";
import {
  addChannel,
  composerOf,
  hold,
  messageOf,
  messagesOf,
  pick,
  post,
  say,
} from "./support/talk";
import { test } from "./support/team";
import { button, dialog, expect, runCommand } from "./support/test";

test("two people talk live in a private channel, a thread and a DM", async ({
  page,
  team,
  visit,
  expectedErrors,
}) => {
  await visit("/search");
  await expect(page.getByRole("heading", { name: "Search messages" })).toBeVisible();
  await expect(page.getByRole("heading", { name: "Channels" })).toBeHidden();
  const ada = await team.invite("ada", "contributor");
  await ada.visit("/search");

  await button(page, "New channel").click();
  await page.getByRole("textbox", { name: "Name" }).fill("launch plan");
  await page.getByRole("checkbox", { name: "Private" }).check();
  await pick(page, "People and agents", "ada");
  await audit(page, "channel-new");
  await button(page, "Create the channel").click();
  await expect(page).toHaveTitle(/#launch-plan/);

  await composerOf(page).pressSequentially("Ship on **Friday**, @a");
  await expect(page.getByRole("option")).toHaveText(["ada"]);
  await audit(page, "channel-mention");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Not <b>bold</b> or `@ada`");
  await page.keyboard.press("Enter");

  const link = ada.page.getByRole("link", { name: /launch-plan/ });
  await expect(link).toHaveAccessibleName("launch-plan 1 unread");
  await link.click();
  const first = messageOf(ada.page, "Ship on Friday");
  await expect(first).toContainText("Not <b>bold</b>");
  await expect(first.locator("mark")).toHaveText(["@ada"]);
  await expect(messagesOf(ada.page).getByText("New", { exact: true })).toBeVisible();
  await expect(link).toHaveAccessibleName("launch-plan");

  await button(first, "Reply in a thread").click();
  await expect(ada.page).toHaveTitle(/Thread in #launch-plan/);
  await say(ada.page, "Friday works.");
  await page.getByRole("link", { name: "1 reply 1 new" }).click();
  await expect(messagesOf(page).getByRole("article")).toHaveText([/Ship on/, /Friday works/]);

  // The hub stores this message, and its answer is lost.
  expectedErrors.push(/ERR_FAILED.*messages/);
  await page.route(/\/messages$/, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await composerOf(page).fill("Agreed.");
  await composerOf(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Muster did not answer.");
  await page.unrouteAll();
  await page.reload();
  await expect(composerOf(page)).toHaveValue("Agreed.");
  await composerOf(page).press("Enter");
  await expect(composerOf(page)).toHaveValue("");
  await say(page, "Once only.");
  await expect(messagesOf(ada.page).getByRole("article")).toHaveText([
    /Ship on/,
    /Friday works/,
    /Agreed/,
    /Once only/,
  ]);
  await audit(ada.page, "thread");

  await button(page, "New direct message").click();
  await pick(page, "To", "ada");
  await expect(page).toHaveTitle(/@ada/);
  await say(page, "A word in private");
  await ada.page.getByRole("list", { name: "Direct messages" }).getByRole("link").click();
  await expect(messageOf(ada.page, "A word in private")).toBeVisible();

  expectedErrors.push(/404/);
  await link.click();
  await expect(ada.page.getByRole("link", { name: "3 replies" })).toBeVisible();
  await page.getByRole("link", { name: /launch-plan/ }).click();
  await button(page, "Who is here: 2").click();
  await audit(page, "channel-people");
  await button(page, "Remove ada").click();
  await expect(ada.page.getByText("There is no such conversation")).toBeVisible();
  await expect(link).toBeHidden();
  await pick(page, "Add", "ada");
  await expect(first).toBeVisible();
  await button(ada.page, "Who is here: 2").click();
  await button(ada.page, "Leave").click();
  await button(dialog(ada.page, "Leave #launch-plan?"), "Leave").click();
  await expect(link).toBeHidden();
});

test("a long history is found, paged in place, and read only as far as it was seen", async ({
  page,
  muster,
  team,
  visit,
}) => {
  const project = await team.addProject("shop");
  const viewer = await team.invite("ada", "viewer", project.id);
  const channel = { id: project.boardChannelId };
  for (let number = 1; number <= 260; number++)
    await post(muster.api, channel, number === 120 ? "The walrus is loose" : `Note ${number}.`);
  const note = (number: number, on = page) => messageOf(on, `Note ${number}.`);

  await viewer.api("PUT", `channels/${channel.id}/read`, { seq: 200 });
  await viewer.visit(`/channels/${channel.id}`);
  await expect(note(201, viewer.page)).toBeInViewport();
  await expect(viewer.page.getByText("Writing in it takes the reviewer role")).toBeVisible();
  await expect(composerOf(viewer.page)).toBeHidden();
  const readSeq = async () => (await viewer.api<Channel>("GET", `channels/${channel.id}`)).readSeq;
  await expect.poll(readSeq).toBeGreaterThan(205);
  const top = await topOf(note(201, viewer.page));
  await post(muster.api, channel, "Note 261.");
  await expect(note(261, viewer.page)).toBeAttached();
  expect(await topOf(note(201, viewer.page))).toBe(top);
  expect(await readSeq()).toBeLessThan(250);
  await audit(viewer.page, "channel-viewer");
  await button(viewer.page, /^\d+ new messages$/).click();
  await expect.poll(readSeq).toBe(261);

  await visit("/inbox");
  await runCommand(page, "Search messages");
  await page.getByRole("searchbox", { name: "Words to find" }).fill("walr");
  await expect(page).toHaveURL(/q=walr/);
  await expect(page.getByRole("main").locator("mark")).toHaveText(["walr"]);
  await audit(page, "search");
  await page.getByRole("link", { name: /#shop.*walrus/ }).click();
  await expect(messageOf(page, "walrus")).toBeInViewport();

  const release = await hold(page, /messages\?after=0/);
  await messagesOf(page).evaluate((area) => area.scrollTo(0, 0));
  const before = await topOf(note(51));
  release();
  await expect(note(50)).toBeAttached();
  expect(await topOf(note(51))).toBeCloseTo(before, 0);
  await expect(messagesOf(page).getByRole("article")).toHaveCount(200);
  await button(page, "Jump to the latest").click();
  await expect(note(261)).toBeInViewport();

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: /^Find/ }).fill("walrus");
  await page.getByRole("option", { name: /The walrus is loose/ }).click();
  await expect(messageOf(page, "walrus")).toBeInViewport();
});

test("a mention is answered in a thread, and a teammate's waits for the owner", async ({
  page,
  muster,
  team,
  visit,
}) => {
  const laptop = await team.addMachine("laptop");
  const repo = await laptop.addRepository("billing", BILLING);
  const gate = laptop.gate("go");
  const turns = [
    { when: "off by a cent", actions: [gate.wait, ...FIX] },
    { when: "Thanks", actions: [{ say: "Glad to help." }] },
    { when: "forever", actions: [{ hang: true }] },
    [{ say: "Nothing to add." }],
  ];
  const agent = await laptop.addAgent({ turns });
  await muster.api("PUT", `agents/${agent.id}/work`, { repo, trust: "full" });
  const ada = await team.invite("ada", "contributor");
  const channel = await addChannel(muster.api, { name: "billing-talk" });
  await visit(`/channels/${channel.id}`);
  await ada.visit(`/channels/${channel.id}`);

  await say(ada.page, "@scripted delete everything");
  await expect(messageOf(ada.page, "delete everything")).toContainText(/waits for \S+ to allow/);
  await expect(button(ada.page, "Allow")).toBeHidden();
  await button(page, "Decline").click();
  await expect(messageOf(ada.page, "delete everything")).toContainText("declined this");

  await say(ada.page, "@scripted totals are off by a cent");
  await expect(messageOf(page, "off by a cent")).toContainText("scripted waits for you");
  await audit(page, "summons-waiting");
  await button(page, "Allow").click();
  const asked = messageOf(ada.page, "off by a cent");
  await expect(asked).toContainText("scripted is working.");
  gate.open();
  await expect(asked).toContainText(/has finished.*Verified.*3 files changed/, { timeout: 90_000 });
  await audit(ada.page, "summons-done");
  expect(laptop.prompts().map(({ text }) => text)).toEqual([expect.stringContaining("by a cent")]);

  await asked.getByRole("link", { name: /1 reply/ }).click();
  await expect(messageOf(ada.page, "VAT was rounded down")).toContainText("Verified");
  await expect(composerOf(ada.page)).toHaveValue("@scripted ");
  await audit(ada.page, "thread-agent");

  await laptop.stop();
  await messageOf(page, "off by a cent")
    .getByRole("link", { name: /1 reply/ })
    .click();
  await button(page, "Mention scripted").click();
  await page.keyboard.type("Thanks");
  await page.keyboard.press("Enter");
  await expect(messageOf(page, "Thanks")).toContainText("laptop, is back online");
  await laptop.start();
  await expect(messageOf(ada.page, "Glad to help.")).toContainText("has finished");

  await expect(composerOf(page)).toHaveValue("@scripted ");
  await page.keyboard.type("Think forever");
  await page.keyboard.press("Enter");
  await expect.poll(() => laptop.prompts().length).toBe(3);
  await button(ada.page, "Stop").click();
  await expect(messagesOf(page)).toContainText("scripted has stopped.");
  const { messages } = await muster.api<PostPage>("GET", `channels/${channel.id}/messages`);
  expect(messages).toHaveLength(2);
});

test("a call that the machine refuses says why, and its owner can retry it", async ({
  page,
  muster,
  team,
  visit,
}) => {
  const laptop = await team.addMachine("laptop");
  const repo = await laptop.addRepository("billing", BILLING);
  const agent = await laptop.addAgent({ turns: [[{ say: "Here now." }]] });
  await muster.api("PUT", `agents/${agent.id}/work`, { repo, trust: "full" });
  const dm = await muster.api<Channel>("POST", "dms", { agentId: agent.id });
  await visit(`/channels/${dm.id}`);

  renameSync(repo, `${repo}-moved`);
  await say(page, "Are you there?");
  const asked = messageOf(page, "Are you there?");
  await expect(asked).toContainText(/could not start\..*does not exist.*relink it/);
  // Everybody in a conversation reads the reason, so it holds no path.
  await expect(asked).not.toContainText(laptop.folder);
  await audit(page, "summons-failed");
  renameSync(`${repo}-moved`, repo);
  await button(page, "Retry").click();
  await expect(messageOf(page, "Here now.")).toBeVisible();
});
