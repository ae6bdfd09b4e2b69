import { useMutation } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import type { ModelChoice } from "@/api/schema.gen";
import { AddAgent } from "@/features/agents/AddAgent";
import { canWork } from "@/features/agents/choice";
import {
  type AgentWithHealth,
  rereadAgents,
  useAgents,
  useProviders,
} from "@/features/agents/health";
import { ModelFields } from "@/features/agents/ModelFields";
import { CheckAgain, ProviderRow } from "@/features/agents/ProviderRow";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { FailureNotice } from "@/ui/Notice";
import { Card, Section } from "@/ui/Page";
import { Awaiting } from "@/ui/Placeholder";
import { RemoveButton } from "./SettingRow";

/** A dialog, because listing models starts the agent's CLI, which a visit to Settings should not. */
function ModelDialog({ agent, onClose }: { agent: AgentWithHealth; onClose: () => void }) {
  const [choice, setChoice] = useState<ModelChoice>({ model: agent.model, effort: agent.effort });
  const save = useMutation({
    mutationFn: () => hub.chooseModel(agent.id, choice).then(() => reread(["agents"])),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={`Default model of ${agent.name}`}
      description="For new runs that do not choose their own."
      onClose={onClose}
      onSubmit={save.mutate}
      actions={
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      }
    >
      <ModelFields agent={agent} value={choice} onChange={setChoice} />
      {save.error && <FailureNotice error={save.error} />}
    </Dialog>
  );
}

function AgentActions({ agent }: { agent: AgentWithHealth }) {
  const [choosing, setChoosing] = useState(false);
  return (
    <>
      {canWork(agent.health) && (
        <Button variant="quiet" icon={Cpu} onClick={() => setChoosing(true)}>
          {[agent.model ?? "Default model", agent.effort].filter(Boolean).join(" · ")}
        </Button>
      )}
      {/* An agent named after its provider appears by itself, and would only come back. */}
      {agent.name !== agent.provider && (
        <RemoveButton
          name={agent.name}
          consequence="Its runs and their branches stay."
          remove={() => hub.removeAgent(agent.id).then(rereadAgents)}
        />
      )}
      {choosing && <ModelDialog agent={agent} onClose={() => setChoosing(false)} />}
    </>
  );
}

export function AgentSettings({ machineId }: { machineId: string }) {
  const agents = useAgents(machineId);
  const unused = useProviders(machineId).data?.providers.filter(
    ({ id }) => !agents.data?.some(({ provider }) => provider === id),
  );
  return (
    <Section
      title="Agents"
      description="Installed CLIs appear by themselves."
      action={
        <div className="row">
          <AddAgent machineId={machineId} />
          <CheckAgain machineId={machineId} />
        </div>
      }
    >
      {agents.data ? (
        <Card as="ul">
          {agents.data.map((agent) => (
            <ProviderRow
              key={agent.id}
              agent={agent}
              health={agent.health}
              actions={<AgentActions agent={agent} />}
            />
          ))}
          {unused?.map((health) => (
            <ProviderRow key={health.id} health={health} />
          ))}
        </Card>
      ) : (
        <Awaiting query={agents} />
      )}
    </Section>
  );
}
