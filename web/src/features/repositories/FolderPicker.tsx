// The path field is the only state: the list shows its folder, narrowed by its last part.

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useRef, useState } from "react";
import { hub } from "@/api/hub";
import { useSettled } from "@/browser/time";
import { splitPath } from "@/text/format";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Loading } from "@/ui/Loading";
import { FailureNotice } from "@/ui/Notice";
import styles from "./FolderPicker.module.css";

export interface PickerProps {
  machineId: string;
  title: string;
  description: string;
  confirm: string;
  onPick: (path: string) => Promise<unknown>;
  onClose: () => void;
}

const withSlash = (path: string) => (path.endsWith("/") ? path : `${path}/`);

export function FolderPicker({
  machineId,
  title,
  description,
  confirm,
  onPick,
  onClose,
}: PickerProps) {
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const [folder, start] = splitPath(useSettled(typed ?? ""));
  const listing = useQuery({
    queryKey: ["folders", machineId, folder],
    queryFn: () => hub.folders(machineId, folder || undefined),
    placeholderData: keepPreviousData,
  });
  const path = typed ?? (listing.data ? withSlash(listing.data.path) : "");

  const pick = useMutation({
    // Only the machine knows where `~` is, and it answers with the whole path.
    mutationFn: async () => onPick((await hub.folders(machineId, path.trim())).path),
    onSuccess: onClose,
  });

  function go(next: string) {
    setTyped(next);
    pick.reset();
    input.current?.focus();
  }

  const parent = listing.data?.parent;
  const folders = listing.data?.folders.filter(({ name }) =>
    name.toLowerCase().includes(start.toLowerCase()),
  );

  return (
    <Dialog
      title={title}
      description={description}
      onClose={onClose}
      onSubmit={pick.mutate}
      actions={
        <Button
          type="submit"
          variant="primary"
          busy={pick.isPending}
          blocked={!path.trim() && "Type a path or pick a folder."}
        >
          {confirm}
        </Button>
      }
    >
      <Field label="Path">
        <Input ref={input} code placeholder="~/code/project" value={path} onValueChange={go} />
      </Field>
      <ul className={styles.folders} aria-label="Folders">
        {parent && (
          <li>
            <button type="button" onClick={() => go(withSlash(parent))}>
              <CornerLeftUp />
              <span className="muted">Parent folder</span>
            </button>
          </li>
        )}
        {folders?.map(({ name, path, isRepository }) => (
          <li key={path}>
            <button
              type="button"
              data-repository={isRepository || undefined}
              onClick={() => go(withSlash(path))}
            >
              {isRepository ? <FolderGit2 /> : <Folder />}
              <span className="grow truncate">{name}</span>
              {isRepository && <span className="muted">Repository</span>}
            </button>
          </li>
        ))}
        {listing.isPending && (
          <li>
            <Loading />
          </li>
        )}
        {listing.error && <li className={styles.note}>{listing.error.message}</li>}
        {folders?.length === 0 && (
          <li className={styles.note}>
            {start ? "No folder here has that name." : "There are no folders inside."}
          </li>
        )}
        {listing.data?.truncated && (
          <li className={styles.note}>There are more folders. Type the whole path to reach one.</li>
        )}
      </ul>
      {pick.error && <FailureNotice error={pick.error} />}
    </Dialog>
  );
}
