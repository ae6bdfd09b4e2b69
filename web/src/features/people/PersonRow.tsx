import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { reread, useMe } from "@/api/queries";
import { SettingRow } from "@/features/settings/SettingRow";
import { Avatar } from "@/ui/Avatar";
import { type Choice, Select } from "@/ui/Select";
import { toastFailure } from "@/ui/Toasts";

export const rereadRoles = () =>
  Promise.all(["members", "me", "projects"].map((name) => reread([name])));

interface Props<Role> {
  memberId: string;
  name: string;
  role: Role;
  roles: Choice<Role>[];
  /** Said in place of what the role allows. */
  detail?: string | false;
  /** Absent when the caller may not change the role. */
  setRole: ((role: Role) => Promise<unknown>) | false;
  children?: ReactNode;
}

/** A person with their role, in the workspace or in a project. */
export function PersonRow<Role extends string>(props: Props<Role>) {
  const { memberId, name, role, roles, detail, setRole, children } = props;
  const me = useMe();
  const change = useMutation({
    mutationFn: async (next: Role) => {
      if (setRole) await setRole(next).then(rereadRoles);
    },
    onError: toastFailure,
  });
  const held = roles.find(({ value }) => value === role);
  return (
    <SettingRow
      item={name}
      title={memberId === me.memberId ? `${name} (you)` : name}
      lead={<Avatar name={name} />}
      detail={detail || held?.detail}
    >
      {children}
      {setRole ? (
        <Select
          quiet
          label={`Role of ${name}`}
          value={change.isPending ? change.variables : role}
          choices={roles}
          onChange={(next) => next !== role && change.mutate(next)}
        />
      ) : (
        <span className="muted">{held?.label}</span>
      )}
    </SettingRow>
  );
}
