import type { ReactNode } from "react";
import { useTitle } from "@/browser/title";
import styles from "./Door.module.css";

interface Props {
  title: string;
  lead?: ReactNode;
  /** Another way in. */
  aside?: ReactNode;
  children?: ReactNode;
}

/** A page for somebody who is not in the workspace yet. */
export function Door({ title, lead, aside, children }: Props) {
  useTitle(title);
  return (
    <div className={styles.door}>
      <div className={styles.head}>
        <img src="/icon.svg" alt="Muster" width={44} height={44} />
        <h1>{title}</h1>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {children}
      {aside && <div className={styles.aside}>{aside}</div>}
    </div>
  );
}
