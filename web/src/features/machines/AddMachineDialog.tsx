import { useState } from "react";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import type { EnrolledMachine } from "@/api/schema.gen";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, Input } from "@/ui/Field";
import { LinkDialog } from "./LinkDialog";

export default function AddMachineDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [enrolled, setEnrolled] = useState<EnrolledMachine>();
  if (enrolled) return <LinkDialog enrolled={enrolled} onClose={onClose} />;

  async function add() {
    const added = await hub.addMachine(name.trim());
    await reread(["machines"]);
    setEnrolled(added);
  }
  return (
    <ConfirmDialog
      title="Add a machine"
      description="Your agents work on a computer of yours, which dials this hub and opens no port."
      confirm="Add machine"
      blocked={!name.trim() && "Give it a name."}
      stays
      act={add}
      onClose={onClose}
    >
      <Field label="Name">
        <Input placeholder="laptop" value={name} onValueChange={(typed) => setName(typed)} />
      </Field>
    </ConfirmDialog>
  );
}
