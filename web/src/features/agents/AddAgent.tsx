import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { split } from "shlex";
import { hub } from "@/api/hub";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { FailureNotice } from "@/ui/Notice";
import { rereadAgents } from "./health";

function words(command: string): string[] {
  try {
    return split(command);
  } catch {
    throw new Error("The command ends inside a quote or with a backslash. Close it and try again.");
  }
}

function AddAgentDialog({ machineId, onClose }: { machineId: string; onClose: () => void }) {
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const add = useMutation({
    mutationFn: async () => {
      await hub.addAgent({ machineId, name: name.trim(), command: words(command) });
      await rereadAgents();
    },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Add an ACP agent"
      description="Any program that speaks the Agent Client Protocol on its standard streams."
      onClose={onClose}
      onSubmit={add.mutate}
      actions={
        <Button
          type="submit"
          variant="primary"
          busy={add.isPending}
          blocked={!(name.trim() && command.trim()) && "Give it a name and a command."}
        >
          Add agent
        </Button>
      }
    >
      <Field label="Name">
        <Input placeholder="goose" value={name} onValueChange={(typed) => setName(typed)} />
      </Field>
      <Field
        label="Command"
        hint="Quote an argument that holds spaces. No shell runs it, so variables and ~ are not expanded."
      >
        <Input
          code
          placeholder="goose acp"
          value={command}
          onValueChange={(typed) => setCommand(typed)}
        />
      </Field>
      {add.error && <FailureNotice error={add.error} />}
    </Dialog>
  );
}

export function AddAgent({ machineId }: { machineId: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="quiet" icon={Plus} onClick={() => setOpen(true)}>
        Add an ACP agent
      </Button>
      {open && <AddAgentDialog machineId={machineId} onClose={() => setOpen(false)} />}
    </>
  );
}
