// How the result will be checked.

import type { CheckSandbox, RepositoryDetails, SuggestedCommand } from "@/api/schema.gen";
import { Validate } from "@/features/evidence/Validate";
import { capitalized } from "@/text/format";
import { Field, FieldRow, Input } from "@/ui/Field";
import { type Choice, Select } from "@/ui/Select";
import { choiceOf, type Draft, isPreset, type Plan } from "./draft";

const SANDBOXES: Choice<CheckSandbox>[] = [
  { value: "off", label: "Off", detail: "The setup and the checks run as you" },
  { value: "on", label: "On", detail: "They write only to their checkout, and have the network" },
  { value: "offline", label: "Offline", detail: "The same, but only the setup has the network" },
];

interface CommandProps {
  label: string;
  typed: string | undefined;
  suggested: SuggestedCommand | null | undefined;
  onChange: (typed: string | undefined) => void;
}

function origin({ typed, suggested }: CommandProps): string {
  if (typed === undefined) {
    if (!suggested) return "None is configured or detected.";
    return `${suggested.detected ? "Detected from" : "Configured in"} ${suggested.source}.`;
  }
  const instead = suggested ? ` ${suggested.source} has “${suggested.command}”.` : "";
  return `${typed.trim() ? "Set for this run." : "Off for this run."}${instead}`;
}

function CommandField(props: CommandProps) {
  const { label, typed, suggested, onChange } = props;
  const usual = suggested?.command ?? "";
  return (
    <Field label={label} hint={origin(props)}>
      <Input
        code
        placeholder="None"
        value={typed ?? usual}
        onValueChange={(text) => onChange(text === usual ? undefined : text)}
      />
    </Field>
  );
}

interface Props {
  repositoryId: string;
  details: RepositoryDetails;
  draft: Draft;
  plan: Plan;
  edit: (change: Draft) => void;
}

export function CheckOptions({ repositoryId, details, draft, plan, edit }: Props) {
  const profile = plan.profile?.name ?? details.profile;
  return (
    <div className="stack">
      <FieldRow>
        {isPreset(profile) ? (
          <CommandField
            label="Check"
            typed={draft.check}
            suggested={details.check}
            onChange={(check) => edit({ check })}
          />
        ) : (
          <Field label="Check" hint={`The ${profile} profile has checks of its own.`}>
            <Input code readOnly value={plan.checks.join(" · ")} />
          </Field>
        )}
        <CommandField
          label="Setup"
          typed={draft.setup}
          suggested={details.setup}
          onChange={(setup) => edit({ setup })}
        />
      </FieldRow>
      <FieldRow>
        <Field label="Profile">
          <Select
            value={profile}
            choices={details.profiles.map(({ name, description }) => ({
              value: name,
              label: isPreset(name) ? capitalized(name) : name,
              detail: description,
            }))}
            onChange={(name) =>
              edit({ profile: name, check: isPreset(name) ? draft.check : undefined })
            }
          />
        </Field>
        <Field label="Sandbox for checks">
          <Select
            value={plan.sandbox}
            choices={SANDBOXES}
            onChange={(sandbox) => edit({ sandbox })}
          />
        </Field>
      </FieldRow>
      <Validate
        repositoryId={repositoryId}
        choice={choiceOf(draft, plan)}
        blocked={plan.checks.length === 0 && "Set a check first."}
      />
    </div>
  );
}
