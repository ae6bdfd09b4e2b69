// A small repository with a real bug, and the turn in which an agent fixes it.

const MONEY = `/** Amounts are whole cents. */
export function formatCents(cents) {
  return (cents / 100).toFixed(2);
}

export function percentOf(cents, percent) {
  return Math.floor((cents * percent) / 100);
}
`;

const INVOICE = `import { percentOf } from "./money.js";

export function subtotal(lines) {
  return lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
}

export function total(lines, vatPercent) {
  let vat = 0;
  for (const line of lines) {
    vat += percentOf(line.cents * line.quantity, vatPercent);
  }
  return subtotal(lines) + vat;
}

export function isOverdue(invoice, today) {
  return !invoice.paid && invoice.due < today;
}
`;

const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/invoice.js";

test("adds VAT to the subtotal", () => {
  assert.equal(total([{ cents: 1000, quantity: 2 }], 20), 2400);
});
`;

const NEW_TEST = `
test("rounds VAT once, on the subtotal", () => {
  const line = { cents: 333, quantity: 1 };
  assert.equal(total([line, line, line], 20), 1199);
});
`;

export const BILLING = {
  "package.json": '{ "name": "billing", "type": "module" }\n',
  ".muster/config.json": '{ "check": "node --test" }\n',
  "src/money.js": MONEY,
  "src/invoice.js": INVOICE,
  "test/invoice.test.js": TESTS,
};

export const FIXED_MONEY = MONEY.replace("Math.floor", "Math.round");

const FIXED_INVOICE = INVOICE.replace(
  / {2}let vat = 0;.*\+ vat;\n/s,
  "  // Rounding each line would lose up to a cent for every one.\n  const net = subtotal(lines);\n  return net + percentOf(net, vatPercent);\n",
);

export const FIX = [
  { think: "A cent goes missing, so something rounds too early." },
  { tool: { title: "Read src/invoice.js", kind: "read", output: INVOICE } },
  {
    tool: { title: "Search for percentOf", kind: "search", output: "src/invoice.js\nsrc/money.js" },
  },
  { write: { path: "src/invoice.js", text: FIXED_INVOICE } },
  { write: { path: "src/money.js", text: FIXED_MONEY } },
  { write: { path: "test/invoice.test.js", text: TESTS + NEW_TEST } },
  { usage: { input: 18_400, cached: 52_000, output: 1900, cost: 0.14 } },
  { say: "VAT was rounded down on every line, so the lost fractions added up.\n\n" },
  {
    say: "- `total` now takes VAT once, on the subtotal.\n- `percentOf` rounds to the nearest cent.\n",
  },
  { say: "- A new test covers three lines of 3.33 at 20%." },
];
