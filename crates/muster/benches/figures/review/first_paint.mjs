// node first_paint.mjs URL: opens any diff viewer on a repository of make_repo.py, once.
//
//   firstLineMs    From the start of navigation to the end of the first frame with a line of code
//   longestTaskMs  The longest main-thread task until one second later; 0 if none reached 50 ms
//   elements       How many there are one second later, shadow DOM included
//   probeMs        How much of firstLineMs this script's own looking took

import { report } from "./browser.mjs";

// Runs in the page, before the page's own scripts.
function probe() {
  const CODE_LINE = /\w+_\d+ = \w+\(/;
  let longestTaskMs = 0;
  let probeMs = 0;
  const noteTasks = (tasks) => {
    longestTaskMs = Math.max(longestTaskMs, ...tasks.map((task) => task.duration));
  };
  const tasks = new PerformanceObserver((list) => noteTasks(list.getEntries()));
  tasks.observe({ type: "longtask" });
  const count = (root) =>
    [...root.querySelectorAll("*")].reduce(
      (sum, element) => sum + 1 + (element.shadowRoot ? count(element.shadowRoot) : 0),
      0,
    );
  const isVisible = ({ parentElement: element }) => {
    if (!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      return false;
    const { height, top, bottom, left, right } = element.getBoundingClientRect();
    return height > 0 && bottom > 0 && top < innerHeight && right > 0 && left < innerWidth;
  };
  // Joins text across tokens and stops at the first visible match, so a huge page costs little.
  const showsCode = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    let tail = "";
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.shadowRoot && showsCode(node.shadowRoot)) return true;
      if (node.nodeType !== Node.TEXT_NODE) continue;
      tail = tail.slice(-80) + node.data.slice(0, 2000);
      if (node.data.includes("(") && CODE_LINE.test(tail) && isVisible(node)) return true;
    }
    return false;
  };
  window.firstPaint = new Promise((done) => {
    // A ResizeObserver fires after the page's animation callbacks and after layout, just before
    // paint: looking there sees what this frame will show, and forces no extra layout.
    const beforePaint = new ResizeObserver(async () => {
      beforePaint.disconnect();
      const start = performance.now();
      const found = showsCode(document);
      probeMs += performance.now() - start;
      if (!found) return void requestAnimationFrame(arm);
      const firstLineMs = await scheduler.postTask(() => performance.now(), {
        priority: "user-blocking",
      });
      await new Promise((wake) => setTimeout(wake, 1000));
      noteTasks(tasks.takeRecords());
      done({ firstLineMs, longestTaskMs, elements: count(document), probeMs });
    });
    const arm = () =>
      document.documentElement
        ? beforePaint.observe(document.documentElement)
        : requestAnimationFrame(arm);
    requestAnimationFrame(arm);
  });
}

await report(async (page) => {
  await page.addInitScript(probe);
  await page.goto(process.argv[2], { waitUntil: "commit", timeout: 0 });
  return page.evaluate("firstPaint");
});
