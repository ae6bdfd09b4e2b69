import { Link, useSearch } from "@tanstack/react-router";
import { ArrowDown, FileDiff, Hand, Paperclip } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { Delivery, Run } from "@/api/schema.gen";
import { useFollowEnd } from "@/browser/follow";
import { useHasTeam } from "@/features/people/team";
import { formatMoment, splitPath } from "@/text/format";
import { Avatar } from "@/ui/Avatar";
import { Button, buttonLook } from "@/ui/Button";
import { Chips } from "@/ui/Chips";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import { ApprovalCard } from "./ApprovalCard";
import { useRunAccess } from "./access";
import type { RunActions } from "./actions";
import { NotYours } from "./ConversationLink";
import { conversation } from "./conversation";
import { EndedCard } from "./EndedCard";
import { endedEarly, finishedResult, isWorking } from "./looks";
import { Reply } from "./Reply";
import { ResultCard } from "./ResultCard";
import { StepRow } from "./StepRow";
import styles from "./Thread.module.css";

const DELIVERIES: Record<Delivery, string> = {
  queued: "Queued, not yet read",
  steered: "Joined the running turn",
  delivered: "Delivered",
};

/** Where the agent finds an attachment, which the person knows only by its name. */
const ATTACHMENT_FOLDER = /^\.muster-context\/attachments\//;

interface SaidProps {
  name: string;
  agent?: boolean;
  at: string | null | undefined;
  note?: string;
  children: ReactNode;
}

function Said({ name, agent, at, note, children }: SaidProps) {
  return (
    <article className={styles.said}>
      <Avatar name={name} agent={agent} />
      <p className={styles.byline}>
        <strong>{name}</strong>
        <span>{[at && formatMoment(at), note].filter(Boolean).join(" · ")}</span>
      </p>
      <div className={styles.words}>{children}</div>
    </article>
  );
}

function Written({ text, files }: { text: string; files: string[] }) {
  return (
    <>
      <p className={styles.written}>{text}</p>
      <Chips
        label="Files"
        icon={Paperclip}
        names={files.map((path) => path.replace(ATTACHMENT_FOLDER, ""))}
      />
    </>
  );
}

export function Thread({ run, actions }: { run: Run; actions: RunActions }) {
  const { area, following, atEnd, toEnd } = useFollowEnd<HTMLDivElement>();
  const reply = useRef<HTMLTextAreaElement>(null);
  const result = finishedResult(run);
  const panel = useSearch({ from: "/runs/$runId", select: (search) => search.panel });
  const [approval] = run.approvals;
  const agent = run.agents[0]?.name ?? "The agent";
  const { owned, owner } = useRunAccess(run);
  // A run does not say whose words it was given. Its conversation does.
  const team = useHasTeam();
  const origin = `in ${splitPath(run.repo)[1]}, from ${run.base.name}${run.base.uncommitted ? " with uncommitted changes" : ""}`;

  return (
    <>
      <div ref={area} className={styles.area}>
        <div className={styles.thread}>
          <Said name={team ? "Task" : "You"} at={run.createdAt} note={origin}>
            <Written text={run.task} files={run.context} />
          </Said>
          {conversation(run).map((part) => {
            switch (part.type) {
              case "step":
                return (
                  <StepRow
                    key={part.key}
                    run={run}
                    step={part.step}
                    owned={owned}
                    following={following}
                  />
                );
              case "answer":
                return (
                  <Said key={part.key} agent name={agent} at={part.step.endedAt}>
                    <Markdown text={part.text} />
                  </Said>
                );
              default:
                return (
                  <Said
                    key={part.key}
                    name={team ? "Reply" : "You"}
                    at={part.message.sentAt}
                    note={DELIVERIES[part.message.delivery]}
                  >
                    <Written text={part.message.text} files={part.message.attachments} />
                  </Said>
                );
            }
          })}
          <div className={styles.cards}>
            {run.status === "queued" && (
              <Notice
                tone="neutral"
                title="Waiting for a free slot"
                action={
                  owned && (
                    <Link
                      to="/settings/machines/$machineId"
                      params={{ machineId: run.machineId }}
                      {...buttonLook()}
                    >
                      Change the slots
                    </Link>
                  )
                }
              >
                It goes on by itself when other work on this machine ends.
              </Notice>
            )}
            {!owned && run.status === "waiting" && (
              <Notice
                tone="neutral"
                icon={Hand}
                title={`${agent} waits for ${owner} to allow an action`}
              />
            )}
            {owned && approval && (
              <ApprovalCard key={approval.id} run={run} agent={agent} approval={approval} />
            )}
            {endedEarly(run) && (
              <EndedCard run={run} actions={actions} onReply={() => reply.current?.focus()} />
            )}
            {result && <ResultCard run={run} result={result} />}
            {run.status === "running" && run.results.length > 0 && !result && !panel && (
              <p>
                <Link from="/runs/$runId" search={{ panel: "changes" }} {...buttonLook("quiet")}>
                  <FileDiff />
                  Watch the changes
                </Link>
              </p>
            )}
          </div>
        </div>
      </div>
      <div className={styles.foot}>
        {!atEnd && isWorking(run) && (
          <div className={styles.latest}>
            <Button icon={ArrowDown} onClick={toEnd}>
              {owned && approval ? "An action needs you" : "Follow the run"}
            </Button>
          </div>
        )}
        {owned ? (
          <Reply ref={reply} run={run} agent={agent} onSent={toEnd} />
        ) : (
          <NotYours run={run} agent={agent} />
        )}
      </div>
    </>
  );
}
