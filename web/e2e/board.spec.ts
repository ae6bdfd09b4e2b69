import type { Page } from "@playwright/test";
import type { Task, TaskList } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { BILLING, FIX } from "./support/billing";
import { diffOf } from "./support/shop";
import { composerOf, hold, messageOf, pick, say } from "./support/talk";
import { test } from "./support/team";
import { button, choose, dialog, expect, region } from "./support/test";

const cardsIn = (page: Page, column: string) => region(page, column).getByRole("link");
const cardOf = (page: Page, title: string) =>
  page.getByRole("main").getByRole("listitem").filter({ hasText: title });

test("cards are added, filtered, and moved by drag, keys and menu; a refused move goes back", async ({
  page,
  muster,
  team,
  visit,
  expectedErrors,
}) => {
  const { id: projectId } = await team.addProject("shop");
  const viewer = await team.invite("ada", "viewer", projectId);
  await visit(`/projects/${projectId}/board`);
  await viewer.visit(`/projects/${projectId}/board`);
  await expect(page.getByText("No tasks yet")).toBeVisible();
  await page.keyboard.press("c");
  for (const title of ["Add VAT", "Export invoices", "Fix rounding"]) {
    await page.getByRole("textbox", { name: "Title of the new task" }).fill(title);
    await page.keyboard.press("Enter");
    await expect(cardOf(page, title)).toBeVisible();
  }
  await page.keyboard.press("Escape");

  await cardOf(page, "Fix rounding").dragTo(cardOf(page, "Add VAT"), {
    targetPosition: { x: 40, y: 6 },
  });
  await expect(cardsIn(viewer.page, "To do")).toHaveText([/Fix/, /VAT/, /Export/]);
  await cardOf(page, "Export invoices").dragTo(region(page, "In progress"));
  await expect(cardsIn(viewer.page, "In progress")).toHaveText([/Export/]);

  // These are all made before the hub has answered the first.
  const release = await hold(page, /\/tasks\/tsk_/);
  await cardsIn(page, "To do").first().focus();
  for (const key of ["ArrowDown", "Shift+ArrowRight", "Shift+ArrowUp"])
    await page.keyboard.press(key);
  await expect(cardsIn(page, "In progress")).toHaveText([/VAT/, /Export/]);
  await expect(cardsIn(page, "In progress").first()).toBeFocused();
  const moves = page.getByRole("status", { name: "Moves" });
  await expect(moves).toHaveText("Moved #1 Add VAT to In progress, 1 of 2.");
  release();
  await expect(cardsIn(viewer.page, "In progress")).toHaveText([/VAT/, /Export/]);
  await page.unrouteAll({ behavior: "wait" });

  await button(page, "Move #2").click();
  await page.getByRole("menuitem", { name: "Move to Done" }).click();
  await expect(cardsIn(viewer.page, "Done")).toHaveText([/Export/]);

  expectedErrors.push(/ERR_FAILED.*tasks/);
  await page.route(/\/tasks\/tsk_/, (route) => route.abort());
  await cardsIn(page, "To do").press("Shift+ArrowLeft");
  await expect(page.getByText("#3 was not moved.").first()).toBeVisible();
  await expect(cardsIn(page, "To do")).toBeFocused();
  await page.unrouteAll();

  const { tasks } = await muster.api<TaskList>("GET", "tasks");
  const [vat, , fix] = tasks.toSorted((one, other) => one.number - other.number);
  const change = { revision: fix?.revision, labels: ["bug"], dependsOn: [vat?.id] };
  await muster.api("PATCH", `tasks/${fix?.id}`, change);
  await expect(cardOf(viewer.page, "Fix rounding")).toContainText(/Blocked by #1.*bug/);
  await expect(button(viewer.page, "New task")).toHaveAccessibleDescription(/contributor role/);
  await cardsIn(viewer.page, "To do").press("Shift+ArrowRight");
  await expect(viewer.page.getByText("This takes the contributor role").first()).toBeVisible();

  await page.getByRole("searchbox", { name: "Filter tasks" }).fill("bug");
  await expect(page).toHaveURL(/filter=bug/);
  await page.reload();
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/Fix rounding/]);
  await page.getByRole("searchbox", { name: "Filter tasks" }).fill("");
  await audit(page, "board");
});

test("a task is edited field by field, and the loser of a conflict keeps their draft", async ({
  page,
  muster,
  team,
  visit,
  expectedErrors,
}) => {
  const { id: projectId } = await team.addProject("shop");
  const ada = await team.invite("ada", "contributor", projectId);
  const add = (title: string) => muster.api<Task>("POST", "tasks", { projectId, title });
  const [task] = [await add("Fix rounding"), await add("Choose a rounding rule")];
  await visit(`/tasks/${task.id}`);
  // Ada's tab hears of no change, so only the hub's 409 tells her.
  await ada.page.routeWebSocket(/events/, () => {});
  await ada.visit(`/tasks/${task.id}`);
  async function edit(on: Page, field: string, text: string) {
    await button(on, `Edit the ${field.toLowerCase()}`).click();
    await on.getByRole("textbox", { name: field }).fill(text);
  }
  const save = (on: Page) => button(on, "Save").click();
  const details = region(page, "Details");

  await edit(ada.page, "Description", "Round half to even.");
  await edit(page, "Description", "Round half **up**.");
  await save(page);
  await expect(region(page, "Description")).toContainText("Round half up.");
  expectedErrors.push(/409.*tasks/);
  await save(ada.page);
  const clash = region(ada.page, "Description").getByRole("status");
  await expect(clash).toContainText(/Somebody else changed the description.*Round half up\./);
  await audit(ada.page, "task-conflict");
  await ada.page.reload();
  await expect(ada.page.getByRole("textbox", { name: "Description" })).toHaveValue(/to even/);
  await button(clash, "Replace theirs with mine").click();
  await expect(region(page, "Description")).toContainText("Round half to even.");

  // A change to another field is no conflict, and one to a picked field is.
  await edit(page, "Acceptance criteria", "- VAT is rounded once\n\n`total` has a test");
  await save(page);
  await expect(region(page, "Acceptance criteria").getByRole("listitem")).toHaveCount(2);
  await edit(ada.page, "Title", "Fix rounding in invoices");
  await save(ada.page);
  await expect(page).toHaveTitle(/#1 Fix rounding in invoices/);
  await choose(page, "Status", "In progress");
  await expect.poll(() => muster.api("GET", `tasks/${task.id}`)).toMatchObject({ revision: 6 });
  await choose(ada.page, "Status", "Done");
  await button(ada.page, "Keep theirs").click();
  await expect(ada.page.getByRole("combobox", { name: "Status" })).toHaveText("In progress");

  await choose(page, "Owner", "ada");
  await button(page, "Add a label").click();
  await pick(page, "Add a label", "billing");
  await button(page, "Add a dependency").click();
  await pick(page, "Add a dependency", "rounding rule");
  await expect(button(page, "Build with agents")).toHaveAccessibleDescription(/Blocked by #2/);
  await button(page, "Record a decision").click();
  await page.getByRole("textbox", { name: "The decision" }).fill("Cents are whole numbers.");
  await button(details, "Record").click();
  await expect(region(page, "Decisions").getByRole("listitem")).toContainText("whole numbers");
  await expect(messageOf(page, "whole numbers")).toContainText("Decision");
  await say(page, "Over to you, @ada!");
  await audit(page, "task");
  expect(await muster.api("GET", `tasks/${task.id}`)).toMatchObject({
    status: "in_progress",
    criteria: ["VAT is rounded once", "`total` has a test"],
    ownerId: ada.memberId,
    labels: ["billing"],
  });

  await ada.page.goto(muster.url(`/channels/${task.channelId}?seq=2`));
  await expect(ada.page).toHaveURL(new RegExp(`/tasks/${task.id}`));
  await expect(messageOf(ada.page, "Over to you")).toBeVisible();

  expectedErrors.push(/404/);
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Delete the task" }).click();
  await button(dialog(page, "Delete task #1?"), "Delete").click();
  await expect(cardsIn(page, "To do")).toHaveText([/Choose a rounding rule/]);
  await expect(cardsIn(page, "In progress")).toHaveCount(0);
});

test("a task is built, approved at a commit, and that approval goes out of date", async ({
  page,
  muster,
  team,
  visit,
  expectedErrors,
}) => {
  const { id: projectId } = await team.addProject("billing");
  const laptop = await team.addMachine("laptop");
  await laptop.addRepository("billing", BILLING, projectId);
  const note = (text: string) => [{ write: { path: "NOTES.md", text } }, { say: `Wrote ${text}` }];
  await laptop.addAgent({ turns: [FIX, note("a first note"), note("a second note")] });
  const ada = await team.invite("ada", "contributor", projectId);
  const task = await muster.api<Task>("POST", "tasks", {
    projectId,
    title: "Fix rounding in invoices",
    criteria: ["VAT is rounded once"],
  });
  await visit(`/tasks/${task.id}`);
  await ada.visit(`/tasks/${task.id}`);

  await button(ada.page, "Build with agents").click();
  await expect(dialog(ada.page, "Build with agents")).toContainText(/It waits for \S+ to allow/);
  await ada.page.getByRole("textbox", { name: "Note" }).fill("Keep it small.");
  await audit(ada.page, "task-build");
  await button(ada.page, "Start building").click();
  await button(page, "Allow").click();
  await expect(region(ada.page, "Work")).toContainText(/has finished.*Verified/, {
    timeout: 90_000,
  });
  expect(laptop.prompts()[0]?.text).toMatch(/VAT is rounded once[\s\S]*Keep it small/);

  await button(page, "Request a review").click();
  await button(page, "Request the review").click();
  await expect(region(ada.page, "Reviews")).toContainText("Waiting for ada");
  await button(ada.page, "Review").click();
  await expect(diffOf(ada.page).getByText("Math.round")).toBeVisible();
  await audit(ada.page, "task-review");
  await button(region(ada.page, "Your review"), "Approve").click();
  const asking = dialog(ada.page, /^Approve commit/);
  await expect(asking).toContainText("Uncommitted changes and later commits are not covered");
  const commit = (await asking.getByRole("heading").innerText()).slice(-7);
  await button(asking, "Approve").click();
  const reviews = region(page, "Reviews").getByRole("listitem");
  await expect(reviews).toHaveText([new RegExp(`ada.*Approved${commit}Current`)]);

  await button(page, "Mention scripted").click();
  await composerOf(page).pressSequentially("Add a note");
  await composerOf(page).press("Enter");
  await expect(reviews).toHaveText([new RegExp(`Approved${commit}Outdated`)]);
  await expect(region(page, "Work")).toContainText(/has finished.*4 files changed/);
  await audit(page, "task-outdated");

  // Paused, Ada goes on looking at a commit that is no longer the last.
  await expect(diffOf(ada.page).getByText("a first note")).toBeVisible();
  await expect(region(ada.page, "Work")).toContainText("has finished");
  await button(ada.page, "Live").click();
  await say(page, "@scripted Change the note");
  await expect(messageOf(page, "Wrote a second note")).toContainText("has finished");
  expectedErrors.push(/409.*reviews/);
  await button(ada.page, "Request changes").click();
  const refused = dialog(ada.page, /^Request changes/);
  await refused.getByRole("textbox").fill("Say more.");
  await button(refused, "Request changes").click();
  await expect(refused.getByRole("alert")).toBeVisible();
  await button(refused, "Cancel").click();
  await button(ada.page, "Paused").click();
  await expect(diffOf(ada.page).getByText("a second note")).toBeVisible();
  await button(ada.page, "Request changes").click();
  await expect(refused.getByRole("textbox")).toHaveValue("Say more.");
  await button(refused, "Request changes").click();
  await expect(reviews).toHaveText([/Changes requested.*Current.*Say more/, /Approved.*Outdated/]);

  expectedErrors.push(/503/);
  await laptop.stop();
  await expect(ada.page.getByText("The machine is offline")).toBeVisible();
  // The hub knows a run's last commit without its machine.
  await page.reload();
  await expect(reviews.first()).toContainText("Current");
  await page.getByRole("link", { name: "Board of billing" }).click();
  await expect(cardOf(page, "Fix rounding")).toContainText(/Changes on [0-9a-f]{7}.*ada.*scripted/);
  await audit(page, "board-reviewed");
});
