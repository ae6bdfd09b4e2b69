// A field of a task that is picked, and saved at once.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Task } from "@/api/schema.gen";
import { toastFailure } from "@/ui/Toasts";
import { ClashNotice } from "./ClashNotice";
import styles from "./Properties.module.css";
import { Clash, type Edit, type Editable, saveField } from "./save";

interface Props<Name extends Editable> {
  task: Task;
  name: Name;
  label: string;
  /** A value in words. */
  say: (value: Task[Name]) => string;
  children: (value: Task[Name], pick: (value: Task[Name]) => void) => ReactNode;
}

export function Property<Name extends Editable>({ task, name, label, say, children }: Props<Name>) {
  const save = useMutation({
    mutationFn: (edit: Edit<Name>) => saveField(task, name, edit),
    scope: { id: `task:${task.id}` },
    onError: (error) => error instanceof Clash || toastFailure(error),
  });
  const clash = save.error instanceof Clash;
  const value = save.variables && (save.isPending || clash) ? save.variables.value : task[name];
  const pick = (next: Task[Name]) => save.mutate({ was: clash ? task[name] : value, value: next });

  return (
    <>
      <dt>{label}</dt>
      <dd className={styles.value}>
        {children(value, pick)}
        {clash && (
          <ClashNotice
            label={label}
            theirs={say(task[name]) || "Nothing"}
            onMine={() => pick(value)}
            onTheirs={save.reset}
          />
        )}
      </dd>
    </>
  );
}
