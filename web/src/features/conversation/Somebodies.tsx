import type { ReactNode } from "react";
import { Avatar } from "@/ui/Avatar";
import styles from "./lists.module.css";
import type { Somebody } from "./roster";

interface Props {
  label: string;
  list: Somebody[];
  action: (somebody: Somebody) => ReactNode;
}

/** People and agents, each with something to do about them. */
export function Somebodies({ label, list, action }: Props) {
  if (list.length === 0) return null;
  return (
    <ul className={styles.somebodies} aria-label={label}>
      {list.map((somebody) => (
        <li key={somebody.id} className="row">
          <Avatar name={somebody.name} agent={Boolean(somebody.ownerId)} />
          <span className="grow truncate">
            {somebody.name} <span className="muted">{somebody.detail}</span>
          </span>
          {action(somebody)}
        </li>
      ))}
    </ul>
  );
}
