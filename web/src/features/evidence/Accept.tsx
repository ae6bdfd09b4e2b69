import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { hub } from "@/api/hub";
import { rememberRun } from "@/api/queries";
import type { Run } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { isActive } from "@/features/run/looks";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";
import styles from "./evidence.module.css";

/** `tree` is that of the evidence on screen, so that nothing unread is accepted. */
export function Accept({ run, tree }: { run: Run; tree: string }) {
  const [note, setNote] = useStored<string>(`accept-note:${run.id}`, "");
  const accept = useMutation({
    mutationFn: () => hub.accept(run.id, { tree, note }),
    onSuccess: (accepted) => {
      rememberRun(accepted);
      setNote("");
    },
  });
  return (
    <Form className={styles.accept} onSubmit={() => accept.mutate()}>
      <Field label="If this is what you meant, accept it">
        <div className="row">
          <Input placeholder="Why (optional)" value={note} onValueChange={(to) => setNote(to)} />
          <Button
            type="submit"
            icon={Check}
            blocked={isActive(run) && "Wait for the run to end."}
            busy={accept.isPending}
          >
            Accept
          </Button>
        </div>
      </Field>
      {accept.error && <FailureNotice error={accept.error} />}
    </Form>
  );
}
