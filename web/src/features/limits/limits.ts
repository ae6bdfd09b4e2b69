import type { Limits } from "@/api/schema.gen";

/** Limits as they are typed. An empty one is not set. */
export type TypedLimits = Partial<Record<keyof Limits, string>>;

export function parseLimits(typed: TypedLimits = {}): Limits {
  return Object.fromEntries(
    Object.entries(typed).flatMap(([name, text]) => (text.trim() ? [[name, Number(text)]] : [])),
  );
}
