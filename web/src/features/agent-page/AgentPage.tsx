// An agent's work: its output target, or without one the folder in which it last worked.

import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Crosshair, FolderGit2, FolderX, Lock, Pencil, Users, X } from "lucide-react";
import { useState } from "react";
import { agentReviewQuery, agents } from "@/api/agents";
import { failedWith } from "@/api/client";
import { reread } from "@/api/queries";
import type { Agent, AgentReview } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { PullRequestLink } from "@/features/contexts/PullRequestLink";
import { PeopleChecklist } from "@/features/people/PeopleChecklist";
import { useHasTeam, useMemberName } from "@/features/people/team";
import { AnyReview } from "@/features/review/AnyReview";
import { RemoveButton } from "@/features/settings/SettingRow";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { AgentFrame } from "./AgentFrame";
import styles from "./AgentPage.module.css";
import { TargetDialog } from "./TargetDialog";

interface Props {
  agent: Agent;
  review: AgentReview;
}

const rereadReview = ({ id }: Agent) => reread(agentReviewQuery(id).queryKey);

function ShareDialog({ agent, review, onClose }: Props & { onClose: () => void }) {
  async function choose(memberId: string, shared: boolean) {
    await (shared ? agents.share : agents.unshare)(agent.id, memberId);
    await rereadReview(agent);
  }
  return (
    <Dialog
      title={`Share the review of ${agent.name}`}
      description="They read what this page shows, live. They cannot change the agent or its target, or see anything else of your machine."
      onClose={onClose}
    >
      <PeopleChecklist chosen={review.readerIds} choose={choose} />
    </Dialog>
  );
}

function Controls({ agent, review }: Props) {
  const { outputTarget, readerIds } = review;
  const team = useHasTeam();
  const [dialog, setDialog] = useState<"target" | "share">();
  const close = () => setDialog(undefined);
  const target = {
    label: outputTarget ? "Change the target" : "Set an output target",
    icon: outputTarget ? Pencil : Crosshair,
    perform: () => setDialog("target"),
  };
  const share = () => setDialog("share");
  useCommands([target, team && { label: "Share this review", icon: Users, perform: share }]);
  return (
    <>
      <Button variant="quiet" icon={target.icon} collapses onClick={target.perform}>
        {target.label}
      </Button>
      {outputTarget && (
        <RemoveButton
          verb="Clear"
          icon={X}
          name="the output target"
          consequence="This page then shows the folder in which the agent last worked, to its readers too. No file changes."
          remove={() => agents.clearTarget(agent.id).then(() => rereadReview(agent))}
        />
      )}
      {team && (
        <Button icon={Users} onClick={share}>
          {readerIds.length > 0 ? `Shared with ${readerIds.length}` : "Share"}
        </Button>
      )}
      {dialog === "target" && <TargetDialog agent={agent} target={outputTarget} onClose={close} />}
      {dialog === "share" && <ShareDialog agent={agent} review={review} onClose={close} />}
    </>
  );
}

function Work({ agent, review, owned }: Props & { owned: boolean }) {
  const { reviewId, outputTarget: target } = review;
  const notGit = (
    <Empty icon={FolderX} title="There is no repository to review">
      {agent.name} has not worked in one yet.{" "}
      {owned
        ? "Mention it, or set an output target."
        : "Its work appears here once it has, or once it has an output target."}
    </Empty>
  );
  return (
    <>
      <section className={styles.source} aria-label="Source" data-chrome>
        <p className="row">
          {target ? <Crosshair /> : <FolderGit2 />}
          <strong>{target ? "Output target" : "Working folder"}</strong>
          <span className="muted truncate" title={target?.rootPath ?? undefined}>
            {target
              ? [target.label, target.rootPath].filter(Boolean).join(" · ")
              : `Where ${agent.name} last worked, since it has no output target`}
          </span>
        </p>
        {target && <PullRequestLink context={target} />}
        {owned && <Controls agent={agent} review={review} />}
      </section>
      <AnyReview key={reviewId} reviewId={reviewId} notGit={target ? undefined : notGit} />
    </>
  );
}

function Reviewed({ agent, owned }: { agent: Agent; owned: boolean }) {
  const review = useQuery(agentReviewQuery(agent.id));
  const owner = useMemberName()(agent.ownerId);
  if (review.data) return <Work agent={agent} review={review.data} owned={owned} />;
  if (!failedWith(review.error, "not_found")) return <Awaiting query={review} />;
  return (
    <Empty icon={Lock} title="This agent's review is not shared with you">
      {owner} can share it. What {agent.name} points at in a conversation is open to everybody
      there.
    </Empty>
  );
}

export function AgentPage() {
  const { agentId } = useParams({ from: "/agents/$agentId" });
  return (
    <AgentFrame agentId={agentId}>
      {(agent, owned) => <Reviewed agent={agent} owned={owned} />}
    </AgentFrame>
  );
}
