import type { ReactNode } from "react";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import styles from "./Task.module.css";

interface Props {
  label: string;
  theirs: ReactNode;
  onMine: () => void;
  onTheirs: () => void;
}

/** Two people changed one field, and the later of them chooses. */
export function ClashNotice({ label, theirs, onMine, onTheirs }: Props) {
  return (
    <Notice tone="warn" title={`Somebody else changed the ${label.toLowerCase()} first`}>
      <p>Yours is kept here, and is not saved. Theirs is:</p>
      <div className={styles.theirs}>{theirs}</div>
      <div className={styles.choices}>
        <Button onClick={onMine}>Replace theirs with mine</Button>
        <Button onClick={onTheirs}>Keep theirs</Button>
      </div>
    </Notice>
  );
}
