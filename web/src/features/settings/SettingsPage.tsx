import { useMutation, useQuery } from "@tanstack/react-query";
import { LogOut, Monitor, Moon, Sun } from "lucide-react";
import { hub } from "@/api/hub";
import { meQuery } from "@/api/queries";
import { type Theme, useTheme } from "@/browser/theme";
import { useTitle } from "@/browser/title";
import { useSingleKeys } from "@/features/commands/commands";
import { WithMachine } from "@/features/machine/WithMachine";
import { Button } from "@/ui/Button";
import { Checkbox, Segments } from "@/ui/Field";
import { Card, PageBar, PageColumn, Section } from "@/ui/Page";
import { toastFailure } from "@/ui/Toasts";
import { AgentSettings } from "./AgentSettings";
import { MachineSections } from "./MachineSections";
import { RepositorySettings } from "./RepositorySettings";
import { SettingRow } from "./SettingRow";

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] satisfies { value: Theme; label: string; icon: unknown }[];

function Appearance() {
  const [theme, setTheme] = useTheme();
  const [singleKeys, setSingleKeys] = useSingleKeys();
  return (
    <Section title="Appearance">
      <Card>
        <SettingRow title="Theme">
          <Segments label="Theme" value={theme} choices={THEMES} onChange={setTheme} />
        </SettingRow>
        <Checkbox
          label="Single-key shortcuts"
          hint="Such as R to reply and M to merge."
          checked={singleKeys}
          onChange={setSingleKeys}
        />
      </Card>
    </Section>
  );
}

function ThisBrowser() {
  const version = useQuery(meQuery).data?.version;
  // Loading the page anew leaves nothing of the workspace in the tab's memory.
  const signOut = useMutation({
    mutationFn: hub.signOut,
    onSuccess: () => location.assign("/"),
    onError: toastFailure,
  });
  return (
    <Section title="This browser">
      <Card>
        <SettingRow
          title={`Signed in to Muster ${version}`}
          detail="Runs go on after you sign out."
        >
          <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate()}>
            Sign out
          </Button>
        </SettingRow>
      </Card>
    </Section>
  );
}

export function SettingsPage() {
  useTitle("Settings");
  return (
    <>
      <PageBar>
        <h1>Settings</h1>
      </PageBar>
      <PageColumn>
        <Appearance />
        <WithMachine>
          {(machineId) => (
            <>
              <AgentSettings machineId={machineId} />
              <RepositorySettings machineId={machineId} />
              <MachineSections machineId={machineId} />
            </>
          )}
        </WithMachine>
        <ThisBrowser />
      </PageColumn>
    </>
  );
}
