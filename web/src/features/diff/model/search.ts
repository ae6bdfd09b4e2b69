/** The last index below `count` whose value is at most `limit`, or -1. Values must not fall. */
export function lastAtMost(count: number, valueAt: (index: number) => number, limit: number) {
  let [low, high] = [-1, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (valueAt(middle) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function lastOf<T>(items: readonly T[], measure: (item: T) => number, limit: number) {
  return items[lastAtMost(items.length, (index) => measure(items[index] as T), limit)];
}

export const clamp = (value: number, low: number, high: number) =>
  Math.max(low, Math.min(high, value));
