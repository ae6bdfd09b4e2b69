import { useInfiniteQuery } from "@tanstack/react-query";
import { runsQuery } from "@/api/queries";
import { RunLinks } from "./RunLinks";
import styles from "./Sidebar.module.css";

const QUERY = { withoutProject: true, archived: false };

/** Runs that were called for in channels and DMs. Nothing until there is one. */
export function LooseRuns({ onNavigate }: { onNavigate: () => void }) {
  const runs = useInfiniteQuery(runsQuery(QUERY));
  if (runs.data?.length === 0 || runs.isPending) return null;
  return (
    <div>
      <h2 className={styles.heading}>Runs from conversations</h2>
      <RunLinks query={QUERY} none="No runs" onNavigate={onNavigate} />
    </div>
  );
}
