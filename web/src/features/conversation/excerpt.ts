const LENGTH = 240;

/** The part of `text` around the first of the words in `query`. Those words are at odd places. */
export function excerptOf(text: string, query: string, lead = 60): string[] {
  const words = query.match(/[\p{L}\p{N}]+/gu) ?? [];
  const flat = text.replace(/\s+/g, " ").trim();
  if (words.length === 0) return [flat.slice(0, LENGTH)];
  const wanted = new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})`, "iu");
  const from = Math.max(flat.search(wanted) - lead, 0);
  const to = from + LENGTH;
  return `${from > 0 ? "…" : ""}${flat.slice(from, to)}${to < flat.length ? "…" : ""}`.split(
    wanted,
  );
}
