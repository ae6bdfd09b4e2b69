// An edit replaces only the value that its writer saw. The hub checks the revision of the whole
// task, so when another field is what changed, the edit goes again on the new revision.

import { failedWith } from "@/api/client";
import { queryClient } from "@/api/queries";
import type { Task, TaskChange } from "@/api/schema.gen";
import { rememberTask, taskQuery, tasks } from "@/api/tasks";

export type Editable = keyof Task & Exclude<keyof TaskChange, "revision">;

export interface Edit<Name extends Editable> {
  /** The value that the writer started from. */
  was: Task[Name];
  value: Task[Name];
}

const same = (one: unknown, other: unknown) =>
  JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** Somebody else has given the field a third value. */
export const clashes = <Name extends Editable>(now: Task[Name], { was, value }: Edit<Name>) =>
  !same(now, was) && !same(now, value);

export class Clash extends Error {}

export async function saveField<Name extends Editable>(
  seen: Task,
  name: Name,
  edit: Edit<Name>,
  also?: Pick<TaskChange, "before">,
): Promise<Task> {
  const known = queryClient.getQueryData(taskQuery(seen.id).queryKey);
  let task = known && known.revision > seen.revision ? known : seen;
  for (;;) {
    if (clashes(task[name], edit)) throw new Clash(`Somebody else changed #${task.number} first.`);
    try {
      const change = { revision: task.revision, [name]: edit.value, ...also };
      const saved = await tasks.change(task.id, change);
      rememberTask(saved);
      return saved;
    } catch (error) {
      const fresh = failedWith(error, "conflict") && (await tasks.get(task.id));
      if (!fresh || fresh.revision === task.revision) throw error;
      rememberTask(fresh);
      task = fresh;
    }
  }
}
