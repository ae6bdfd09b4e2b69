import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useState } from "react";
import { hub } from "@/api/hub";
import { agentsQuery, reread } from "@/api/queries";
import { AgentLink } from "@/features/agents/AgentLink";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { NamingDialog } from "@/ui/NamingDialog";
import { Card, Section } from "@/ui/Page";
import { RemoveButton, SettingRow } from "./SettingRow";

function ConnectDialog({ machineId, onClose }: { machineId: string; onClose: () => void }) {
  const navigate = useNavigate();
  async function add(name: string) {
    const { id: agentId } = await hub.addAgent({ machineId, name });
    await reread(["agents"]);
    await navigate({ to: "/agents/$agentId/settings", params: { agentId } });
  }
  return (
    <NamingDialog
      title="Connect a session"
      description="It appears in conversations as an agent of this name. Its page gives you a token and the command."
      confirm="Add agent"
      placeholder="my-claude"
      create={add}
      onClose={onClose}
    />
  );
}

/** Agents without a provider, which Muster never starts. */
export function OwnSessions({ machineId }: { machineId: string }) {
  const [adding, setAdding] = useState(false);
  const agents = (useQuery(agentsQuery).data ?? []).filter(
    (agent) => agent.machineId === machineId && !agent.provider,
  );
  return (
    <Section
      title="Your own sessions"
      description="Claude Code or Codex in your terminal can put its work up for review here."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Connect a session
        </Button>
      }
    >
      {agents.length > 0 && (
        <Card as="ul">
          {agents.map((agent) => (
            <SettingRow
              key={agent.id}
              item={agent.name}
              title={<AgentLink agent={agent} />}
              lead={<Avatar agent name={agent.name} />}
            >
              <RemoveButton
                name={agent.name}
                consequence="Its tokens stop working. What it wrote stays."
                remove={() => hub.removeAgent(agent.id).then(() => reread(["agents"]))}
              />
            </SettingRow>
          ))}
        </Card>
      )}
      {adding && <ConnectDialog machineId={machineId} onClose={() => setAdding(false)} />}
    </Section>
  );
}
