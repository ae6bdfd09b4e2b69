// node frames.mjs URL PIXELS FRAMES PRESSES: scrolls a review, then presses `j` in it.
//
//   framesPerSecond  Over a scroll of PIXELS in each of FRAMES frames
//   slowFrameMs      The 95th percentile of the time between those frames
//   blankFrames      How many of them showed no code
//   elements         The most that the page held meanwhile
//   keyFrames        The most frames that a press took to change the diff; 1 is the next frame
//   keyMs            The median time from a press to the end of that frame

import { setTimeout as sleep } from "node:timers/promises";
import { report } from "./browser.mjs";

const [url, ...counts] = process.argv.slice(2);
const [pixels, frames, presses] = counts.map(Number);

// Runs in the page, before the page's own scripts.
function probe() {
  const scroller = () => document.querySelector("[data-diff-scroller]");
  /** What `look` sees in the next frame, after layout and before paint. */
  const beforePaint = (look) =>
    new Promise((done) => {
      const observer = new ResizeObserver(() => {
        observer.disconnect();
        done(look());
      });
      observer.observe(document.documentElement);
    });

  window.showsCode = () => {
    const { top = 0, bottom = 0 } = scroller()?.getBoundingClientRect() ?? {};
    return [...document.querySelectorAll("[data-diff-scroller] [data-code]")].some((code) => {
      const box = code.getBoundingClientRect();
      return box.bottom > top && box.top < bottom && code.textContent.trim() !== "";
    });
  };

  window.scrollFast = async (pixels, frames) => {
    const seen = [];
    while (seen.length <= frames) {
      // Between frames, as a wheel does it, so that the next frame has the scroll event.
      await scheduler.postTask(() => scroller().scrollBy(0, pixels), { priority: "user-blocking" });
      const time = await new Promise(requestAnimationFrame);
      const isBlank = await beforePaint(() => !showsCode());
      const elements = document.getElementsByTagName("*").length;
      seen.push({ time, isBlank, elements, top: scroller().scrollTop });
    }
    return seen;
  };

  window.expectKey = () => {
    let hasChanged = false;
    const changes = new MutationObserver(() => {
      hasChanged = true;
    });
    const follow = async ({ timeStamp }) => {
      changes.observe(scroller(), { subtree: true, childList: true, attributes: true });
      let frames = 0;
      do {
        frames += 1;
        await new Promise(requestAnimationFrame);
      } while (!(await beforePaint(() => hasChanged)));
      changes.disconnect();
      const end = await scheduler.postTask(() => performance.now(), { priority: "user-blocking" });
      return { frames, ms: end - timeStamp };
    };
    window.answeredKey = new Promise((done) => {
      window.onKey = (event) => done(follow(event));
    });
  };
  // Added first, so that it hears of a press before the page does.
  addEventListener("keydown", (event) => window.onKey?.(event), { capture: true });
}

const percentile = (share, values) =>
  values.toSorted((one, other) => one - other)[Math.floor(share * (values.length - 1))];

await report(async (page) => {
  await page.addInitScript(probe);
  await page.goto(url);
  await page.waitForFunction(() => showsCode());
  await sleep(2000);

  const seen = await page.evaluate(`scrollFast(${pixels}, ${frames})`);
  if (seen.at(-1).top - seen[0].top < (pixels * frames) / 2) throw new Error("It did not scroll.");
  const gaps = seen.slice(1).map((frame, before) => frame.time - seen[before].time);
  await sleep(2000);

  const keys = [];
  while (keys.length < presses) {
    await page.evaluate("expectKey()");
    await page.keyboard.press("j");
    keys.push(await page.evaluate("answeredKey"));
    await sleep(50);
  }
  return {
    framesPerSecond: (1000 * frames) / (seen.at(-1).time - seen[0].time),
    slowFrameMs: percentile(0.95, gaps),
    blankFrames: seen.filter((frame) => frame.isBlank).length,
    elements: Math.max(...seen.map((frame) => frame.elements)),
    keyFrames: Math.max(...keys.map((key) => key.frames)),
    keyMs: percentile(
      0.5,
      keys.map((key) => key.ms),
    ),
  };
});
