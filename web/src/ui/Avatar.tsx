import { Bot } from "lucide-react";
import styles from "./inline.module.css";

/** Stands beside a name, so it is hidden from screen readers. */
export function Avatar({ name, agent }: { name: string; agent?: boolean }) {
  return (
    <span
      className={styles.avatar}
      data-tone={agent ? "accent" : "neutral"}
      data-initial={agent ? undefined : [...name][0]?.toUpperCase()}
      aria-hidden
    >
      {agent && <Bot />}
    </span>
  );
}
