import { renameSync } from "node:fs";
import { audit } from "./support/audit";
import { FIX } from "./support/billing";
import { fileOf } from "./support/diff";
import { button, expect, expectStatus, region, test } from "./support/test";

const TRANSCRIPT = /^Transcript of/;

test("approvals are asked one action at a time", async ({ page, openRun }) => {
  const ask = (title: string) => ({
    ask: {
      title,
      kind: "execute",
      input: { command: title },
      allowed: [{ say: `Did ${title}. ` }],
      declined: [{ say: `Skipped ${title}. ` }],
    },
  });
  const input = { file_path: "src/money.js", new_string: "round(x)", old_string: "floor(x)" };
  const edit = { ask: { title: "Edit src/money.js", kind: "edit", input } };
  await openRun({ turns: [[edit, ask("npm install"), ask("npm publish")]] }, { ask: "always" });
  const card = region(page, "Approval");
  await expect(card.locator("[data-change]")).toHaveText(["floor(x)", "round(x)"]);
  await audit(page, "approval");
  await button(card, "Allow").click();
  await expect(card).toContainText("npm install");
  await expect(page).toHaveTitle(/^\(1\) Needs you/);
  await expect(page.getByRole("navigation")).toContainText("1 needs you");
  await button(card, "Allow").click();
  await expect(card).toContainText("npm publish");
  await button(card, "Allow").dispatchEvent("click", { detail: 2 });
  await button(card, "Decline").click();
  await expectStatus(page, "Done");
  await expect(page.getByRole("article").last()).toContainText("Skipped npm publish.");
  await expect(page.getByRole("navigation")).not.toContainText(/needs you/i);
});

test("a run is stopped, meets a limit, and resumes with a fresh one", async ({
  page,
  muster,
  openRun,
}) => {
  const costly = [{ usage: { input: 10, output: 10, cost: 3 } }, { hang: true }];
  const { id } = await openRun(
    { turns: [[...FIX.slice(0, 5), { say: "Halfway." }, { hang: true }], costly, FIX] },
    { limits: { maxCostUsd: 1 } },
  );
  await expect(region(page, TRANSCRIPT)).toContainText("Halfway.");
  await button(page, "Stop").click();
  const ended = region(page, "Ended early");
  await expect(ended).toContainText("You stopped this run");
  await expect(region(page, "Result")).toContainText("2 files changed");
  await audit(page, "stopped");

  await button(ended, "Resume").click();
  await expect(ended).toContainText("The cost limit was reached");
  await button(ended, "Resume with fresh limits").click();
  await page.getByLabel("Cost limit").fill("20");
  await audit(page, "limits");
  await button(page.getByRole("dialog"), "Resume").click();
  await expectStatus(page, "Done");
  expect(await muster.api("GET", `runs/${id}`)).toMatchObject({
    verdict: "verified",
    limits: { maxCostUsd: 20 },
  });
});

test("a usage limit says when the run resumes, which can be called off", async ({
  page,
  muster,
  openRun,
}) => {
  const message = "You have hit your usage limit. Try again in 2 hours.";
  const { id } = await openRun({ turns: [[{ fail: { code: -32603, message } }]] });
  const ended = region(page, "Ended early");
  await expect(ended).toContainText("It resumes by itself at");
  await expect(page.getByRole("navigation")).toContainText("Resumes at");
  await audit(page, "usage-limit");
  await button(ended, "Don't resume").click();
  await expect(ended).not.toContainText("by itself");
  expect(await muster.api("GET", `runs/${id}`)).toMatchObject({ resumeAt: null });
});

test("the page reconnects after the hub restarts, and the run resumes", async ({
  page,
  muster,
  openRun,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket connection|status of 503/);
  const sockets: string[] = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await openRun({ turns: [[{ say: "Halfway." }, { hang: true }], FIX] });
  await expect(region(page, TRANSCRIPT)).toContainText("Halfway.");
  expect(sockets).toHaveLength(1);

  await muster.stop();
  const banner = page.getByText("Reconnecting…");
  await expect(banner).toBeVisible();
  await page.getByRole("textbox", { name: "Reply" }).fill("Still there?");
  await button(page, "Send").click();
  await expect(page.getByText("is still running, then try again")).toBeVisible();
  await audit(page, "offline");

  await muster.start();
  await expect(banner).toBeHidden();
  expect(sockets.at(-1)).toMatch(/cursor=\d+/);
  await expectStatus(page, "Interrupted");
  await expect(page.getByRole("textbox", { name: "Reply" })).toHaveValue("Still there?");
  await button(region(page, "Ended early"), "Resume").click();
  await expectStatus(page, "Done");
});

test("hostile text stays text", async ({ page, muster, openRun }) => {
  const html = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`;
  const name = '<img src=x onerror=alert(1)> "ü" #1.txt';
  const answer = `${html}\n\n![pixel](${muster.url("/pixel.png")}) [run](javascript:alert(1))\n\n${"wide".repeat(200)}`;
  await openRun(
    { turns: [[{ write: { path: name, text: `${html}\n` } }, { say: answer }]] },
    { task: html, check: "printf '\\033[1m<b>bold</b>\\033[0m'" },
  );
  await expectStatus(page, "Done");
  await expect(page.getByRole("article").first()).toContainText(html);
  const said = page.getByRole("article").last();
  await expect(said).toContainText(html);
  await expect(said.getByRole("link")).toHaveText(["Image: pixel"]);
  await button(region(page, "Result"), /passes\.$/).click();
  await expect(region(page, /^Output behind/)).toHaveText("<b>bold</b>");
  await button(region(page, "Result"), /^Everything that ran/).click();
  await expect(region(page, /^Output of/)).toContainText("<b>bold</b>");
  await audit(page, "hostile");
  await page.getByRole("link", { name: "Review changes" }).click();
  await expect(fileOf(page, name)).toContainText(html);
  await expect(page.getByRole("main").locator("img, script, b")).toHaveCount(0);
});

test("a blocked demo run asks for an answer, and says what it left out", async ({
  page,
  openRun,
}) => {
  const blocked = [
    { write: { path: ".env", text: "KEY=made-up\n" } },
    ...FIX.slice(3, 4),
    {
      say: "| Rate | Use |\n|---|---|\n| 20% | Goods |\n\n```js\nround(vat);\n```\n\nBLOCKED: Which rate applies?",
    },
  ];
  await openRun({ turns: [blocked, FIX] }, { demo: true });
  const ended = region(page, "Ended early");
  await expect(ended).toContainText("Which rate applies?");
  await expect(page.getByText("Demo, with a scripted agent")).toBeVisible();
  await expect(page.getByRole("paragraph").filter({ hasText: ".env" })).toBeVisible();
  await audit(page, "blocked");
  await button(ended, "Answer it").click();
  await page.keyboard.type("The standard one.");
  await button(page, "Send").click();
  await expectStatus(page, "Done");
});

test("a run whose repository moved is relinked and resumed", async ({
  page,
  muster,
  openRun,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  const moved = muster.gate("moved");
  const { repo } = await openRun({ turns: [[{ say: "Halfway." }, moved.wait, ...FIX], FIX] });
  await expect(region(page, TRANSCRIPT)).toContainText("Halfway.");
  renameSync(repo, `${repo}-moved`);
  moved.open();
  const ended = region(page, "Ended early");
  await button(ended, "Relink").click();
  await page.getByLabel("Path").fill(`${repo}-moved`);
  await page.keyboard.press("Enter");
  await button(ended, "Resume").click();
  await expectStatus(page, "Done");
});
