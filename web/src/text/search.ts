/** The query of a URL, with its `?`, or nothing. Values that are absent are left out. */
export function searchOf(values: object): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  const search = new URLSearchParams(given).toString();
  return search && `?${search}`;
}
