import type { ReactNode } from "react";
import styles from "./inline.module.css";

export function Code({ children }: { children: ReactNode }) {
  return <code className={styles.code}>{children}</code>;
}

/** Muster's own words, in which `backticks` mark a command or a name. */
export function Sentence({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, place) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: a part is nothing but its place in the text
    place % 2 ? <Code key={place}>{part}</Code> : part,
  );
}
