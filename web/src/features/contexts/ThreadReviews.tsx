// A thread's or a DM's review contexts: a row under its header, and the overlay that the row opens.

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FileDiff, Folder } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { threadContextsQuery } from "@/api/conversations";
import { useCommands } from "@/features/commands/commands";
import { Loading } from "@/ui/Loading";
import { useChosenReview, useOpener } from "./choice";
import styles from "./contexts.module.css";

const ContextPanel = lazy(() => import("./ContextPanel"));

interface Props {
  channelId: string;
  /** The page, with a place for the row. */
  children: (row: ReactNode) => ReactNode;
}

export function ThreadReviews({ channelId, children }: Props) {
  const contexts = useQuery(threadContextsQuery(channelId));
  const chosen = useChosenReview();
  const isOpen = chosen.id !== undefined;
  const opener = useOpener(isOpen);
  const [first, ...others] = contexts.data ?? [];
  const open = () => chosen.open(first?.id);
  useCommands([
    first && !isOpen && { label: "Review the work", icon: FileDiff, keys: "d", perform: open },
  ]);

  const row = first && (
    <button ref={opener} type="button" className={styles.row} aria-expanded={isOpen} onClick={open}>
      {others.length === 0 && first.kind === "directory" ? <Folder /> : <FileDiff />}
      <strong className="truncate">
        {others.length > 0 ? `${others.length + 1} reviews` : first.label}
      </strong>{" "}
      <span className={styles.source}>
        from {[first, ...others].map(({ sourceAgent }) => sourceAgent).join(", ")}
      </span>{" "}
      <span className={styles.invitation}>
        Review
        <ChevronRight />
      </span>
    </button>
  );

  return (
    <div className={styles.stage}>
      <div className={styles.stage} inert={isOpen}>
        {children(row)}
      </div>
      {isOpen && (
        <div className={styles.overlay}>
          <Suspense fallback={<Loading />}>
            <ContextPanel contexts={contexts} />
          </Suspense>
        </div>
      )}
    </div>
  );
}
