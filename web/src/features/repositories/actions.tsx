// Each action gives the way to open its picker, and the picker to place in the page.

import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import type { Repository } from "@/api/schema.gen";
import { FolderPicker, type PickerProps } from "./FolderPicker";

export function usePicker(props: Omit<PickerProps, "onClose"> | undefined) {
  const [open, setOpen] = useState(false);
  return {
    open: () => setOpen(true),
    picker: open && props && <FolderPicker {...props} onClose={() => setOpen(false)} />,
  };
}

export function useAddRepository(machineId: string, { thenCompose = false } = {}) {
  const navigate = useNavigate();
  return usePicker({
    machineId,
    title: "Add a repository",
    description: "Browse to a git repository, or type its path.",
    confirm: "Add repository",
    onPick: async (path) => {
      const { id } = await hub.addRepository(machineId, path);
      await Promise.all([reread(["projects"]), reread(["settings"])]);
      if (thenCompose) await navigate({ to: "/", search: { repo: id } });
    },
  });
}

export function useRelink(repository: Repository | undefined) {
  return usePicker(
    repository && {
      machineId: repository.machineId,
      title: `Relink ${repository.name}`,
      description: `It was at ${repository.path}. Where is it now?`,
      confirm: "Relink",
      onPick: async (path) => {
        await hub.relink(repository.id, path);
        await Promise.all([reread(["projects"]), reread(["details"])]);
      },
    },
  );
}
