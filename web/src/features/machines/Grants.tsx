import { hub } from "@/api/hub";
import { reread } from "@/api/queries";
import { PeopleChecklist } from "@/features/people/PeopleChecklist";
import { Section } from "@/ui/Page";

export function Grants({ machineId, grants }: { machineId: string; grants: string[] }) {
  async function choose(memberId: string, granted: boolean) {
    await (granted ? hub.grant : hub.endGrant)(machineId, memberId);
    await reread(["settings", machineId]);
  }
  return (
    <Section
      title="Grants"
      description="A person with a grant starts and steers your agents on this machine without asking you. The agents then edit files and run commands here, up to the trust ceiling, and spend your subscription. Anybody else's message waits in your Inbox."
    >
      <PeopleChecklist chosen={grants} choose={choose} />
    </Section>
  );
}
