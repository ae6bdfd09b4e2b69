import { useMutation, useQuery } from "@tanstack/react-query";
import { ListChecks, Trash2 } from "lucide-react";
import { hub } from "@/api/hub";
import { detailsQuery, reread } from "@/api/queries";
import type { Repository } from "@/api/schema.gen";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { FailureNotice } from "@/ui/Notice";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { Code } from "@/ui/Sentence";
import styles from "./evidence.module.css";

interface Props {
  repository: Repository;
  onClose: () => void;
}

export function KnownFailures({ repository: { id, name }, onClose }: Props) {
  const details = useQuery(detailsQuery(id));
  const known = details.data?.knownFailures;
  const remove = useMutation({
    // The list is replaced whole, so it is read first: another page may have added to it.
    mutationFn: async (test: string) => {
      const { knownFailures } = await hub.details(id, undefined);
      await hub.setKnownFailures(id, { tests: knownFailures.filter((other) => other !== test) });
      await reread(["details", id]);
    },
  });
  return (
    <Dialog
      title={`Known failures in ${name}`}
      description={
        <>
          Each is excused for as long as it fails on the base too. <Code>.muster/config.json</Code>{" "}
          may name more.
        </>
      }
      onClose={onClose}
    >
      {!known && <Awaiting query={details} />}
      {known?.length === 0 && (
        <Empty icon={ListChecks} title="None is marked">
          A result offers Mark as known when a test fails on the base too.
        </Empty>
      )}
      {known && known.length > 0 && (
        <ul className={styles.tests}>
          {known.map((test) => (
            <li key={test} className="row">
              <code className="grow">{test}</code>
              <Button
                variant="quiet"
                icon={Trash2}
                label={`Remove ${test}`}
                busy={remove.isPending}
                onClick={() => remove.mutate(test)}
              />
            </li>
          ))}
        </ul>
      )}
      {remove.error && <FailureNotice error={remove.error} />}
    </Dialog>
  );
}
