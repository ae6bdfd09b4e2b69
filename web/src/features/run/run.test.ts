import { expect, test } from "vitest";
import type { Merge, Message, RunResult, Step } from "@/api/schema.gen";
import { conversation } from "./conversation";
import { checkedEarlier, commitNotices, mergeSentence } from "./evidence";
import { isMerged } from "./looks";

test("a message sits before the turn that it opened, inside one that it joined, or last", () => {
  const steps = [{ id: "one", answer: "Done." }, { id: "check" }, { id: "two" }] as Step[];
  const messages = [
    { id: "waits", delivery: "queued" },
    { id: "joined", delivery: "steered", stepId: "one" },
    { id: "opened", delivery: "delivered", stepId: "two" },
  ] as Message[];
  expect(conversation({ steps, messages }).map(({ key }) => key)).toEqual([
    "one",
    "joined",
    "answer:one",
    "check",
    "opened",
    "two",
    "waits",
  ]);
});

test("evidence and merges of an earlier commit are not claimed for the result", () => {
  const merge: Merge = {
    status: "merged",
    into: "main",
    source: "old",
    commit: "abcdef012",
    squash: true,
    at: "",
  };
  const result = {
    commit: "new",
    tree: "t2",
    evidence: { tree: "t1" },
    merges: [merge],
  } as RunResult;
  expect([checkedEarlier(result), isMerged(result)]).toEqual([true, false]);
  expect(mergeSentence(merge, "new")).toBe(
    "An earlier commit was squashed into `main` as `abcdef0`",
  );
  expect(mergeSentence(merge, "old")).toBe("Squashed into `main` as `abcdef0`");
  expect(isMerged({ ...result, merges: [{ ...merge, source: "new", status: "unknown" }] })).toBe(
    false,
  );
});

test("conflict markers are reported for the last commit only, and other notices for good", () => {
  const [markers, whole] = ["Conflict markers remain in: a.js.", "Look at which side was kept."];
  const commit = (...notices: string[]) => ({ kind: "commit", status: "done", notices }) as Step;
  const said = (...steps: Step[]) => commitNotices({ steps, results: [] });
  expect(said(commit(whole), commit(markers, whole))).toEqual({ markers, lasting: [whole] });
  expect(said(commit(markers, whole), commit())).toEqual({ lasting: [whole] });
});
