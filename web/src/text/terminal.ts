import stripAnsi from "strip-ansi";

/** What a terminal would have left on screen, less its colours. */
export function plainOutput(output: string): string {
  return stripAnsi(output)
    .split("\n")
    .map((line) => line.split("\r").findLast((drawn) => drawn !== "") ?? "")
    .join("\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}
