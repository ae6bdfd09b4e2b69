// A card moves at once, and goes back if the hub refuses.

import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { queryClient } from "@/api/queries";
import type { Task } from "@/api/schema.gen";
import { tasksQuery } from "@/api/tasks";
import { toastProblem } from "@/ui/Toasts";
import { applyMove, type Move } from "./order";
import { saveField } from "./save";

export function useMoves(projectId: string, saved: Task[]) {
  const [unsent, setUnsent] = useState<Move[]>([]);
  const { mutate } = useMutation({
    mutationFn: ({ task, status, before }: Move) =>
      saveField(task, "status", { was: task.status, value: status }, { before }),
    scope: { id: `board:${projectId}` },
    onSuccess: (_task, move) =>
      queryClient.setQueryData(
        tasksQuery(projectId).queryKey,
        (all) => all && applyMove(all, move),
      ),
    onError: (error, { task }) => toastProblem(`#${task.number} was not moved.`, error.message),
    onSettled: (_task, _error, move) => setUnsent((now) => now.filter((one) => one !== move)),
  });
  return {
    all: useMemo(() => unsent.reduce(applyMove, saved), [unsent, saved]),
    move(move: Move) {
      setUnsent((now) => [...now, move]);
      mutate(move);
    },
  };
}
