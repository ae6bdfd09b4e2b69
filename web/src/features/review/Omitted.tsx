import { plural } from "@/text/format";

export const WHY_OMITTED = "Files named like secrets are shown only to the machine's owner.";

export function Omitted({ count = 0 }: { count: number | undefined }) {
  if (count === 0) return null;
  return <span title={WHY_OMITTED}>{plural(count, "secret file")} left out</span>;
}
