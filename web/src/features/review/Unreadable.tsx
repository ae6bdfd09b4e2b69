// What stands in for a review that has not been read.

import { CloudOff, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/ui/Button";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { useLeaveKey } from "./keys";
import { outageOf, type useLatestState } from "./state";

interface Props {
  latest: ReturnType<typeof useLatestState>;
  /** Another way out of a failure than Retry. */
  action?: ReactNode;
  onLeave: () => void;
}

export function Unreadable({ latest, action, onLeave }: Props) {
  useLeaveKey(onLeave);
  const outage = outageOf(latest.error);
  if (!outage) return <Awaiting query={latest} action={action} />;
  const retry = (
    <Button icon={RefreshCw} busy={latest.reading} onClick={() => latest.refetch()}>
      Try now
    </Button>
  );
  return (
    <Empty icon={CloudOff} title={outage} action={retry}>
      The work is read from that machine. It appears here by itself once the machine answers.
    </Empty>
  );
}
