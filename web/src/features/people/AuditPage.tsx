import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { auditQuery } from "@/api/people";
import { machinesQuery, useMe } from "@/api/queries";
import { SettingList } from "@/features/settings/SettingRow";
import { SettingsFrame } from "@/features/settings/SettingsFrame";
import { formatMoment } from "@/text/format";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { FailureNotice } from "@/ui/Notice";
import { Section } from "@/ui/Page";
import { administers } from "./roles";

export function AuditPage() {
  const audit = useInfiniteQuery(auditQuery);
  const machines = useQuery(machinesQuery).data;
  return (
    <SettingsFrame title="Audit log">
      <Section
        title="Audit log"
        description={
          administers(useMe())
            ? "Who granted what, and what was done on machines."
            : "What you granted and did, and what was done on your machines."
        }
      >
        <SettingList query={audit} none="Nothing has been recorded yet.">
          {audit.data?.map(({ at, member, detail, machineId }, place) => {
            const machine = machines?.find(({ id }) => id === machineId);
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: an entry has no id, and its row no state
              <li key={place} className="row">
                <Avatar name={member} />
                <p className="grow">
                  <strong>{member}</strong> {detail}
                  {machine && <span className="muted"> · {machine.name}</span>}
                </p>
                <time className="muted" dateTime={at} title={at}>
                  {formatMoment(at)}
                </time>
              </li>
            );
          })}
        </SettingList>
        {audit.data && audit.error && <FailureNotice error={audit.error} />}
        {audit.hasNextPage && (
          <p>
            <Button busy={audit.isFetchingNextPage} onClick={() => audit.fetchNextPage()}>
              Show older entries
            </Button>
          </p>
        )}
      </Section>
    </SettingsFrame>
  );
}
