import { useQuery } from "@tanstack/react-query";
import { ListChecks } from "lucide-react";
import { hub } from "@/api/hub";
import { queryClient } from "@/api/queries";
import type { CheckChoice } from "@/api/schema.gen";
import { Button } from "@/ui/Button";
import { FailureNotice } from "@/ui/Notice";
import styles from "./evidence.module.css";
import { Statements } from "./Statements";

interface Props {
  repositoryId: string;
  choice: CheckChoice;
  blocked: string | false;
}

/** Changing the choice, like leaving, ends the commands and drops what they showed. */
export function Validate({ repositoryId, choice, blocked }: Props) {
  const queryKey = ["validation", repositoryId, choice];
  const { data, error, isFetching, refetch } = useQuery({
    queryKey,
    queryFn: ({ signal }) => hub.validate(repositoryId, choice, signal),
    enabled: false,
    gcTime: 0,
  });
  const validation = isFetching || error ? undefined : data;
  const outcome = validation?.runs
    ? "The commands run. On the base, before any change:"
    : "The commands do not run as they are. On the base, before any change:";
  return (
    <section aria-label="Validation">
      <div className={styles.validate}>
        <Button icon={ListChecks} blocked={blocked} busy={isFetching} onClick={() => refetch()}>
          Validate commands
        </Button>
        {isFetching && (
          <Button variant="quiet" onClick={() => queryClient.cancelQueries({ queryKey })}>
            Cancel
          </Button>
        )}
        <span role="status" className="muted">
          {isFetching && "Running them on the base…"}
          {validation && outcome}
          {!isFetching && !validation && "Tries them on the base, with no agent."}
        </span>
      </div>
      {error && !isFetching && <FailureNotice error={error} />}
      {validation && <Statements evidence={validation} />}
    </section>
  );
}
