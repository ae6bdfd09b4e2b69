import { useQuery } from "@tanstack/react-query";
import { UserMinus, UserPlus } from "lucide-react";
import { useState } from "react";
import { people, projectMembersQuery } from "@/api/people";
import { membersQuery } from "@/api/queries";
import type { Person, Project, ProjectRole } from "@/api/schema.gen";
import { RemoveButton, SettingList } from "@/features/settings/SettingRow";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, FieldRow } from "@/ui/Field";
import { Select } from "@/ui/Select";
import InviteDialog from "./InviteDialog";
import { PersonRow, rereadRoles } from "./PersonRow";
import { explainRole, PROJECT_ROLES } from "./roles";

interface AddProps {
  project: Project;
  outsiders: Person[];
  onInvite: () => void;
  onClose: () => void;
}

function AddDialog({ project, outsiders, onInvite, onClose }: AddProps) {
  const [memberId, setMemberId] = useState(outsiders[0]?.id ?? "");
  const [role, setRole] = useState<ProjectRole>("contributor");
  return (
    <ConfirmDialog
      title={`Add a person to ${project.name}`}
      description="They can read its board, its conversations and its results at once."
      confirm="Add"
      act={() => people.setProjectRole(project.id, memberId, role).then(rereadRoles)}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Person">
          <Select
            value={memberId}
            choices={outsiders.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={setMemberId}
          />
        </Field>
        <Field label="Role">
          <Select value={role} choices={PROJECT_ROLES} onChange={setRole} />
        </Field>
      </FieldRow>
      <p className="muted">{explainRole(role)}</p>
      <p>
        <Button onClick={onInvite}>Invite somebody new</Button>
      </p>
    </ConfirmDialog>
  );
}

export function AddPerson({ project }: { project: Project }) {
  const [dialog, setDialog] = useState<"add" | "invite">();
  const close = () => setDialog(undefined);
  const inside = useQuery(projectMembersQuery(project.id)).data;
  const outsiders = (useQuery(membersQuery).data ?? []).filter(
    ({ id }) => !inside?.some(({ memberId }) => memberId === id),
  );
  return (
    <>
      <Button icon={UserPlus} onClick={() => setDialog(outsiders.length > 0 ? "add" : "invite")}>
        Add a person
      </Button>
      {dialog === "add" && (
        <AddDialog
          project={project}
          outsiders={outsiders}
          onInvite={() => setDialog("invite")}
          onClose={close}
        />
      )}
      {dialog === "invite" && <InviteDialog projectId={project.id} onClose={close} />}
    </>
  );
}

export function ProjectMembers({ project }: { project: Project }) {
  const members = useQuery(projectMembersQuery(project.id));
  return (
    <SettingList query={members} none="Nobody has a role here.">
      {members.data?.map(({ memberId, name, role, administers }) => {
        const editable = project.role === "maintainer" && !administers;
        return (
          <PersonRow<ProjectRole>
            key={memberId}
            memberId={memberId}
            name={name}
            role={role}
            roles={PROJECT_ROLES}
            detail={administers && "Administers the workspace, and so maintains every project"}
            setRole={editable && ((next) => people.setProjectRole(project.id, memberId, next))}
          >
            {editable && (
              <RemoveButton
                name={`${name} from ${project.name}`}
                icon={UserMinus}
                consequence="They can no longer see its board, its conversations or its results."
                remove={() => people.removeFromProject(project.id, memberId).then(rereadRoles)}
              />
            )}
          </PersonRow>
        );
      })}
    </SettingList>
  );
}
