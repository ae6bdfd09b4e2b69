import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, Input } from "@/ui/Field";

export default function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const navigate = useNavigate();
  async function create() {
    const { id } = await hub.addProject(name.trim());
    await reread(["projects"]);
    await navigate({ to: "/settings/projects", hash: id });
  }
  return (
    <ConfirmDialog
      title="New project"
      description="It groups repositories, and has a board and roles of its own."
      confirm="Create project"
      blocked={!name.trim() && "Give it a name."}
      act={create}
      onClose={onClose}
    >
      <Field label="Name">
        <Input placeholder="Billing" value={name} onValueChange={(typed) => setName(typed)} />
      </Field>
    </ConfirmDialog>
  );
}
