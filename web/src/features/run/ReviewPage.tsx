import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { ArrowLeft } from "lucide-react";
import type { Run } from "@/api/schema.gen";
import { useTitle } from "@/browser/title";
import { Changes } from "@/features/changes/Changes";
import { useCommands } from "@/features/commands/commands";
import { buttonLook } from "@/ui/Button";
import { useRunActions } from "./actions";
import { RunBar } from "./RunBar";
import { RunBadges } from "./RunFacts";
import { WithRun } from "./WithRun";

function Review({ run }: { run: Run }) {
  useTitle(`Review: ${run.title}`);
  const place = useSearch({ from: "/runs/$runId/review" });
  const navigate = useNavigate({ from: "/runs/$runId/review" });
  const actions = useRunActions(run);
  const back = { to: "/runs/$runId", params: { runId: run.id } } as const;
  useCommands([
    { label: "Back to the run", icon: ArrowLeft, keys: "Escape", perform: () => navigate(back) },
  ]);

  const backLink = (
    <Link
      {...back}
      activeOptions={{ exact: true }}
      aria-label="Back to the run"
      title="Back to the run"
      data-square
      {...buttonLook("quiet")}
    >
      <ArrowLeft />
    </Link>
  );
  return (
    <>
      <RunBar run={run} actions={actions} lead={backLink} />
      <Changes run={run} place={place} onPlace={(search) => navigate({ search })}>
        <RunBadges run={run} />
      </Changes>
      {actions.dialogs}
    </>
  );
}

export function ReviewPage() {
  const { runId } = useParams({ from: "/runs/$runId/review" });
  return <WithRun runId={runId}>{(run) => <Review run={run} />}</WithRun>;
}
