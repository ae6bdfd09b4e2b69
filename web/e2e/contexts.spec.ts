import { join } from "node:path";
import type { Channel, CommentList, ReviewContext, Task } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { boxOf } from "./support/diff";
import { diffOf, listed, makeShop, TAXED_CART } from "./support/shop";
import { addChannel, composerOf, hold, messageOf, post } from "./support/talk";
import { test } from "./support/team";
import { button, choose, dialog, expect, region } from "./support/test";

const PULL_REQUEST = "https://example.com/shop/pull/7";

test("a thread's header row opens an overlay in which a second person sees a live edit", async ({
  muster,
  team,
  expectedErrors,
}) => {
  const laptop = await team.addMachine("laptop");
  const [bot, writer] = [await team.addAgent(laptop, "bot"), await team.addAgent(laptop, "writer")];
  const repo = makeShop(laptop);
  laptop.write(repo, { ".env": "KEY=made-up\n" });
  laptop.git(
    repo,
    "branch",
    "private",
    laptop.git(repo, "commit-tree", "-m", "Apart", "HEAD^{tree}"),
  );
  const { page, visit } = await team.invite("ada", "contributor");
  const channel = await addChannel(muster.api, { name: "shop", agentIds: [bot.id, writer.id] });
  const root = await post(muster.api, channel, "Who adds the tax?");
  const thread = await muster.api<Channel>("POST", `messages/${root.id}/thread`);
  await post(muster.api, thread, "@bot and @writer do.");
  const slot = `threads/${thread.id}/review-context`;
  const point = (agent: typeof bot, target: object) =>
    agent.api<ReviewContext>("PUT", slot, target);
  const overlay = region(page, "Review");

  await visit(`/channels/${thread.id}`);
  await expect(messageOf(page, "Who adds the tax?")).toBeVisible();
  const row = page.getByRole("button", { name: /from .* Review$/ });
  await expect(row).toBeHidden();
  const tax = { kind: "git_repo", rootPath: repo, displayName: "Tax", prUrl: PULL_REQUEST };
  const { id } = await point(bot, tax);
  await expect(row).toHaveAccessibleName("Tax from bot Review");
  await expect(overlay).toBeHidden();
  await expect(composerOf(page)).toHaveValue("");
  await audit(page, "thread-row");

  await row.click();
  await expect(page).toHaveURL(new RegExp(`review=${id}`));
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();
  const [sidebar, cover] = [await boxOf(page.getByRole("navigation")), await boxOf(overlay)];
  expect(cover.x - (sidebar.x + sidebar.width)).toBeLessThan(2);
  expect(cover.x + cover.width).toBeGreaterThan((page.viewportSize()?.width ?? 0) - 10);
  await expect(overlay.getByRole("link", { name: "Pull request" })).toHaveAttribute(
    "href",
    PULL_REQUEST,
  );
  await expect(overlay).toContainText("1 secret file left out");
  await expect(listed(page)).toHaveCount(4);
  await expect(overlay).not.toContainText(laptop.folder);
  laptop.write(repo, { "src/cart.js": TAXED_CART.replace("20", "21") });
  await expect(diffOf(page).getByText("tax = 21")).toBeVisible();

  await button(page, "main from feature").click();
  await page.getByRole("combobox", { name: "Base" }).click();
  await expect(page.getByRole("option", { name: "main" })).toBeVisible();
  await expect(page.getByRole("option", { name: "private" })).toBeHidden();
  await page.keyboard.press("Escape");
  await button(dialog(page, "Compare"), "Cancel").click();

  await diffOf(page).getByText("tax = 21").click();
  await page.keyboard.press("c");
  await page.getByRole("textbox", { name: "Comment on line 3" }).fill("Why 21?");
  await page.keyboard.press("ControlOrMeta+Enter");
  await button(page, "Send to agent").click();
  await button(dialog(page, "Send 1 comment to bot"), "Send").click();
  await expect(diffOf(page).getByRole("article")).toContainText("sent to the agent");
  const { comments } = await muster.api<CommentList>("GET", `reviews/${id}/comments`);
  const answer = { comment_id: comments[0]?.id, text: "The rate went up." };
  await bot.api("POST", "tool-calls", {
    call: { tool: "answer_review_comment", arguments: answer },
  });
  await expect(diffOf(page).getByRole("article")).toContainText(/botagent.*The rate went up/);
  await expect(button(page, "Send to agent")).toBeHidden();
  await audit(page, "thread-overlay");

  await page.keyboard.press("Escape");
  await expect(row).toBeFocused();
  await expect(messageOf(page, "Why 21?")).toBeVisible();
  await page.goBack();
  await expect(overlay).toBeVisible();
  await page.goForward();

  const report = join(laptop.code, "report");
  laptop.write(report, { "summary.txt": "Tax rose by one point.\n" });
  await point(writer, { kind: "directory", rootPath: report, displayName: "Report" });
  await expect(row).toHaveAccessibleName("2 reviews from writer, bot Review");
  await row.press("Enter");
  await button(overlay, /summary\.txt/).click();
  await expect(overlay).toContainText("Tax rose by one point.");
  await audit(page, "thread-folder");
  await choose(page, "Which review", "Tax");
  await expect(diffOf(page).getByText("tax = 21")).toBeVisible();

  expectedErrors.push(/503|404/);
  await laptop.stop();
  await expect(overlay).toContainText("The machine is offline, so this view is stale");
  await page.reload();
  await expect(overlay).toContainText("It appears here by itself");
  await audit(page, "context-offline");
  await laptop.start();
  await expect(diffOf(page).getByText("tax = 21")).toBeVisible();

  await point(bot, { kind: "directory", rootPath: join(repo, "src"), displayName: "Sources" });
  await expect(overlay).toContainText("This review was replaced");
  await audit(page, "context-replaced");
  await button(overlay, "Open Sources").click();
  await expect(button(overlay, /cart\.js/)).toBeVisible();
  await bot.api("DELETE", slot);
  await expect(overlay).toContainText("bot has cleared it.");
  await page.keyboard.press("Escape");
  await expect(row).toHaveAccessibleName("Report from writer Review");
});

test("a task's review is loading, empty, failed, forbidden and populated, beside it and on a phone", async ({
  muster,
  team,
  expectedErrors,
}) => {
  const { id: projectId } = await team.addProject("shop");
  const laptop = await team.addMachine("laptop");
  const bot = await team.addAgent(laptop, "bot");
  const rootPath = makeShop(laptop);
  const task = await muster.api<Task>("POST", "tasks", {
    projectId,
    title: "Add tax",
    agentIds: [bot.id],
  });
  const { page, visit, memberId } = await team.invite("ada", "viewer", projectId);
  const [opener, panel] = [button(page, "Review"), region(page, "Review")];
  const listing = /\/review-contexts$/;

  const release = await hold(page, listing);
  await visit(`/tasks/${task.id}`);
  await expect(panel).toBeHidden();
  await opener.press("Enter");
  await expect(panel).toBeFocused();
  await expect(panel.getByRole("status", { name: "Loading" })).toBeVisible();
  release();
  await expect(panel).toContainText("Nothing to review yet");
  await audit(page, "task-review-empty");
  await page.keyboard.press("Escape");
  await expect(opener).toBeFocused();
  await page.keyboard.press("d");

  expectedErrors.push(
    /(500|403|404).*(review-contexts|tasks|channels|reviews|projects|runs)/,
    /50[34]/,
    // A restarted machine has forgotten the state that the page still shows.
    /409.*fingerprint=/,
  );
  async function failing(url: RegExp, status: number, code: string) {
    await page.unrouteAll({ behavior: "wait" });
    const json = { error: { code, message: "The hub has its reasons." } };
    await page.route(url, (route) => route.fulfill({ status, json }));
    await page.reload();
  }
  const context = await bot.api<ReviewContext>("PUT", `tasks/${task.taskScopeId}/review-context`, {
    kind: "git_repo",
    rootPath,
    prUrl: PULL_REQUEST,
  });
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();
  await expect(page).toHaveURL(new RegExp(`review=${context.id}`));

  for (const [status, code] of [
    [403, "forbidden"],
    [404, "not_found"],
  ] as const) {
    await failing(listing, status, code);
    await expect(panel).toHaveText(/^ReviewYou do not have permission.*give you access\.$/);
  }
  await audit(page, "task-review-forbidden");
  await failing(listing, 500, "internal");
  await expect(panel.getByRole("alert")).toContainText("The hub has its reasons.");
  await audit(page, "task-review-failed");
  await page.unrouteAll();
  await button(panel, "Retry").click();
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();
  await failing(/\/view\?/, 504, "machine_timeout");
  await expect(panel).toContainText("The machine did not answer in time");
  await page.unrouteAll();
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();

  const details = await boxOf(region(page, "Details"));
  expect((await boxOf(panel)).x).toBeGreaterThanOrEqual(details.x + details.width);
  await expect(panel).toContainText("Uncommitted changes are not covered");
  await expect(button(panel, "Approve")).toHaveAccessibleDescription(/reviewer role/);
  await page.keyboard.press("]");
  await expect(page).toHaveURL(/file=/);
  await diffOf(page).getByText("tax = 20").hover();
  await expect(button(panel, /^Comment on/)).toHaveCount(0);
  await audit(page, "task-review-viewer");

  const commit = laptop.git(rootPath, "rev-parse", "HEAD");
  await muster.api("POST", `tasks/${task.id}/reviews`, {
    reviewId: context.id,
    commit,
    approved: true,
  });
  await expect(region(page, "Reviews")).toContainText(/Approved.*Current/);
  await laptop.stop();
  await expect(region(page, "Reviews")).toContainText(/Approved.*Unknown/);
  await laptop.start();
  laptop.commit(rootPath, { "NOTES.md": "Later\n" });
  await expect(region(page, "Reviews")).toContainText(/Approved.*Outdated/);

  const phone = { width: 390, height: 844 };
  await page.setViewportSize(phone);
  await expect.poll(() => panel.boundingBox()).toEqual({ x: 0, y: 0, ...phone });
  await button(panel, "Close the review").click();
  await expect(opener).toBeFocused();
  await page.goBack();
  await panel.getByRole("link", { name: "Open on a full page" }).click();
  await expect(page).toHaveURL(new RegExp(`/reviews/${context.id}`));
  await page.reload();
  await expect(diffOf(page).getByText("tax = 20")).toBeVisible();
  await expect(page.getByRole("link", { name: "Pull request" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Open the task" })).toBeVisible();

  await muster.api("DELETE", `projects/${projectId}/members/${memberId}`);
  await expect(page.getByText("There is no such review")).toBeVisible();
  await expect(diffOf(page)).toBeHidden();
});
