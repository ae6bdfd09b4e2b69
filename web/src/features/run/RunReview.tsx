// A run's result under review. The side panel and the review page are both this.

import { FileDiff, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { Review } from "@/features/review/Review";
import { Empty } from "@/ui/Placeholder";
import { isActive } from "./looks";

interface Props {
  run: Run;
  facts?: ReactNode;
  onLeave: () => void;
}

export default function RunReview(props: Props) {
  const [result] = props.run.results;
  useCommands([
    !result && { label: "Leave", icon: X, keys: "Escape", unlisted: true, perform: props.onLeave },
  ]);
  if (result) return <Review key={result.reviewId} reviewId={result.reviewId} {...props} />;
  return (
    <Empty icon={FileDiff} title="No changes yet">
      {isActive(props.run)
        ? "The agent's edits appear here as it makes them."
        : "The run ended before the agent changed anything."}
    </Empty>
  );
}
