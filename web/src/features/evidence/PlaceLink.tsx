import { Link } from "@tanstack/react-router";
import { createContext, use } from "react";
import type { Place } from "@/features/review/address";
import { revealHidden } from "@/text/hidden";
import styles from "./evidence.module.css";

/** Inside a review, takes the reader there without changing what they compare. */
export const VisitContext = createContext<((place: Place) => void) | null>(null);

/** A file or a line of the result, which opens in its review. */
export function PlaceLink({ path, line }: Omit<Place, "side">) {
  const visit = use(VisitContext);
  const address = revealHidden(line ? `${path}:${line}` : path);
  if (visit) {
    return (
      <button
        type="button"
        className={styles.place}
        onClick={() => visit({ path, line, side: "new" })}
      >
        {address}
      </button>
    );
  }
  const search = { panel: "changes", file: path, line: line?.toString() } as const;
  return (
    <Link from="/runs/$runId" search={search} className={styles.place}>
      {address}
    </Link>
  );
}
