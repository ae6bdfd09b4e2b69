// What Start will do, and what stands in its way.

import { Link } from "@tanstack/react-router";
import { FolderSearch, ShieldAlert } from "lucide-react";
import type { Failure } from "@/api/client";
import type { ApiError, Repository, RepositoryDetails, Trust } from "@/api/schema.gen";
import { canWork, lacksTrust } from "@/features/agents/choice";
import { type AgentWithHealth, PROVIDER_LOOKS, troubleDetail } from "@/features/agents/health";
import { CheckAgain } from "@/features/agents/ProviderRow";
import { sandboxName } from "@/features/agents/trust";
import { useRelink } from "@/features/repositories/actions";
import { plural } from "@/text/format";
import { Button, buttonLook } from "@/ui/Button";
import { ShellCommand } from "@/ui/Copy";
import { FailureNotice, Notice } from "@/ui/Notice";
import { Code, Sentence } from "@/ui/Sentence";
import styles from "./Composer.module.css";
import type { Plan } from "./draft";

interface ForecastProps {
  agent: AgentWithHealth;
  plan: Plan;
  details: RepositoryDetails;
  contextFiles: number;
}

const SANDBOX_CLAUSES = {
  off: "",
  on: ", in a sandbox",
  offline: ", in a sandbox with no network",
};

function checking({ checks, profile, sandbox }: Plan): string {
  const commands = new Intl.ListFormat("en-GB").format(checks.map((check) => `\`${check}\``));
  // Of several commands, some may be optional.
  const verb = checks.length > 1 ? "check the result" : "decides";
  const does = profile?.description.replace(/^./, (first) => first.toLowerCase());
  const depth = profile ? ` The ${profile.name} profile: ${does}` : "";
  return `, then ${commands} ${verb}${SANDBOX_CLAUSES[sandbox]}.${depth}`;
}

export function Forecast({ agent, plan, details, contextFiles }: ForecastProps) {
  const uncommitted = plural(details.uncommittedFiles, "uncommitted file");
  return (
    <p className={styles.forecast}>
      {agent.name} works on a new branch from{" "}
      {plan.base ? <Code>{plan.base}</Code> : "the checked-out commit"}
      {plan.mayIncludeUncommitted &&
        ` ${plan.uncommitted ? "with" : "without"} your ${uncommitted}`}
      {contextFiles > 0 && `, given ${plural(contextFiles, "context file")}`}
      {plan.checks.length > 0 ? (
        <Sentence text={checking(plan)} />
      ) : (
        ". Nothing will test the result: set a check in Options."
      )}
    </p>
  );
}

interface ProblemProps {
  repository: Repository;
  problem: ApiError | Failure | Error;
  retry: () => unknown;
}

export function RepositoryProblem({ repository, problem, retry }: ProblemProps) {
  const relink = useRelink(repository);
  const action = "code" in problem && problem.code === "repository_missing" && (
    <Button icon={FolderSearch} onClick={relink.open}>
      Relink
    </Button>
  );
  return (
    <>
      <FailureNotice error={problem} retry={retry} action={action} />
      {relink.picker}
    </>
  );
}

interface AgentNoticeProps {
  agent: AgentWithHealth;
  trust: Trust;
  ceiling: Trust;
  onTrust: (trust: Trust) => void;
}

export function AgentNotice({
  agent: { name, health, machineId },
  trust,
  ceiling,
  onTrust,
}: AgentNoticeProps) {
  if (!canWork(health)) {
    return (
      <Notice
        tone="warn"
        title={`${name} is ${PROVIDER_LOOKS[health.state].word.toLowerCase()}`}
        action={<CheckAgain machineId={machineId} />}
      >
        <p>
          <Sentence text={troubleDetail(health) ?? ""} />
        </p>
        {health.remedy && <ShellCommand command={health.remedy} />}
      </Notice>
    );
  }
  if (lacksTrust(health, trust)) {
    const fix =
      ceiling === "full" ? (
        <Button onClick={() => onTrust("full")}>Use full trust</Button>
      ) : (
        <Link to="/settings/machines/$machineId" params={{ machineId }} {...buttonLook()}>
          Open settings
        </Link>
      );
    return (
      <Notice tone="neutral" icon={ShieldAlert} title={`${name} needs full trust`} action={fix}>
        No sandbox works on this machine, so an ACP agent could run anything that you can.{" "}
        <Sentence text="`muster doctor` says what to install." />
        {ceiling !== "full" && ` This machine's trust ceiling is ${ceiling}.`}
      </Notice>
    );
  }
  if (trust !== "full") {
    const sandbox = sandboxName(health.sandbox);
    if (!sandbox) return null;
    return (
      <p className="muted">
        {name} runs in a {sandbox}. It has the network, and writes only its worktree and its own
        folders.
      </p>
    );
  }
  return (
    <p className={styles.warning} role="status">
      <ShieldAlert />
      <span>
        <strong>Full trust.</strong> {name} can run any command, use the network and change files
        outside its worktree, as you.
      </span>
    </p>
  );
}
