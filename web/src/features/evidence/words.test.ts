import { expect, test } from "vitest";
import type { Evidence } from "@/api/schema.gen";
import { headlineFacts } from "./words";

const facts = (verdict: string, proof: object, ...counts: object[]) =>
  headlineFacts({
    verdict,
    checks: counts.map((tests) => ({ tests })),
    proof: { tests: [], onlyDocumentation: false, ...proof },
    statements: [],
    integrity: [],
  } as unknown as Evidence).join(" · ");

test("the headline adds up the checks, and claims proof only for a result that passes", () => {
  const proof = { status: "proven", tests: ["a"] };
  expect(facts("verified", proof, { passed: 1200 }, { passed: 12 })).toBe(
    "1,212 pass · 1 test proves it",
  );
  expect(facts("failed", proof, { passed: 1, failed: 2 })).toBe("2 fail · 1 passes");
  expect(facts("verified", { status: "proven" })).toBe("the check fails without it");
  expect(facts("verified", { ...proof, tests: Array(50).fill("a") })).toBe("50+ tests prove it");
});
