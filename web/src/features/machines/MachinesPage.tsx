import { useQuery } from "@tanstack/react-query";
import { agentsQuery, machinesQuery } from "@/api/queries";
import { AgentLink } from "@/features/agents/AgentLink";
import { useMemberName } from "@/features/people/team";
import { SettingList, SettingRow } from "@/features/settings/SettingRow";
import { SettingsFrame } from "@/features/settings/SettingsFrame";
import { Avatar } from "@/ui/Avatar";
import { Section } from "@/ui/Page";
import { MachineList } from "./MachineList";

export function MachinesPage() {
  const agents = useQuery(agentsQuery);
  const machines = useQuery(machinesQuery).data;
  const nameOf = useMemberName();
  return (
    <SettingsFrame title="Machines">
      <MachineList />
      <Section title="Agents" description="Mention one in a conversation, and it works there.">
        <SettingList
          query={agents}
          none="None yet. A machine's installed CLIs appear by themselves."
        >
          {agents.data?.map((agent) => (
            <SettingRow
              key={agent.id}
              item={agent.name}
              title={<AgentLink agent={agent} />}
              lead={<Avatar agent name={agent.name} />}
              detail={`Owned by ${nameOf(agent.ownerId)} · on ${machines?.find(({ id }) => id === agent.machineId)?.name ?? "…"}`}
            />
          ))}
        </SettingList>
      </Section>
    </SettingsFrame>
  );
}
