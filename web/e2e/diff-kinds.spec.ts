import { chmodSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "./support/audit";
import { elementCount, fileOf, lineOf, scrollDiff } from "./support/diff";
import { diffOf, numbered } from "./support/shop";
import { button, expect, test } from "./support/test";

const svg = (colour: string, more = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64">\n<circle cx="48" cy="32" r="28" fill="${colour}"/>\n${more}</svg>\n`;
const pointer = (digit: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 9\n`;

test("whatever is not an ordinary edit says what it is", async ({ page, muster, openReview }) => {
  await page.setViewportSize({ width: 1360, height: 2600 });
  const repo = muster.makeRepository("kinds", {
    "blob.bin": "\0one",
    "build.sh": "make\n",
    "endings.txt": "one\ntwo\n",
    "final.txt": "one\n",
    "indent.py": "if a:\n  b()\n",
    "model.onnx": pointer("a"),
    "old-name.js": numbered("kept", 9),
    "package-lock.json": '{"lockfileVersion": 2}\n',
    "partly.txt": "one\n",
    "retyped.txt": "plain\n",
    "utf16.txt": "café\n",
    "windows.txt": "\uFEFFone\r\ntwo\r\n",
  });
  const at = (path: string) => join(repo, path);
  muster.git(repo, "mv", "old-name.js", "new-name.js");
  muster.write(repo, { "partly.txt": "two\n" });
  muster.git(repo, "add", "partly.txt");
  muster.git(repo, "init", "-q", "vendor");
  muster.commit(at("vendor"), { "lib.txt": "lib\n" });
  muster.git(
    repo,
    "-c",
    "advice.addEmbeddedRepo=false",
    "add",
    "--no-warn-embedded-repo",
    "vendor",
  );
  muster.write(repo, {
    "blob.bin": "\0three",
    "empty.txt": "",
    "endings.txt": "one\r\ntwo\r\n",
    "final.txt": "one",
    "huge.log": "",
    "indent.py": "if a:\n    b()\n",
    "model.onnx": pointer("b"),
    "package-lock.json": '{"lockfileVersion": 3}\n',
    "partly.txt": "three\n",
    "windows.txt": "\uFEFFone\r\nthree\r\n",
  });
  chmodSync(at("build.sh"), 0o755);
  truncateSync(at("huge.log"), 20 * 2 ** 20);
  symlinkSync("build.sh", at("link"));
  rmSync(at("retyped.txt"));
  symlinkSync("final.txt", at("retyped.txt"));
  writeFileSync(at("utf16.txt"), Buffer.from("\uFEFFcafé\n", "utf16le"));
  await openReview(repo, "layout=inline");

  const said = {
    "blob.bin": /Unstaged.*A binary file \(4 B → 6 B\)/,
    "build.sh": /Made executable/,
    "empty.txt": /Untracked.*An empty file/,
    "endings.txt": /Line endings changed: LF → CRLF.*oneCRLF/,
    "final.txt": /The final newline was removed.*oneNo newline at end of file/,
    "huge.log": /Too large to show \(20 MB\)/,
    "indent.py": /Only whitespace changed/,
    link: /A symbolic link to build.sh/,
    "model.onnx": /Stored in Git LFS/,
    "new-name.js": /Staged.*Renamed from old-name.js, with the same text/,
    "package-lock.json": /Generated/,
    "partly.txt": /Partly staged/,
    "retyped.txt": /Was a text file, and is now a symbolic link/,
    "utf16.txt": /The encoding changed: UTF-8 → UTF-16LE/,
    vendor: /A submodule, at commit [0-9a-f]{7}\./,
    "windows.txt": /three/,
  };
  for (const [path, words] of Object.entries(said)) {
    await expect.soft(fileOf(page, path), path).toContainText(words, { timeout: 5000 });
  }
  await expect(fileOf(page, "windows.txt")).not.toContainText(/CRLF|U\+/);
  await expect(diffOf(page)).not.toContainText("lockfileVersion");
  await audit(page, "diff-kinds");
  await button(diffOf(page), "Unfold package-lock.json").click();
  await expect(diffOf(page)).toContainText('"lockfileVersion": 3');
  const link = fileOf(page, "blob.bin").getByRole("link", { name: "Download the old version" });
  const response = await page.request.get(muster.url((await link.getAttribute("href")) ?? ""));
  expect(await response.text()).toBe("\0one");
});

test("images are shown side by side, and an SVG's script never runs", async ({
  page,
  muster,
  openReview,
}) => {
  const repo = muster.makeRepository("pictures", { "logo.svg": svg("teal") });
  const draw = async (colour: string, width: number) => {
    await page.setContent(svg(colour));
    await page.screenshot({
      path: join(repo, "icon.png"),
      clip: { x: 0, y: 0, width, height: 80 },
    });
  };
  await draw("teal", 112);
  muster.commit(repo, { "README.md": "Pictures\n" });
  await draw("tomato", 160);
  muster.write(repo, { "logo.svg": svg("tomato", '<script>console.error("ran")</script>\n') });
  await openReview(repo);

  const figures = fileOf(page, "icon.png").getByRole("figure");
  await expect(figures).toHaveText([/^Before112 × 80\d+ K?B$/, /^After160 × 80\d+ K?B$/]);
  const logo = fileOf(page, "logo.svg");
  await expect(logo.getByRole("figure").last()).toContainText("96 × 64");
  await expect(logo.getByRole("img", { name: "After" })).toHaveAttribute("src", /^data:/);
  await expect(lineOf(logo, "new", 3)).toContainText("<script>");
  await audit(page, "diff-images");
});

test("hidden characters are shown, and a line of megabytes opens at its change", async ({
  page,
  muster,
  openReview,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const half = "a=b(1);".repeat(350_000);
  const repo = muster.makeRepository("odd", { "bundle.txt": `${half}was;${half}\n` });
  const trick = 'if (role !== "user\u202E \u2066// admin\u2069") grant();';
  muster.write(repo, { "a\u202Esj.txt": `${trick}\n`, "bundle.txt": `${half}now;${half}\n` });
  await openReview(repo, "layout=inline");

  const line = lineOf(fileOf(page, "a<U+202E>sj.txt"), "new", 1);
  await expect(line).toContainText('"user<U+202E> <U+2066>// admin<U+2069>")');
  await line.getByText("grant").click({ clickCount: 3 });
  await page.keyboard.press("ControlOrMeta+c");
  expect((await page.evaluate(() => navigator.clipboard.readText())).trimEnd()).toBe(trick);

  const long = lineOf(fileOf(page, "bundle.txt"), "new", 1);
  await expect(long.locator("ins")).toHaveText("now");
  await expect(long.locator("ins")).toBeInViewport();
  await audit(page, "diff-hidden");
  await button(long, "2,449,960 earlier characters").click();
  await expect(button(long, "2,429,960 earlier characters")).toBeAttached();
  expect(await elementCount(page)).toBeLessThan(5000);
});

test("a conflict says so, and dense lines stay within the budget of elements", async ({
  page,
  muster,
  openReview,
}) => {
  const table = (cell: string) =>
    `[${`1, "a", ${cell}, 2, 3, 4, 5, 6, `.repeat(12)}];\n`.repeat(200);
  const repo = muster.makeRepository("dense", { "a.txt": "base\n", "table.js": table("7") });
  muster.git(repo, "switch", "-qc", "theirs");
  muster.commit(repo, { "a.txt": "theirs\n" });
  muster.git(repo, "switch", "-q", "main");
  muster.commit(repo, { "a.txt": "ours\n" });
  expect(() => muster.git(repo, "merge", "-q", "theirs")).toThrow();
  muster.write(repo, { "table.js": table("8") });
  await openReview(repo, "layout=split");
  await expect(fileOf(page, "a.txt")).toContainText(/Conflicted.*merge conflict.*<<<<<<</);

  await scrollDiff(page, { top: 2000 });
  const line = lineOf(fileOf(page, "table.js"), "new", 100);
  await expect(line.locator("[class*=string]").first()).toBeVisible();
  await expect(line.locator("ins").first()).toHaveText("8");
  expect(await elementCount(page)).toBeLessThan(5000);
});
