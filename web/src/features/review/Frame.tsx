// The geometry of a review. Its bars have fixed heights, so nothing that fills them moves the diff.

import { type ReactNode, useLayoutEffect } from "react";
import type { Settings } from "./address";
import styles from "./Frame.module.css";

interface Props {
  settings: Pick<Settings, "fullscreen" | "focus">;
  /** A plain folder has nothing to compare, and so no such bar. */
  bar?: ReactNode;
  children: ReactNode;
}

export function Frame({ settings: { fullscreen, focus }, bar, children }: Props) {
  useLayoutEffect(() => {
    const page = document.documentElement;
    page.toggleAttribute("data-fullscreen", Boolean(fullscreen));
    return () => page.removeAttribute("data-fullscreen");
  }, [fullscreen]);
  return (
    <div className={styles.review} data-focus={focus}>
      {bar !== undefined && <div className={styles.bar}>{bar}</div>}
      {children}
    </div>
  );
}

interface PanesProps {
  /** A bar above the status. */
  lead?: ReactNode;
  status?: ReactNode;
  files?: ReactNode;
  /** They float over the foot of the content. */
  notices?: ReactNode;
  /** The content is on its way out. */
  leaving?: boolean;
  children: ReactNode;
}

export function Panes({ lead, status, files, notices, leaving, children }: PanesProps) {
  return (
    <>
      {lead}
      <div className={styles.status}>{status}</div>
      <div className={styles.panes} aria-busy={leaving}>
        <div className={styles.files}>{files}</div>
        <div className={styles.content}>
          {children}
          <div className={styles.notices}>{notices}</div>
        </div>
      </div>
    </>
  );
}
