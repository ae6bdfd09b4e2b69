import { useMutation } from "@tanstack/react-query";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { FailureNotice } from "./Notice";

interface Props {
  title: string;
  /** What acting does and does not do. */
  description: string;
  confirm: string;
  act: () => Promise<unknown>;
  onClose: () => void;
}

export function ConfirmDialog({ confirm, act, ...dialog }: Props) {
  const action = useMutation({ mutationFn: act, onSuccess: dialog.onClose });
  return (
    <Dialog
      {...dialog}
      onSubmit={action.mutate}
      actions={
        <Button type="submit" variant="primary" busy={action.isPending}>
          {confirm}
        </Button>
      }
    >
      {action.error && <FailureNotice error={action.error} />}
    </Dialog>
  );
}
