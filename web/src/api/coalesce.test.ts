import { expect, test, vi } from "vitest";
import { coalesce } from "./coalesce";

test("a burst runs the work at once and once more after its last call", async () => {
  vi.useFakeTimers();
  let latest = 0;
  const seen: number[] = [];
  const call = coalesce(async () => seen.push(latest), 100);
  for (latest = 1; latest < 50; latest++) call();
  await vi.runAllTimersAsync();
  expect(seen).toEqual([1, 50]);
  call();
  expect(seen).toHaveLength(3);
});
