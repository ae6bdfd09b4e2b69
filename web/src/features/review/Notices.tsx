// What the reader must know about the state on screen.

import { GitBranch, RefreshCw } from "lucide-react";
import { failedWith } from "@/api/client";
import { Button } from "@/ui/Button";
import { FailureNotice, Notice } from "@/ui/Notice";
import { Sentence } from "@/ui/Sentence";
import type { Live } from "./live";
import { outageOf } from "./state";

interface Read {
  error: Error | null;
  refetch: () => unknown;
}

interface Props {
  /** The read of the review itself. */
  latest: Read;
  /** Other reads, whose failures have no place of their own. */
  reads: Read[];
}

export function ReadNotices({ latest: { error, refetch }, reads }: Props) {
  if (error) {
    const retry = (
      <Button icon={RefreshCw} onClick={() => refetch()}>
        Retry
      </Button>
    );
    const outage = outageOf(error);
    const title = outage
      ? `${outage}, so this view is stale`
      : "This view is stale: it could not be read again";
    return (
      <Notice tone="warn" title={title} action={retry}>
        <p>
          <Sentence text={outage ? "It catches up by itself. Your drafts stay." : error.message} />
        </p>
      </Notice>
    );
  }
  // A state that is no longer kept is replaced, or has a notice of its own.
  const failed = reads.find((read) => read.error && !failedWith(read.error, "conflict"));
  return failed?.error && <FailureNotice error={failed.error} retry={failed.refetch} />;
}

export function LiveNotices({ live, ...reads }: Props & { live: Live }) {
  return (
    <>
      {live.formerHead && (
        <Notice
          tone="accent"
          icon={GitBranch}
          title={`Now following \`${live.state?.snapshot.headRef}\``}
          action={<Button onClick={live.dismissFormerHead}>Dismiss</Button>}
        >
          <p>
            <Sentence text={`The branch was switched or renamed. It was \`${live.formerHead}\`.`} />
          </p>
        </Notice>
      )}
      {live.expired && (
        <Notice
          tone="warn"
          title="The state at which you paused is no longer kept"
          action={
            <Button icon={RefreshCw} onClick={live.refresh}>
              Refresh
            </Button>
          }
        >
          Refresh to read on. Your drafts stay.
        </Notice>
      )}
      <ReadNotices {...reads} />
    </>
  );
}
