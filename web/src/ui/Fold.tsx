import { Collapsible } from "@base-ui/react/collapsible";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Fold.module.css";

interface Props {
  summary: ReactNode;
  /** Shown under the summary whether it is open or not. */
  note?: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  children: ReactNode;
}

/** A row that opens. What it holds is not mounted until then. */
export function Fold({ summary, note, open, onOpenChange, children }: Props) {
  return (
    <Collapsible.Root open={open} onOpenChange={(next) => onOpenChange?.(next)}>
      <Collapsible.Trigger className={styles.summary}>
        {summary}
        <ChevronRight className={styles.chevron} />
      </Collapsible.Trigger>
      {note}
      <Collapsible.Panel className={styles.panel}>{children}</Collapsible.Panel>
    </Collapsible.Root>
  );
}
