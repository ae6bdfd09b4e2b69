import { useQuery } from "@tanstack/react-query";
import { Ban, KeyRound, Mail, UserMinus, UserPlus } from "lucide-react";
import { useState } from "react";
import { invitationsQuery, people, tokensQuery } from "@/api/people";
import { membersQuery, reread, useMe } from "@/api/queries";
import type { Person, WorkspaceRole } from "@/api/schema.gen";
import { useOpenLayer } from "@/app/layers";
import { TokenList } from "@/features/account/Tokens";
import { RemoveButton, SettingList, SettingRow } from "@/features/settings/SettingRow";
import { SettingsFrame } from "@/features/settings/SettingsFrame";
import { capitalized, formatMoment } from "@/text/format";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Section } from "@/ui/Page";
import { PersonRow, rereadRoles } from "./PersonRow";
import { administers, WORKSPACE_ROLES } from "./roles";
import { useMayInvite } from "./team";

function Credentials({ person, onClose }: { person: Person; onClose: () => void }) {
  const tokens = useQuery(tokensQuery(person.id));
  return (
    <Dialog title={`Sessions and tokens of ${person.name}`} onClose={onClose}>
      <TokenList query={tokens} keep={() => true} none="They have none." />
    </Dialog>
  );
}

function Member({ person }: { person: Person }) {
  const { id, name, role } = person;
  const me = useMe();
  const [listing, setListing] = useState(false);
  const owning = me.role === "owner";
  const manages = administers(me) && (owning || role !== "owner");
  const roles = WORKSPACE_ROLES.map((choice) => ({
    ...choice,
    disabled: choice.value === "owner" && !owning,
  }));
  return (
    <PersonRow<WorkspaceRole>
      memberId={id}
      name={name}
      role={role}
      roles={roles}
      setRole={manages && ((next) => people.setRole(id, next))}
    >
      {manages && id !== me.memberId && (
        <>
          <Button
            variant="quiet"
            icon={KeyRound}
            label={`Sessions and tokens of ${name}`}
            onClick={() => setListing(true)}
          />
          <RemoveButton
            name={name}
            icon={UserMinus}
            consequence="They lose all access at once, and so do their machines and agents. What they wrote stays."
            remove={() => people.remove(id).then(rereadRoles)}
          />
        </>
      )}
      {listing && <Credentials person={person} onClose={() => setListing(false)} />}
    </PersonRow>
  );
}

function Invitations() {
  const invitations = useQuery(invitationsQuery);
  return (
    <Section title="Invitations" description="Links that nobody has used yet.">
      <SettingList query={invitations} none="None is open.">
        {invitations.data?.map(({ id, projectName, role, invitedBy, expiresAt }) => (
          <SettingRow
            key={id}
            item={projectName ? `${capitalized(role)} in ${projectName}` : "Member, in no project"}
            lead={<Mail />}
            detail={`From ${invitedBy} · ends ${formatMoment(expiresAt)}`}
          >
            <RemoveButton
              verb="Revoke"
              icon={Ban}
              name="this invitation"
              consequence="Its link stops working."
              remove={() => people.revokeInvitation(id).then(() => reread(["members"]))}
            />
          </SettingRow>
        ))}
      </SettingList>
    </Section>
  );
}

export function PeoplePage() {
  const members = useQuery(membersQuery);
  const mayInvite = useMayInvite();
  const open = useOpenLayer();
  return (
    <SettingsFrame title="People">
      <Section
        title="Members"
        description="What each may do in a project is set under Projects."
        action={
          <Button
            icon={UserPlus}
            blocked={!mayInvite && "Admins and a project's maintainers invite people."}
            onClick={() => open("invite")}
          >
            Invite a teammate
          </Button>
        }
      >
        <SettingList query={members} none="Nobody.">
          {members.data?.map((person) => (
            <Member key={person.id} person={person} />
          ))}
        </SettingList>
      </Section>
      {mayInvite && <Invitations />}
    </SettingsFrame>
  );
}
