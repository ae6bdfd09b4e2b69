import { expect, test } from "vitest";
import { freeName, refusal } from "./attachment-limits";

const file = (name: string, megabytes = 0) => ({ name, size: megabytes * 1024 ** 2 });

test("a file is refused by its own size or by the total", () => {
  expect(refusal(file("a", 10), [file("b", 10)])).toBeUndefined();
  expect(refusal(file("a", 11), [])).toBe("a is over 10 MB, the limit for one attachment.");
  expect(refusal(file("a", 6), [file("b", 10), file("c", 10)])).toMatch(/25 MB in all/);
});

test("a name that is taken gets a number", () => {
  const attached = ["image.png", "image-2.png", "Makefile", ".npmrc"].map((name) => file(name));
  expect(
    ["image.png", "Makefile", ".npmrc", "new.txt"].map((name) => freeName(name, attached)),
  ).toEqual(["image-3.png", "Makefile-2", ".npmrc-2", "new.txt"]);
});
