// Why there is nothing to read, and what to do about it.

import { CircleCheck, EyeOff, FileDiff, ListFilter } from "lucide-react";
import type { Run, Scope } from "@/api/schema.gen";
import { isActive } from "@/features/run/looks";
import { plural, shortRef } from "@/text/format";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Placeholder";
import { Sentence } from "@/ui/Sentence";
import type { Settings } from "./address";
import { WHY_OMITTED } from "./Omitted";
import type { ReviewState } from "./state";
import type { Steering } from "./steering";

interface Props {
  state: ReviewState;
  viewed: number;
  steering: Steering;
  run: Run | undefined;
}

function whyEmpty({ snapshot, reading }: ReviewState): string {
  if (reading.commit) return "This commit changes no file.";
  const [base, head] = [snapshot.baseRef, snapshot.headRef].map((ref) => `\`${shortRef(ref)}\``);
  const reasons: Record<Scope, string> = {
    all: `The working tree is the same as ${base}. Edits appear here as they happen, or you can compare something else from the bar above.`,
    branch: `${head} adds nothing to ${base}. You can compare something else from the bar above.`,
    working: "Everything in the working tree is committed.",
    staged: "Nothing is staged.",
    unstaged: "Every edit is staged or committed.",
  };
  return reasons[snapshot.scope];
}

export function NoFiles({ state, viewed, steering, run }: Props) {
  const { snapshot, reading } = state;
  const offer = (label: string, change: Partial<Settings>) => (
    <Button onClick={() => steering.change(change)}>{label}</Button>
  );

  if (state.files.length > 0) {
    const clear = offer("Clear the filter", { filter: undefined });
    return (
      <Empty icon={ListFilter} title="No file matches the filter" action={clear}>
        It hides {plural(state.files.length, "changed file")}.
      </Empty>
    );
  }
  if (reading.sinceViewed && viewed > 0) {
    const whole = offer("Show the whole change", { sinceViewed: undefined });
    return (
      <Empty icon={CircleCheck} title="Nothing new since you looked" action={whole}>
        You have viewed every file as it is now. Further edits will appear here.
      </Empty>
    );
  }
  if (snapshot.omitted) {
    return (
      <Empty icon={EyeOff} title="Every changed file was left out">
        {WHY_OMITTED}
      </Empty>
    );
  }
  if (run && isActive(run) && snapshot.scope === "all") {
    return (
      <Empty icon={FileDiff} title="No changes yet">
        The agent's edits appear here as it makes them.
      </Empty>
    );
  }
  const action = reading.ignoreWhitespace
    ? offer("Show changes of whitespace", { ignoreWhitespace: undefined })
    : snapshot.checkedOut &&
      !reading.commit &&
      (snapshot.scope === "branch" ? snapshot.dirty : snapshot.scope !== "all") &&
      offer("Show all changes", { scope: "all" });
  return (
    <Empty icon={FileDiff} title="No changes" action={action}>
      <Sentence
        text={reading.ignoreWhitespace ? "Changes of whitespace are ignored." : whyEmpty(state)}
      />
    </Empty>
  );
}
