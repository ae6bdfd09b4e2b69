import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { people } from "@/api/people";
import { projectsQuery, reread, useMe } from "@/api/queries";
import type { IssuedInvitation, ProjectRole } from "@/api/schema.gen";
import { formatMoment } from "@/text/format";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Copyable } from "@/ui/Copy";
import { Dialog } from "@/ui/Dialog";
import { Field, FieldRow } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { LoopbackWarning, useHubAddress } from "./address";
import { administers, explainRole, maintained, PROJECT_ROLES } from "./roles";

const NO_PROJECT = { value: "none", label: "No project", detail: "Only public channels and DMs" };
const DAY_SECONDS = 24 * 60 * 60;
const LIFETIMES = [
  { value: "1", label: "A day" },
  { value: "7", label: "A week" },
  { value: "30", label: "30 days" },
];

interface Props {
  /** The project that is offered first. */
  projectId?: string;
  onClose: () => void;
}

function Issued({ invitation, onClose }: { invitation: IssuedInvitation; onClose: () => void }) {
  const { pathname, hash } = new URL(invitation.link);
  return (
    <Dialog
      title="Send them this link"
      description={`It admits one person, until ${formatMoment(invitation.expiresAt)}. Muster cannot show it again.`}
      onClose={onClose}
    >
      <Copyable text={useHubAddress() + pathname + hash} what="the link" />
      <LoopbackWarning what="link" />
    </Dialog>
  );
}

export default function InviteDialog({ projectId, onClose }: Props) {
  const me = useMe();
  const projects = [
    ...maintained(useQuery(projectsQuery).data).map(({ id, name }) => ({ value: id, label: name })),
    ...(administers(me) ? [NO_PROJECT] : []),
  ];
  const [chosen, setChosen] = useState(projectId);
  const [role, setRole] = useState<ProjectRole>("contributor");
  const [days, setDays] = useState("1");
  const [issued, setIssued] = useState<IssuedInvitation>();
  if (issued) return <Issued invitation={issued} onClose={onClose} />;

  const project = chosen ?? projects[0]?.value ?? NO_PROJECT.value;
  const inProject = project !== NO_PROJECT.value;
  async function invite() {
    const expiresInSeconds = Number(days) * DAY_SECONDS;
    setIssued(
      await people.invite({ projectId: inProject ? project : undefined, role, expiresInSeconds }),
    );
    await reread(["members", "invitations"]);
  }
  return (
    <ConfirmDialog
      title="Invite a teammate"
      description="They see what their role allows, and nothing else of your machine."
      confirm="Create link"
      stays
      act={invite}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Project">
          <Select value={project} choices={projects} onChange={setChosen} />
        </Field>
        {inProject && (
          <Field label="Role">
            <Select value={role} choices={PROJECT_ROLES} onChange={setRole} />
          </Field>
        )}
        <Field label="Link lasts">
          <Select value={days} choices={LIFETIMES} onChange={setDays} />
        </Field>
      </FieldRow>
      <p className="muted">{inProject ? explainRole(role) : `${NO_PROJECT.detail}.`}</p>
    </ConfirmDialog>
  );
}
