import type { Locator } from "@playwright/test";
import type { TranscriptPage } from "@/api/schema.gen";
import { audit } from "./support/audit";
import { FIX } from "./support/billing";
import { button, expect, region, test } from "./support/test";

const TRANSCRIPT = /^Transcript of/;

/** What is written halfway down the transcript's box, after scrolling to one end if one is given. */
const inView = (transcript: Locator, end?: "start" | "end") =>
  transcript.evaluate((area, end) => {
    if (end) area.scrollTop = end === "start" ? 0 : area.scrollHeight;
    const box = area.getBoundingClientRect();
    const caret = document.caretPositionFromPoint(box.left + 60, box.top + box.height / 2);
    const text = caret?.offsetNode.textContent ?? "";
    const at = caret?.offset ?? 0;
    return text.slice(text.lastIndexOf("\n", at - 1) + 1).split("\n", 1)[0];
  }, end);

/** Scrolls to one end, waits for more to come, and holds that what was in view still is. */
async function turnPage(transcript: Locator, end: "start" | "end") {
  const before = await inView(transcript, end);
  expect(before).toMatch(/\d/);
  const room = () =>
    transcript.evaluate(
      (area, end) =>
        end === "start" ? area.scrollTop : area.scrollHeight - area.scrollTop - area.clientHeight,
      end,
    );
  await expect.poll(room).toBeGreaterThan(100);
  expect(await inView(transcript)).toBe(before);
}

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
  await button(transcript, /^Thinking: A cent goes missing/).click();
  await expect(transcript.getByRole("paragraph").first()).toContainText("A cent goes missing");
  await button(transcript, /Failed$/).click();
  await expect(transcript.locator("pre").last()).toHaveText("red alert");

  await page.keyboard.press("r");
  await page.keyboard.type("Keep the old name");
  await page.keyboard.press("ControlOrMeta+Enter");
  const message = page.getByRole("article").filter({ hasText: "Keep the old name" });
  await expect(message).toContainText("Queued, not yet read");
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
  const more = muster.gate("more");
  const calls = Array.from({ length: 50_000 }, (_, at) => ({
    tool: { title: `Read file ${at}`, kind: "read" },
  }));
  const { id } = await openRun({
    turns: [[...calls, more.wait, { say: "The very end." }, { hang: true }]],
  });
  const transcript = region(page, TRANSCRIPT);
  const last = transcript.getByText("Read file 49999");
  await expect(last).toBeInViewport({ timeout: 150_000 });
  const { events } = await muster.api<TranscriptPage>("GET", `runs/${id}/transcript?limit=1`);
  expect(events[0]?.seq).toBeGreaterThanOrEqual(100_000);

  for (let pages = 0; pages < 5; pages++) await turnPage(transcript, "start");
  expect(await transcript.locator("button").count()).toBeLessThan(450);
  await expect(last).toBeHidden();
  await turnPage(transcript, "end");

  await button(page, "Latest").click();
  await expect(last).toBeInViewport();
  await transcript.evaluate((area) => area.scrollBy(0, -200));
  await expect(button(page, "Latest")).toBeVisible();
  const before = await inView(transcript);
  more.open();
  await expect(transcript).toContainText("The very end.");
  expect(await inView(transcript)).toBe(before);
});

test("one very long output is paged through in both directions", async ({ page, openRun }) => {
  const check = `node -e 'for (let at = 0; at < 60000; at++) console.log("line number " + at)'`;
  await openRun({ turns: [FIX] }, { check, profile: "light" });
  await button(region(page, "Result"), /^Everything that ran/).click();
  const output = region(page, /^Output of/);
  await expect(output).toContainText("line number 59999");
  await output.scrollIntoViewIfNeeded();
  for (let pages = 0; pages < 5; pages++) await turnPage(output, "start");
  expect((await output.textContent())?.length).toBeLessThan(250_000);
  await turnPage(output, "end");
});
