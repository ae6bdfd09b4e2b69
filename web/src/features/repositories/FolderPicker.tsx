// The path field is the only state: the list shows its folder, narrowed by its last part.

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { hub } from "@/api/hub";
import { useSettled } from "@/browser/time";
import { useOwnMachines } from "@/features/machine/own";
import { splitPath } from "@/text/format";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Loading } from "@/ui/Loading";
import { FailureNotice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import styles from "./FolderPicker.module.css";

export interface PickerProps {
  machineId: string;
  /** The person may choose another of their machines. */
  anyMachine?: boolean;
  title: string;
  description: string;
  confirm: string;
  onPick: (path: string, machineId: string) => Promise<unknown>;
  onClose: () => void;
  /** Further fields. */
  children?: ReactNode;
}

/** What a daemon of its own calls the list of its allowed folders, which is no folder itself. */
const TOP = "~";

const withSlash = (path: string) => (path === TOP ? "" : path.replace(/\/?$/, "/"));

export function FolderPicker({
  machineId: offered,
  anyMachine,
  title,
  description,
  confirm,
  onPick,
  onClose,
  children,
}: PickerProps) {
  const machines = useOwnMachines() ?? [];
  const [machineId, setMachineId] = useState(offered);
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const [folder, start] = splitPath(useSettled(typed ?? ""));
  const listing = useQuery({
    queryKey: ["folders", machineId, folder],
    queryFn: () => hub.folders(machineId, folder === "~/" ? TOP : folder || undefined),
    placeholderData: keepPreviousData,
  });
  const path = typed ?? (listing.data ? withSlash(listing.data.path) : "");

  const pick = useMutation({
    // Only the machine knows where `~` is, and it answers with the whole path.
    mutationFn: async () => onPick((await hub.folders(machineId, path.trim())).path, machineId),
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
      {anyMachine && machines.length > 1 && (
        <Field label="Machine">
          <Select
            value={machineId}
            choices={machines.map(({ id, name, online }) => ({
              value: id,
              label: name,
              detail: online ? undefined : "Offline",
              disabled: !online,
            }))}
            onChange={(next) => {
              setMachineId(next);
              setTyped(undefined);
            }}
          />
        </Field>
      )}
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
      {children}
      {pick.error && <FailureNotice error={pick.error} />}
    </Dialog>
  );
}
