import type { Locator } from "@playwright/test";
import { audit } from "./support/audit";
import { FIX } from "./support/billing";
import { button, expect, expectStatus, region, test } from "./support/test";

const TRANSCRIPT = /^Transcript of/;

/** Where on the screen a line of a transcript is. */
const topOf = (transcript: Locator, line: string) =>
  transcript.evaluate((area, line) => {
    const walker = document.createTreeWalker(area, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const at = walker.currentNode.textContent?.indexOf(line) ?? -1;
      if (at < 0) continue;
      const range = new Range();
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      return range.getBoundingClientRect().top - area.getBoundingClientRect().top;
    }
    return Number.NaN;
  }, line);

test("a transcript streams, and a message waits for the next turn", async ({
  page,
  muster,
  openRun,
}) => {
  const [first, second] = [muster.gate("first"), muster.gate("second")];
  const failing = { sh: "printf '\\033[31mred alert\\033[0m'; exit 1" };
  await openRun({
    turns: [
      [
        ...FIX.slice(0, 4),
        failing,
        { say: "Looking at **round" },
        first.wait,
        { say: "ing** now." },
        second.wait,
      ],
      [{ say: "Noted." }],
    ],
  });
  const transcript = region(page, TRANSCRIPT);
  await expect(transcript).toContainText("Looking at");
  first.open();
  await expect(transcript.locator("strong")).toHaveText("rounding");
  await expect(transcript).not.toContainText("A cent goes missing");
  await button(transcript, "Thinking").click();
  await expect(transcript).toContainText("A cent goes missing");
  await button(transcript, /Failed$/).click();
  await expect(transcript.locator("pre").last()).toHaveText("red alert");

  await page.keyboard.press("r");
  await page.keyboard.type("Keep the old name");
  await page.keyboard.press("ControlOrMeta+Enter");
  const message = page.getByRole("article").filter({ hasText: "Keep the old name" });
  await expect(message).toContainText("Queued for the next turn");
  await audit(page, "running");
  second.open();
  await expect(message).toContainText("Delivered");
  await expect(page.getByRole("article").last()).toContainText("Noted.");
});

test("100,000 events page backwards in a bounded page, and nothing moves under the reader", async ({
  page,
  muster,
  openRun,
}) => {
  const [more, end] = [muster.gate("more"), muster.gate("end")];
  const calls = Array.from({ length: 600 }, (_, at) => ({
    tool: { title: `Read file ${at}.`, kind: "read" },
  }));
  await openRun({
    turns: [[{ flood: 100_000 }, ...calls, more.wait, { say: "The very end." }, end.wait]],
  });
  const transcript = region(page, TRANSCRIPT);
  await expect(button(transcript, "Read file 599.")).toBeInViewport({ timeout: 150_000 });

  for (let pages = 0; !(await transcript.textContent())?.includes("chunk 99999"); pages++) {
    expect(pages).toBeLessThan(12);
    const line = await transcript.evaluate((area) => {
      area.scrollTop = 0;
      const row = [...area.querySelectorAll("[aria-expanded]")][2];
      return {
        text: row?.textContent ?? "",
        top: (row?.getBoundingClientRect().top ?? 0) - area.getBoundingClientRect().top,
      };
    });
    await expect.poll(() => transcript.evaluate((area) => area.scrollTop)).toBeGreaterThan(0);
    expect(Math.abs((await topOf(transcript, line.text)) - line.top)).toBeLessThan(12);
  }
  expect(await transcript.getByRole("button").count()).toBeLessThan(450);
  await expect(transcript).not.toContainText("Read file 599.");

  await button(page, "Latest").click();
  await expect(button(transcript, "Read file 599.")).toBeInViewport();
  await transcript.evaluate((area) => area.scrollBy(0, -200));
  await expect(button(page, "Latest")).toBeVisible();
  const before = await topOf(transcript, "Read file 590.");
  more.open();
  await expect(transcript).toContainText("The very end.");
  expect(await topOf(transcript, "Read file 590.")).toBe(before);
});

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
  await openRun({ turns: [[ask("npm install"), ask("npm publish")]] }, { ask: "always" });
  const card = region(page, "Approval");
  await expect(card).toContainText("npm install");
  await expect(page).toHaveTitle(/^Needs you/);
  await expect(page.getByRole("navigation")).toContainText("1 needs you");
  await audit(page, "approval");
  await button(card, "Allow").click();
  await expect(card).toContainText("npm publish");
  await button(card, "Decline").click();
  await expectStatus(page, "Done");
  await expect(page.getByRole("article").last()).toContainText("Skipped npm publish.");
  expect(await page.getByRole("navigation").textContent()).not.toMatch(/needs you/i);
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
    verdict: "passed",
    limits: { maxCostUsd: 20 },
  });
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
  await button(region(page, "Result"), /passed/).click();
  await expect(region(page, /^Output of/)).toHaveText(/\n<b>bold<\/b>\s*$/);
  await audit(page, "hostile");
  await page.getByRole("link", { name: "Review changes" }).click();
  await expect(region(page, `Diff of ${name}`)).toContainText(html);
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
