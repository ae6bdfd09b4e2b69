// What fills a place that has no content: because it is on its way, absent, or failed to come.

import type { UseQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Loading } from "./Loading";
import { FailureNotice } from "./Notice";
import styles from "./Placeholder.module.css";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** `h1` when this is the whole page. */
  as?: "h1" | "strong";
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, as: Title = "strong", action, children }: EmptyProps) {
  return (
    <div className={styles.empty}>
      <span className={styles.emblem}>
        <Icon />
      </span>
      <Title className={styles.title}>{title}</Title>
      {children && <p className="muted">{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

export type Pending = Pick<UseQueryResult, "error"> & { refetch: () => unknown };

interface AwaitingProps {
  query: Pending;
  /** Another way out of a failure than Retry. */
  action?: ReactNode;
}

/** Stands in for a query that has no data yet. */
export function Awaiting({ query, action }: AwaitingProps) {
  if (!query.error) return <Loading />;
  return (
    <div className={styles.failed}>
      <FailureNotice error={query.error} retry={query.refetch} />
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}
