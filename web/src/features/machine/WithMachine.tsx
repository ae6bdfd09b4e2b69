import { useQuery } from "@tanstack/react-query";
import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { machinesQuery, meQuery } from "@/api/queries";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { Code } from "@/ui/Sentence";

/** Finds the machine that the person works on, so that someone with only one never has to. */
export function useOwnMachine() {
  const own = useQuery({ ...meQuery, refetchOnMount: false }).data?.machineId;
  const machines = useQuery({ ...machinesQuery, enabled: !own });
  return { machines, machineId: own ?? machines.data?.find(({ online }) => online)?.id };
}

export function WithMachine({ children }: { children: (machineId: string) => ReactNode }) {
  const { machines, machineId } = useOwnMachine();
  if (machineId) return children(machineId);
  if (!machines.data) return <Awaiting query={machines} />;
  return (
    <Empty icon={Unplug} title="No machine is linked">
      This hub has nowhere to run agents. Start it again without <Code>--no-daemon</Code>.
    </Empty>
  );
}
