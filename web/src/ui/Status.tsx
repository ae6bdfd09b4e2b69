// A status is never a colour alone: it always has an icon and a word.

import { LoaderCircle, type LucideIcon } from "lucide-react";
import styles from "./inline.module.css";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export interface Look {
  word: string;
  icon: LucideIcon;
  tone: Tone;
}

export function StatusIcon({ look: { icon: Icon, tone } }: { look: Omit<Look, "word"> }) {
  return (
    <Icon data-tone={tone} className={`${styles.icon} ${Icon === LoaderCircle ? "spin" : ""}`} />
  );
}

export function Badge({ look }: { look: Look }) {
  return (
    <span className={styles.badge} data-tone={look.tone}>
      <StatusIcon look={look} />
      {look.word}
    </span>
  );
}
