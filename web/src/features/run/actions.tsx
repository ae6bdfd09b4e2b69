// What a person can do to a run, whichever button, menu or key asks for it.

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { hub } from "@/api/hub";
import { rememberRun } from "@/api/queries";
import type { Run } from "@/api/schema.gen";
import { MergeDialog } from "@/features/merge/MergeDialog";
import { toastFailure } from "@/ui/Toasts";
import { isActive } from "./looks";
import { ResumeDialog } from "./ResumeDialog";

function useAction(run: Run, act: (runId: string) => Promise<Run>) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => act(run.id),
    onSuccess: rememberRun,
    onError: toastFailure,
  });
  return { perform: () => mutate(), busy: isPending };
}

function whyNotMerge(run: Run): string | false {
  const [result] = run.results;
  if (isActive(run)) return "Wait for the run to end, or stop it.";
  return !result?.totals.files && "This run changed nothing.";
}

export function useRunActions(run: Run) {
  const [dialog, setDialog] = useState<"merge" | "limits">();
  const close = () => setDialog(undefined);
  return {
    stop: useAction(run, hub.stop),
    resume: useAction(run, hub.resume),
    archive: useAction(run, hub.archive),
    unarchive: useAction(run, hub.unarchive),
    resumeWithLimits: () => setDialog("limits"),
    merge: {
      perform: () => setDialog("merge"),
      blocked: whyNotMerge(run),
    },
    dialogs: (
      <>
        {dialog === "merge" && <MergeDialog run={run} onClose={close} />}
        {dialog === "limits" && <ResumeDialog run={run} onClose={close} />}
      </>
    ),
  };
}

export type RunActions = ReturnType<typeof useRunActions>;
