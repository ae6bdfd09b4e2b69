import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { ArrowUp, Bot, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hub } from "@/api/hub";
import { detailsQuery, rememberRun, settingsQuery } from "@/api/queries";
import type { Machine, Repository } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { useSettled } from "@/browser/time";
import { useTitle } from "@/browser/title";
import { canWork, chooseAgent, lacksTrust } from "@/features/agents/choice";
import { type AgentWithHealth, PROVIDER_LOOKS } from "@/features/agents/health";
import { OfflineNotice } from "@/features/machines/presence";
import { useAttachments } from "@/features/prompt/attachments";
import { PromptBox } from "@/features/prompt/PromptBox";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";
import { PageBar, PageColumn } from "@/ui/Page";
import { Select } from "@/ui/Select";
import styles from "./Composer.module.css";
import { afterStart, type Draft, NO_DRAFT, planOf, requestOf, trustOf } from "./draft";
import { AgentNotice, Forecast, RepositoryProblem } from "./Forecast";
import { Options } from "./Options";
import { RepositoryBar } from "./RepositoryBar";

interface Props {
  machine: Machine;
  repository: Repository;
  repositories: Repository[];
}

function Frame({
  repository,
  repositories,
  children,
}: Omit<Props, "machine"> & { children: ReactNode }) {
  useTitle(`New run in ${repository.name}`);
  return (
    <>
      <PageBar>New run</PageBar>
      <PageColumn>
        <div className={styles.composer}>
          <h1>What should be done?</h1>
          <RepositoryBar repository={repository} repositories={repositories} />
          {children}
        </div>
      </PageColumn>
    </>
  );
}

/** The machine has not said which agents it has, so there is nothing to choose from. */
export function OfflineComposer({ machine, ...frame }: Props) {
  return (
    <Frame {...frame}>
      <OfflineNotice machine={machine} />
    </Frame>
  );
}

export function Composer({
  machine,
  repository,
  repositories,
  agents,
}: Props & { agents: AgentWithHealth[] }) {
  const navigate = useNavigate();
  const draftKey = `draft:${repository.id}`;
  const [draft, setDraft] = useStored(draftKey, NO_DRAFT);
  const attachments = useAttachments(draftKey);
  const [optionsOpen, setOptionsOpen] = useState(false);
  const edit = (change: Draft) => setDraft((now) => ({ ...now, ...change }));

  const base = useSettled(draft.base?.trim() || undefined);
  const checkout = useQuery(detailsQuery(repository.id));
  const atBase = useQuery({
    ...detailsQuery(repository.id, base),
    placeholderData: keepPreviousData,
  });
  const details = atBase.data ?? checkout.data;
  const problem = atBase.error ?? atBase.data?.problem;
  const ceiling = useQuery(settingsQuery(repository.machineId)).data?.trustCeiling ?? "full";
  const trust = trustOf(draft, details, ceiling);
  const agent = chooseAgent(agents, draft.agent, trust);
  const plan = planOf(draft, details, trust, agent?.health.sandbox);

  const start = useMutation({
    mutationFn: (agentId: string) => {
      const { path: repo, machineId, projectId } = repository;
      return hub.start({
        ...requestOf(draft, plan, agentId),
        repo,
        machineId,
        projectId,
        attachments: attachments.toSend,
      });
    },
    onSuccess: async (run) => {
      setDraft(afterStart);
      void attachments.remove(...attachments.names);
      rememberRun(run);
      await navigate({ to: "/runs/$runId", params: { runId: run.id } });
    },
  });
  if (!agent) return null;

  const blocked =
    (!machine.online && `${machine.name} is offline.`) ||
    (!draft.task?.trim() && "Describe the task first.") ||
    (!canWork(agent.health) && `${agent.name} cannot work yet.`) ||
    (lacksTrust(agent.health, plan.trust) && `${agent.name} needs full trust.`) ||
    (!details && (problem?.message ?? "Muster is still reading the repository."));

  const agentChoices = agents.map(({ id, name, health }) => ({
    value: id,
    label: name,
    detail: `${health.name} · ${PROVIDER_LOOKS[health.state].word}`,
  }));

  return (
    <Frame repository={repository} repositories={repositories}>
      <Form
        className="stack"
        onKeyDown={(event) => {
          // Enter in one of the options must not start a run that is only half set up.
          if (event.key === "Enter" && event.target instanceof HTMLInputElement)
            event.preventDefault();
        }}
        onSubmit={() => start.mutate(agent.id)}
      >
        <PromptBox
          aria-label="Task"
          placeholder="Describe a bug to fix or a change to make…"
          rows={4}
          autoFocus
          value={draft.task ?? ""}
          onChange={({ target }) => edit({ task: target.value })}
          attachments={attachments}
          tools={
            <>
              <Select
                label="Agent"
                icon={Bot}
                value={agent.id}
                choices={agentChoices}
                onChange={(id) => edit({ agent: id, model: undefined, effort: undefined })}
              />
              <Button
                variant="quiet"
                icon={SlidersHorizontal}
                collapses
                aria-expanded={optionsOpen}
                onClick={() => setOptionsOpen(!optionsOpen)}
              >
                Options
              </Button>
            </>
          }
          submit={
            <Button
              type="submit"
              variant="primary"
              icon={ArrowUp}
              shortcut="Mod+Enter"
              blocked={blocked}
              busy={start.isPending}
            >
              Start
            </Button>
          }
        />
        {details && !problem && (
          <Forecast
            agent={agent}
            plan={plan}
            details={details}
            contextFiles={draft.context?.length ?? 0}
          />
        )}
        {!machine.online && <OfflineNotice machine={machine} />}
        {machine.online && problem && (
          <RepositoryProblem repository={repository} problem={problem} retry={atBase.refetch} />
        )}
        {start.error && start.error.message !== problem?.message && (
          <FailureNotice error={start.error} />
        )}
        <AgentNotice
          agent={agent}
          trust={plan.trust}
          ceiling={ceiling}
          onTrust={(trust) => edit({ trust, agent: agent.id })}
        />
        {optionsOpen && details && (
          <Options
            repositoryId={repository.id}
            agent={agent}
            details={details}
            ceiling={ceiling}
            draft={draft}
            plan={plan}
            edit={edit}
          />
        )}
      </Form>
    </Frame>
  );
}
