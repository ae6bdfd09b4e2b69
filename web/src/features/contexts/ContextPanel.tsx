// The review contexts of a thread or a task, one at a time. It is not a dialog, since the keys of a
// review must work in it.

import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { FileDiff, FileX, Lock, Maximize2, Replace, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { failedWith } from "@/api/client";
import type { ReviewContext, ReviewSnapshot } from "@/api/schema.gen";
import { AnyReview } from "@/features/review/AnyReview";
import { useLeaveKey } from "@/features/review/keys";
import { Button, iconLinkLook } from "@/ui/Button";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { Select } from "@/ui/Select";
import { LATEST, useChosenReview } from "./choice";
import styles from "./contexts.module.css";
import { PullRequestLink } from "./PullRequestLink";

type Contexts = UseQueryResult<ReviewContext[]>;

/** The hub does not say which of the two it is, and neither does the page. */
const isHidden = ({ error }: Contexts) =>
  failedWith(error, "not_found") || failedWith(error, "forbidden");

/** Why no review is shown. `gone` is the one that was, if there was one. */
function Absent({ contexts, gone }: { contexts: Contexts; gone: ReviewContext | undefined }) {
  const chosen = useChosenReview();
  useLeaveKey(chosen.close);
  if (isHidden(contexts))
    return (
      <Empty icon={Lock} title="You do not have permission to review this">
        A maintainer of the project can give you access.
      </Empty>
    );
  if (!contexts.data) return <Awaiting query={contexts} />;

  const successor = contexts.data.find((one) => one.sourceAgentId === gone?.sourceAgentId);
  const next = successor ?? contexts.data[0];
  const open = next && (
    <Button variant="primary" onClick={() => chosen.open(next.id)}>
      Open {next.label}
    </Button>
  );
  if (successor)
    return (
      <Empty icon={Replace} title="This review was replaced" action={open}>
        {successor.sourceAgent} now points to other work, which has its own comments.
      </Empty>
    );
  if (chosen.id !== LATEST)
    return (
      <Empty icon={FileX} title="This review is no longer here" action={open}>
        {gone ? `${gone.sourceAgent} has cleared it.` : "Its agent has cleared or replaced it."}
      </Empty>
    );
  return (
    <Empty icon={FileDiff} title="Nothing to review yet">
      An agent's work appears here when it has a result, or points to where its work is.
    </Empty>
  );
}

interface Props {
  contexts: Contexts;
  /** Stands under the diff. */
  footer?: (context: ReviewContext, snapshot: ReviewSnapshot) => ReactNode;
}

export default function ContextPanel({ contexts, footer }: Props) {
  const chosen = useChosenReview();
  const all = contexts.data ?? [];
  const context = chosen.id === LATEST ? all[0] : all.find(({ id }) => id === chosen.id);
  const [last, setLast] = useState(context);
  if (context && context !== last) setLast(context);

  // Another context may become the most recent, and must not take the place of this one.
  const unnamed = chosen.id === LATEST ? context?.id : undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: `open` is new in every render
  useEffect(() => {
    if (unnamed) void chosen.open(unnamed, true);
  }, [unnamed]);

  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus(), []);

  return (
    <section ref={panel} className={styles.panel} aria-label="Review" tabIndex={-1}>
      <header className={styles.bar} data-chrome>
        {context && all.length > 1 ? (
          <div className={styles.title}>
            <Select
              label="Which review"
              icon={FileDiff}
              value={context.id}
              choices={all.map(({ id, label, sourceAgent }) => ({
                value: id,
                label,
                detail: `from ${sourceAgent}`,
              }))}
              onChange={(id) => chosen.open(id)}
            />
          </div>
        ) : (
          <h2 className="truncate">{context?.label ?? "Review"}</h2>
        )}
        <span className={styles.source}>{context && `from ${context.sourceAgent}`}</span>
        {context && <PullRequestLink context={context} />}
        {context && (
          <Link
            to="/reviews/$reviewId"
            params={{ reviewId: context.id }}
            search={(search: object) => ({ ...search, review: undefined, tab: undefined })}
            {...iconLinkLook("Open on a full page")}
          >
            <Maximize2 />
          </Link>
        )}
        <Button
          variant="quiet"
          icon={X}
          label="Close the review"
          shortcut="Escape"
          onClick={chosen.close}
        />
      </header>
      {context ? (
        <AnyReview
          key={context.id}
          reviewId={context.id}
          onLeave={chosen.close}
          footer={footer && ((snapshot) => footer(context, snapshot))}
        />
      ) : (
        <Absent contexts={contexts} gone={last?.id === chosen.id ? last : undefined} />
      )}
    </section>
  );
}
