// A review by its id alone, whatever it is of: a repository, a plain folder or a run's result.

import { useQuery } from "@tanstack/react-query";
import { FileX } from "lucide-react";
import type { ComponentProps } from "react";
import { failedWith } from "@/api/client";
import { reviewQuery, runQuery } from "@/api/queries";
import { Directory } from "@/features/directory/Directory";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { useLeaveKey } from "./keys";
import { Review } from "./Review";

type Props = Pick<ComponentProps<typeof Review>, "reviewId" | "onLeave" | "notGit" | "footer">;

function Unread({ query, onLeave }: ComponentProps<typeof Awaiting> & Pick<Props, "onLeave">) {
  useLeaveKey(onLeave);
  if (!failedWith(query.error, "not_found")) return <Awaiting query={query} />;
  return (
    <Empty icon={FileX} title="This review is no longer here">
      It was cleared or replaced, or is no longer shared with you.
    </Empty>
  );
}

function Result({ runId, ...props }: Props & { runId: string }) {
  const run = useQuery(runQuery(runId));
  return run.data ? (
    <Review {...props} run={run.data} />
  ) : (
    <Unread query={run} onLeave={props.onLeave} />
  );
}

export function AnyReview(props: Props) {
  const { reviewId, onLeave } = props;
  const query = useQuery(reviewQuery(reviewId));
  if (!query.data) return <Unread query={query} onLeave={onLeave} />;
  const { kind, runId } = query.data;
  if (kind === "directory")
    return <Directory key={reviewId} reviewId={reviewId} onLeave={onLeave} />;
  if (runId) return <Result key={reviewId} {...props} runId={runId} />;
  return <Review key={reviewId} {...props} />;
}
