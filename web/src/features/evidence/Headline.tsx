import type { Run } from "@/api/schema.gen";
import { currentEvidence } from "@/features/run/evidence";
import { verdictLook } from "@/features/run/looks";
import { StatusIcon } from "@/ui/Status";
import styles from "./evidence.module.css";
import { headlineFacts } from "./words";

/** The verdict and its figures, in one line. */
export function Headline({ run }: { run: Run }) {
  const look = verdictLook(run);
  const evidence = currentEvidence(run.results[0]);
  return (
    <span className={styles.headline}>
      <StatusIcon look={look} />
      <span className="truncate">
        <strong>{look.word}</strong>
        {evidence && headlineFacts(evidence).map((fact) => ` · ${fact}`)}
      </span>
    </span>
  );
}
