// How a task's status and the state of its review read.

import { Circle, CircleCheck, CircleDashed, CircleDot, Contrast } from "lucide-react";
import type { Task, TaskStatus } from "@/api/schema.gen";
import { POST_LOOKS } from "@/features/conversation/looks";
import { shortCommit } from "@/text/format";
import type { Look } from "@/ui/Status";

export const TASK_LOOKS: Record<TaskStatus, Look> = {
  backlog: { word: "Backlog", icon: CircleDashed, tone: "neutral" },
  todo: { word: "To do", icon: Circle, tone: "neutral" },
  in_progress: { word: "In progress", icon: Contrast, tone: "warn" },
  in_review: { word: "In review", icon: CircleDot, tone: "accent" },
  done: { word: "Done", icon: CircleCheck, tone: "good" },
};

/** The board's columns, from the left. */
export const STATUSES: TaskStatus[] = ["backlog", "todo", "in_progress", "in_review", "done"];

export const taskName = ({ number, title }: Task) => `#${number} ${title}`;

/** A review speaks only for its commit, so it never goes without it. */
export function reviewLook({ reviewRequested, lastReview }: Task): Look | undefined {
  if (reviewRequested) return POST_LOOKS.review_request;
  if (!lastReview) return undefined;
  const commit = shortCommit(lastReview.commit);
  return lastReview.approved
    ? { ...POST_LOOKS.approval, word: `Approved ${commit}` }
    : { ...POST_LOOKS.changes_requested, word: `Changes on ${commit}` };
}

/** Such as "Blocked by #3, #7", when the task depends on some that are not done. */
export function blockedBy({ dependsOn, status }: Task, byId: Map<string, Task>): string | false {
  const open = dependsOn.flatMap((id) => {
    const other = byId.get(id);
    return other && other.status !== "done" ? `#${other.number}` : [];
  });
  return status !== "done" && open.length > 0 && `Blocked by ${open.join(", ")}`;
}

export const byIdOf = (all: Task[] = []) => new Map(all.map((task) => [task.id, task]));
