import { useState } from "react";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import type { EnrolledMachine } from "@/api/schema.gen";
import { NamingDialog } from "@/ui/NamingDialog";
import { LinkDialog } from "./LinkDialog";

export default function AddMachineDialog({ onClose }: { onClose: () => void }) {
  const [enrolled, setEnrolled] = useState<EnrolledMachine>();
  if (enrolled) return <LinkDialog enrolled={enrolled} onClose={onClose} />;

  async function add(name: string) {
    const added = await hub.addMachine(name);
    await reread(["machines"]);
    setEnrolled(added);
  }
  return (
    <NamingDialog
      title="Add a machine"
      description="Your agents work on a computer of yours, which dials this hub and opens no port."
      confirm="Add machine"
      placeholder="laptop"
      stays
      create={add}
      onClose={onClose}
    />
  );
}
