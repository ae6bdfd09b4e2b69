import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { failedWith } from "@/api/client";
import { runQuery } from "@/api/queries";
import type { Run } from "@/api/schema.gen";
import { NotFound } from "@/app/DeadEnds";
import { PageBar } from "@/ui/Page";
import { Awaiting } from "@/ui/Placeholder";

export function WithRun({ runId, children }: { runId: string; children: (run: Run) => ReactNode }) {
  const run = useQuery(runQuery(runId));
  if (run.data) return children(run.data);
  if (failedWith(run.error, "not_found") || failedWith(run.error, "invalid_request"))
    return <NotFound what="run" />;
  return (
    <>
      <PageBar />
      <Awaiting query={run} />
    </>
  );
}
