import fc from "fast-check";
import { expect, test } from "vitest";
import { comparisonOf, readPlace, readSettings, writeAddress } from "./address";
import { buildTree, isFolder, treeRows } from "./tree";

const SEEDED = { seed: 1 };
const NONE = new Set<string>();

const names = fc.array(fc.constantFrom("a", "a.b", "a-b", "b", "é"), { maxLength: 4 });
const files = fc
  .uniqueArray(names.map((folders) => [...folders, "file"].join("/")))
  .map((paths) => paths.sort().map((path) => ({ path })));

test("a tree lists every file once, in the diff's order, under folders that spell its path", () => {
  fc.assert(
    fc.property(files, (files) => {
      const above: string[] = [];
      const spelled = treeRows(buildTree(files), NONE).flatMap(({ depth, node }) => {
        above.length = depth;
        if (!isFolder(node)) return [[...above, "file"].join("/")];
        above.push(node.name);
        expect(node.path).toBe(`${above.join("/")}/`);
        expect(node.children.length > 1 || !node.children.some(isFolder)).toBe(true);
        return [];
      });
      expect(spelled).toEqual(files.map(({ path }) => path));
    }),
    SEEDED,
  );
});

test("a closed folder hides what it holds", () => {
  const tree = buildTree(["a/b/one", "a/b/two", "c"].map((path) => ({ path })));
  expect(treeRows(tree, new Set(["a/b/"])).map(({ node }) => node.path)).toEqual(["a/b/", "c"]);
});

test("any text comes back from the URL as it was typed", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 1e6 }), (find, path, line) => {
      const settings = { ...readSettings(""), find, baseRef: path, wrap: false };
      const place = { path, side: "old", line } as const;
      const search = writeAddress("?panel=changes&paused=true", settings, place);
      expect([readSettings(search), readPlace(search)]).toEqual([settings, place]);
      expect(new URLSearchParams(search).get("panel")).toBe("changes");
    }),
    SEEDED,
  );
});

test("what a URL gets wrong is left at its default, and a commit stands in for the refs", () => {
  expect(readSettings("?scope=most&layout=&turn=-1&paused=yes")).toEqual(readSettings(""));
  expect(readPlace("?file=a&line=1e3&side=left")).toEqual({ path: "a", side: "new" });
  expect(comparisonOf(readSettings("?commit=abc&baseRef=main"))).toEqual({ commit: "abc" });
});
