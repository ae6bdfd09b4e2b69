import { useMutation, useQuery } from "@tanstack/react-query";
import { membersQuery, useMe } from "@/api/queries";
import { Checkbox } from "@/ui/Field";
import { Card } from "@/ui/Page";
import { Awaiting } from "@/ui/Placeholder";
import { toastFailure } from "@/ui/Toasts";

interface Props {
  chosen: string[];
  /** Resolves once `chosen` holds the change. */
  choose: (memberId: string, chosen: boolean) => Promise<unknown>;
}

function Person({ id, name, chosen, choose }: Props & { id: string; name: string }) {
  const change = useMutation({
    mutationFn: (on: boolean) => choose(id, on),
    scope: { id: "people-checklist" },
    onError: toastFailure,
  });
  const checked = change.isPending ? change.variables : chosen.includes(id);
  return <Checkbox label={name} checked={checked} onChange={(on) => change.mutate(on)} />;
}

/** Everybody but the caller. Each tick is saved as it is made. */
export function PeopleChecklist(props: Props) {
  const members = useQuery(membersQuery);
  const { memberId } = useMe();
  const others = members.data?.filter(({ id }) => id !== memberId);
  return (
    <Card>
      {!others && <Awaiting query={members} />}
      {others?.length === 0 && <p className="muted">Nobody else is in the workspace yet.</p>}
      {others?.map(({ id, name }) => (
        <Person key={id} id={id} name={name} {...props} />
      ))}
    </Card>
  );
}
