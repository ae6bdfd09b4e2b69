import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { FailureNotice } from "@/ui/Notice";

export function SettingRow({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="row">
      <div className="grow">
        <strong>{title}</strong>
        {detail && <p className="muted">{detail}</p>}
      </div>
      {children}
    </div>
  );
}

interface RemoveProps {
  name: string;
  /** What removing it does and does not do. */
  consequence: string;
  remove: () => Promise<unknown>;
}

export function RemoveButton({ name, consequence, remove }: RemoveProps) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const removal = useMutation({ mutationFn: remove, onSuccess: close });
  return (
    <>
      <Button
        variant="quiet"
        icon={Trash2}
        label={`Remove ${name}`}
        onClick={() => setAsking(true)}
      />
      {asking && (
        <Dialog
          title={`Remove ${name}?`}
          description={consequence}
          onClose={close}
          onSubmit={removal.mutate}
          actions={
            <Button type="submit" variant="primary" busy={removal.isPending}>
              Remove
            </Button>
          }
        >
          {removal.error && <FailureNotice error={removal.error} />}
        </Dialog>
      )}
    </>
  );
}
