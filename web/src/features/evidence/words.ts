// What the page adds to Muster's own statements: a headline, and which tests each is about.

import type { Evidence, FailedTest, IntegrityFinding, Statement } from "@/api/schema.gen";
import { formatCount, plural } from "@/text/format";

export const seriousFindings = ({ integrity }: Evidence) =>
  integrity.filter(({ severity }) => severity === "serious");

/** Those that no statement says already. */
export const noticesOf = ({ integrity, statements }: Evidence) =>
  integrity.filter(
    ({ severity, detail }) =>
      severity === "notice" && !statements.some(({ text }) => text === detail),
  );

export const failuresOf = ({ checks }: Pick<Evidence, "checks">) =>
  checks.flatMap(({ failures }) => failures);

/** A statement lists its tests, or names the only one. */
export function testsOf({ tests, text }: Statement, known: FailedTest[]): string[] {
  if (tests.length > 0) return tests;
  const only = known.find(({ name }) => text.startsWith(`\`${name}\` `));
  return only ? [only.name] : [];
}

/** The files in which the serious findings behind a statement lie. */
export function placesOf({ tests, text }: Statement, findings: IntegrityFinding[]): string[] {
  const behind = findings.filter(
    ({ severity, detail, test }) =>
      severity === "serious" && (detail === text || (test && tests.includes(test))),
  );
  return [...new Set(behind.flatMap(({ path }) => path ?? []))];
}

/** Muster lists no more of one kind, so a full list may stand for a longer one. */
const LISTED = 50;

const atLeast = (count: number, noun: string) =>
  count < LISTED ? plural(count, noun) : `${count}+ ${noun}s`;

/** What follows the verdict in one line, such as "212 pass" and "1 test proves it". */
export function headlineFacts(evidence: Evidence): string[] {
  const { checks, proof, verdict, acceptance } = evidence;
  const total = (outcome: "passed" | "failed") =>
    checks.reduce((sum, { tests }) => sum + (tests?.[outcome] ?? 0), 0);
  const [passed, failed, proving] = [total("passed"), total("failed"), proof.tests.length];
  const [serious, notices] = [seriousFindings(evidence).length, noticesOf(evidence).length];
  const passes = verdict !== "failed" && verdict !== "unknown";
  const proven =
    proving > 0
      ? `${atLeast(proving, "test")} ${proving === 1 ? "proves" : "prove"} it`
      : "the check fails without it";
  return [
    serious > 0 && atLeast(serious, acceptance ? "accepted finding" : "serious finding"),
    failed > 0 && `${formatCount(failed)} ${failed === 1 ? "fails" : "fail"}`,
    passed > 0 && `${formatCount(passed)} ${passed === 1 ? "passes" : "pass"}`,
    passes && proof.status === "proven" && proven,
    passes && proof.status === "not_proven" && "no test proves it",
    proof.onlyDocumentation && "only documentation",
    notices > 0 && atLeast(notices, "notice"),
  ].filter((fact) => fact !== false);
}
