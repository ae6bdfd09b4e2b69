// The review of a repository or of a run's result: what is compared, and then the change itself.

import { Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { isWorking } from "@/features/run/looks";
import { Button } from "@/ui/Button";
import { Awaiting } from "@/ui/Placeholder";
import { comparisonOf, DEFAULT_COMPARISON, namesRefs } from "./address";
import { Bar } from "./Bar";
import { Change } from "./Change";
import { Frame } from "./Frame";
import { useLive } from "./live";
import { useLatestState } from "./state";
import { useSteering } from "./steering";

interface Props {
  reviewId: string;
  /** The run whose result this is. */
  run?: Run;
  /** Shown before the totals. */
  facts?: ReactNode;
  /** What Escape does once there is nothing left in the review to close. */
  onLeave?: () => void;
}

export function Review({ reviewId, run, facts, onLeave }: Props) {
  const steered = useSteering();
  const { steering, settings, look } = steered;
  const comparison = comparisonOf(settings);
  const working = run && isWorking(run) && !comparison.headRef && !comparison.commit;
  const latest = useLatestState({
    reviewId,
    comparison,
    defaultScope: working ? "all" : undefined,
    revision: run?.results.map(({ commit, worktree }) => [commit, worktree]).join(),
    path: () => steering.place?.path,
  });
  const live = useLive(latest, Boolean(settings.paused));
  const { state } = live;

  const leave = () =>
    settings.fullscreen ? steering.change({ fullscreen: undefined }) : onLeave?.();
  useCommands([
    !state && { label: "Leave", icon: X, keys: "Escape", unlisted: true, perform: leave },
  ]);

  const reset = (settings.scope || namesRefs(comparison)) && (
    <Button icon={Undo2} onClick={() => steering.change(DEFAULT_COMPARISON)}>
      Use the default comparison
    </Button>
  );
  const bar = (
    <Bar
      reviewId={reviewId}
      snapshot={state?.snapshot}
      stale={Boolean(latest.error)}
      steering={steering}
      settings={settings}
      look={look}
    />
  );

  return (
    <Frame settings={settings} bar={bar}>
      {state ? (
        <Change
          {...steered}
          state={state}
          live={live}
          latest={latest}
          run={run}
          facts={facts}
          onLeave={leave}
        />
      ) : (
        <Awaiting query={latest} action={reset} />
      )}
    </Frame>
  );
}
