import { useNavigate } from "@tanstack/react-router";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import { NamingDialog } from "@/ui/NamingDialog";

export default function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  async function create(name: string) {
    const { id } = await hub.addProject(name);
    await reread(["projects"]);
    await navigate({ to: "/settings/projects", hash: id });
  }
  return (
    <NamingDialog
      title="New project"
      description="It groups repositories, and has a board and roles of its own."
      confirm="Create project"
      placeholder="Billing"
      create={create}
      onClose={onClose}
    />
  );
}
