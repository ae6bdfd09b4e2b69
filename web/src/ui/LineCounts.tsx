import { formatCount } from "@/text/format";
import styles from "./inline.module.css";

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className={styles.counts}>
      {additions > 0 && <span data-tone="good">+{formatCount(additions)}</span>}
      {deletions > 0 && <span data-tone="bad">−{formatCount(deletions)}</span>}
    </span>
  );
}
