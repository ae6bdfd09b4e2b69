import { useMutation } from "@tanstack/react-query";
import { hub } from "@/api/hub";
import { rememberRun } from "@/api/queries";
import type { Recheck, Run } from "@/api/schema.gen";
import { isActive, isRechecking } from "@/features/run/looks";
import { toastFailure } from "@/ui/Toasts";

function whyNot(run: Run): string | false {
  if (isRechecking(run)) return "It is being checked now.";
  if (isActive(run)) return "Wait for the run to end.";
  const [before, last] = run.steps.slice(-2);
  const endedInRecheck = before?.kind === "check" && last?.kind === "check";
  return run.status !== "done" && !endedInRecheck && "Resume the run, and it will be checked.";
}

/** The props of a button that has the result checked again. */
export function useRecheck(run: Run) {
  const { mutate, isPending } = useMutation({
    mutationFn: (how: Recheck) => hub.recheck(run.id, how),
    onSuccess: rememberRun,
    onError: toastFailure,
  });
  return (how: Recheck) => ({ blocked: whyNot(run), busy: isPending, onClick: () => mutate(how) });
}
