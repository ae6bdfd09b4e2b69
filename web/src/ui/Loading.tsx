import { LoaderCircle } from "lucide-react";
import styles from "./Placeholder.module.css";

export function Loading() {
  return (
    <div className={styles.loading} role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}
