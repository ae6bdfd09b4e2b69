import fc from "fast-check";
import { expect, test } from "vitest";
import { inputParts, shortTitle } from "./tool-text";

const shown = (input: string) =>
  inputParts(input).map(({ name, lines }) => [name, lines.map(({ text }) => text).join("\n")]);

test("a title loses only the folder of the run's own worktree", () => {
  const own = "/home/me/.muster/worktrees/run_a-build";
  expect(shortTitle(`Edit ${own}/a.js, ${own}/src/b.js`, "run_a")).toBe("Edit a.js, src/b.js");
  for (const title of ["Edit /etc/hosts", `rm -r ${own}/`, `cat ${own}//a`])
    expect(shortTitle(title, "run_a")).toBe(title);
  expect(shortTitle(`Edit ${own}/a.js`, "run_b")).toContain(own);
});

test("an edit reads from old to new, with the reason that follows it", () => {
  const edit = JSON.stringify({ new_string: "b\n}", old_string: "a", path: "x" }, null, 2);
  expect(shown(`${edit}\nIt is outside {the worktree}`)).toEqual([
    ["path", "x"],
    ["old_string", "a"],
    ["new_string", "b\n}"],
    [undefined, "It is outside {the worktree}"],
  ]);
});

test("only the lines of a hunk are changes", () => {
  const [patch] = inputParts("add NOTES.md\n- item\n@@ -1 +1 @@\n-a\n+b\n\nadd LIST.md\n- item");
  expect(patch?.lines.filter(({ change }) => change)).toEqual([
    { text: "-a", change: "removed" },
    { text: "+b", change: "added" },
  ]);
});

test("no field and no text is lost", () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}\n\\"@+- a') });
  fc.assert(
    fc.property(text, text, (command, reason) => {
      expect(shown(`{ ${command}; }`)).toEqual([[undefined, `{ ${command}; }`]]);
      expect(shown(`${JSON.stringify({ command }, null, 2)}\n${reason}.`)).toEqual([
        ["command", command],
        [undefined, `${reason}.`],
      ]);
    }),
    { seed: 1 },
  );
});
