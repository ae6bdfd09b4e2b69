// What has been settled about a task: its reviews, and its decisions.

import { useQueries, useQuery } from "@tanstack/react-query";
import { CircleHelp, GitCommitHorizontal, History, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { reread, useRereadOn } from "@/api/queries";
import { reviews } from "@/api/reviews";
import type { Currency, Post, ProjectRole, ReviewContext, Task } from "@/api/schema.gen";
import { recordQuery, tasks } from "@/api/tasks";
import { useStored } from "@/browser/stored";
import { Editor } from "@/features/comments/Editor";
import { POST_LOOKS } from "@/features/conversation/looks";
import { Words } from "@/features/conversation/Message";
import { needsRole } from "@/features/people/roles";
import { useMemberName } from "@/features/people/team";
import { REREAD_MS } from "@/features/review/state";
import { formatMoment, shortCommit } from "@/text/format";
import { Button } from "@/ui/Button";
import { Awaiting } from "@/ui/Placeholder";
import { Code } from "@/ui/Sentence";
import { Badge, type Look } from "@/ui/Status";
import { Part } from "./Part";
import { RequestDialog } from "./RequestDialog";
import styles from "./Task.module.css";

const CURRENCIES: Record<Currency, Look & { meaning: string }> = {
  current: {
    word: "Current",
    icon: GitCommitHorizontal,
    tone: "neutral",
    meaning: "This is still the last commit.",
  },
  outdated: {
    word: "Outdated",
    icon: History,
    tone: "warn",
    meaning: "The work has changed since this commit.",
  },
  unknown: {
    word: "Unknown",
    icon: CircleHelp,
    tone: "neutral",
    meaning: "The machine could not be asked whether this is still the last commit.",
  },
};

/** The last commit of each context. No event says that a review is outdated, but this changes. */
const useHeads = (contexts: ReviewContext[]) =>
  useQueries({
    queries: contexts
      .filter(({ kind }) => kind === "git_repo")
      .map(({ id }) => ({
        queryKey: ["review", id, "head"],
        queryFn: async () => (await reviews.snapshot({ reviewId: id })).headCommit ?? null,
        refetchInterval: REREAD_MS,
      })),
    combine: (heads) => heads.map(({ data, error }) => (error ? "unknown" : data)).join(),
  });

function Entry({ post, children }: { post: Post; children?: ReactNode }) {
  return (
    <li className={styles.entry}>
      <p className={styles.byline}>
        <strong>{post.author.name}</strong>
        {children}
        <span className="muted">{formatMoment(post.createdAt)}</span>
      </p>
      {post.text && <Words text={post.text} />}
    </li>
  );
}

interface Props {
  task: Task;
  role: ProjectRole;
  contexts: ReviewContext[];
}

export function Settled({ task, role, contexts }: Props) {
  const record = useQuery(recordQuery(task));
  const { queryKey } = recordQuery(task);
  const { reviews = [], decisions = [] } = record.data ?? {};
  useRereadOn(useHeads(reviews.length > 0 ? contexts : []), queryKey);
  const reviewer = useMemberName()(task.reviewerId);
  const blocked = needsRole(role, "contributor");
  const [requesting, setRequesting] = useState(false);
  const draftKey = `decision:${task.id}`;
  const [draft] = useStored(draftKey, "");
  const [deciding, setDeciding] = useState<"to focus" | "open">();
  if (!record.data) return <Awaiting query={record} />;

  return (
    <>
      <Part
        title="Reviews"
        action={
          <Button variant="quiet" blocked={blocked} onClick={() => setRequesting(true)}>
            Request a review
          </Button>
        }
      >
        {task.reviewRequested ? (
          <p className="row">
            <Badge look={POST_LOOKS.review_request} />
            {task.reviewerId && <span className="muted">Waiting for {reviewer}</span>}
          </p>
        ) : (
          reviews.length === 0 && <p className="muted">Nobody has reviewed this yet.</p>
        )}
        {reviews.length > 0 && (
          <ul className={styles.rows}>
            {reviews.toReversed().map(({ message, currency }) => {
              const look =
                POST_LOOKS[message.kind === "approval" ? "approval" : "changes_requested"];
              return (
                <Entry key={message.id} post={message}>
                  {/* Only what still holds is in colour. */}
                  <Badge look={currency === "current" ? look : { ...look, tone: "neutral" }} />
                  <Code>{shortCommit(message.commit ?? "")}</Code>
                  <span className="row" title={CURRENCIES[currency].meaning}>
                    <Badge look={CURRENCIES[currency]} />
                  </span>
                </Entry>
              );
            })}
          </ul>
        )}
      </Part>
      <Part
        title="Decisions"
        action={
          <Button
            variant="quiet"
            icon={Plus}
            label="Record a decision"
            blocked={blocked}
            onClick={() => setDeciding("to focus")}
          />
        }
      >
        {decisions.length > 0 ? (
          <ul className={styles.rows}>
            {decisions.map((post) => (
              <Entry key={post.id} post={post} />
            ))}
          </ul>
        ) : (
          <p className="muted">What is settled here is told to the agents that build the task.</p>
        )}
        {(deciding || draft) && (
          <div className={styles.rows}>
            <Editor
              storageKey={draftKey}
              label="The decision"
              submit="Record"
              blocked={blocked}
              onFocused={deciding === "to focus" ? () => setDeciding("open") : undefined}
              onType={() => setDeciding("open")}
              onSend={(text) => tasks.decide(task.id, text).then(() => reread(queryKey))}
              onClose={() => setDeciding(undefined)}
              onLeave={undefined}
            />
          </div>
        )}
      </Part>
      {requesting && <RequestDialog task={task} onClose={() => setRequesting(false)} />}
    </>
  );
}
