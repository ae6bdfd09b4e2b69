import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import { machinesQuery, useMe } from "@/api/queries";
import type { Machine } from "@/api/schema.gen";
import { NotFound } from "@/app/DeadEnds";
import { useMemberName } from "@/features/people/team";
import { MachineSections } from "@/features/settings/MachineSections";
import { SettingsFrame } from "@/features/settings/SettingsFrame";
import { Section } from "@/ui/Page";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { Badge } from "@/ui/Status";
import { machineLook, OfflineNotice } from "./presence";

function Settings({ machine }: { machine: Machine }) {
  const owner = useMemberName()(machine.ownerId);
  if (machine.ownerId !== useMe().memberId) {
    return (
      <Empty icon={Lock} title={`${machine.name} belongs to ${owner}`}>
        Only a machine's owner sees its settings.
      </Empty>
    );
  }
  return (
    <>
      <Section
        title={machine.name}
        description="Its settings are stored on the machine itself."
        action={<Badge look={machineLook(machine)} />}
      >
        {!machine.online && <OfflineNotice machine={machine} />}
      </Section>
      {machine.online && <MachineSections machineId={machine.id} />}
    </>
  );
}

export function MachinePage() {
  const { machineId } = useParams({ from: "/settings/machines/$machineId" });
  const machines = useQuery(machinesQuery);
  const machine = machines.data?.find(({ id }) => id === machineId);
  if (machines.data && !machine) return <NotFound what="machine" />;
  return (
    <SettingsFrame title={machine?.name ?? "Machine"}>
      {machine ? <Settings machine={machine} /> : <Awaiting query={machines} />}
    </SettingsFrame>
  );
}
