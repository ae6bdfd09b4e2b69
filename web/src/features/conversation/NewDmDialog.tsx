import { useMutation } from "@tanstack/react-query";
import { conversations } from "@/api/conversations";
import { useMe } from "@/api/queries";
import { Dialog } from "@/ui/Dialog";
import { FailureNotice } from "@/ui/Notice";
import { useOpenChannel } from "./open";
import { type Somebody, useRoster } from "./roster";
import { SomebodyPicker } from "./SomebodyPicker";

export default function NewDmDialog({ onClose }: { onClose: () => void }) {
  const { memberId } = useMe();
  const others = useRoster().filter(({ id }) => id !== memberId);
  const open = useOpenChannel();
  const start = useMutation({
    mutationFn: async ({ id, ownerId }: Somebody) =>
      open(await conversations.dm(ownerId ? { agentId: id } : { memberId: id })),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="New direct message"
      description="With a person, or with an agent, which then gets every message."
      onClose={onClose}
    >
      <SomebodyPicker label="To" among={others} onPick={start.mutate} />
      {start.error && <FailureNotice error={start.error} />}
    </Dialog>
  );
}
