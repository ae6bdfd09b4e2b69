/** For `memo`: what is already drawn in full stays so when the reader speeds up. */
export function sameOrHurried<Props extends { hurried: boolean }>(before: Props, after: Props) {
  for (const key in after) {
    if (before[key] !== after[key] && !(key === "hurried" && after.hurried)) return false;
  }
  return true;
}
