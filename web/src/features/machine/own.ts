// A person works only on their own machines, and somebody with one never has to choose.

import { useQuery } from "@tanstack/react-query";
import { machinesQuery, useMe } from "@/api/queries";
import type { Machine } from "@/api/schema.gen";

export const useMachine = (machineId: string | undefined) =>
  useQuery(machinesQuery).data?.find(({ id }) => id === machineId);

/** The hub's own first, then those that are online. Undefined until they are known. */
export function useOwnMachines() {
  const me = useMe();
  const rank = ({ id, online }: Machine) => (id === me.machineId ? 0 : online ? 1 : 2);
  return useQuery(machinesQuery)
    .data?.filter(({ ownerId }) => ownerId === me.memberId)
    .sort((a, b) => rank(a) - rank(b));
}

/** Tells whether a run, a repository or an agent is on one of the person's machines. */
export function useOwns() {
  const hubsOwn = useMe().machineId;
  const own = useOwnMachines();
  return ({ machineId }: { machineId: string }) =>
    machineId === hubsOwn || Boolean(own?.some(({ id }) => id === machineId));
}
