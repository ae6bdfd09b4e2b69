import { FolderPicker } from "@/features/repositories/FolderPicker";
import { useOpenFolder } from "./open";

export default function OpenDialog(props: { machineId: string; onClose: () => void }) {
  const open = useOpenFolder();
  return (
    <FolderPicker
      {...props}
      title="Review a folder"
      description="A repository shows its changes, and any other folder its files."
      confirm="Review"
      anyMachine
      onPick={(path, machineId) => open({ machineId, path })}
    />
  );
}
