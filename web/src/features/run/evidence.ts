// Evidence in sentences. None may claim more than was run, on the tree that it was run on.

import type { CheckOutcome, Merge, RunResult } from "@/api/schema.gen";
import { formatDuration, shortCommit } from "@/text/format";

export const isOutdated = ({ evidence, tree }: RunResult) =>
  Boolean(evidence) && evidence?.tree !== tree;

/** What follows the command's name. */
export function checkEnding({ status, durationMs, exitCode }: CheckOutcome): string {
  const took = formatDuration(durationMs);
  switch (status) {
    case "passed":
      return `passed in ${took}`;
    case "failed":
      return typeof exitCode === "number"
        ? `failed with exit code ${exitCode} after ${took}`
        : `failed after ${took}`;
    case "flaky":
      return "both passed and failed on the same code";
    case "timed_out":
      return `was stopped after ${took} without finishing`;
    case "cannot_run":
      return "could not run here";
  }
}

export function mergeSentence(
  { status, into, squash, commit, source }: Merge,
  head: string,
): string {
  if (status === "unknown")
    return `Muster ended while merging into \`${into}\`. Look at that branch to see whether it landed`;
  const landed = `${squash ? "squashed" : "merged"} into \`${into}\`${commit ? ` as \`${shortCommit(commit)}\`` : ""}`;
  return source === head
    ? landed.replace(/^./, (first) => first.toUpperCase())
    : `An earlier commit was ${landed}`;
}
