import { useQuery } from "@tanstack/react-query";
import { hub } from "@/api/hub";
import type { ModelChoice } from "@/api/schema.gen";
import { Field, FieldRow, Input } from "@/ui/Field";
import { type Choice, Select } from "@/ui/Select";
import type { AgentWithHealth } from "./health";

const MODELS_FRESH_MS = 10 * 60_000;
/** Stands for "no choice", which no model or effort can be called. */
const DEFAULT = " ";

/** Claude Code lists "whichever model is the default" as a model. */
const CLI_DEFAULT = "default";

/** The choices, with the default first and whatever is chosen now even if it is no longer offered. */
function withDefault(
  choices: Choice<string>[],
  chosen: string,
  fallback: string | null | undefined,
) {
  const stated = choices.find(({ value, label }) => value === CLI_DEFAULT && label === fallback);
  const others = choices.filter((choice) => choice !== stated);
  const unlisted = chosen !== DEFAULT && !others.some(({ value }) => value === chosen);
  return [
    { label: fallback ? `Default (${fallback})` : "Default", ...stated, value: DEFAULT },
    ...others,
    ...(unlisted ? [{ value: chosen, label: chosen }] : []),
  ];
}

interface Props {
  agent: AgentWithHealth;
  value: ModelChoice;
  /** What applies where nothing is chosen, before the CLI's own default does. */
  defaults?: ModelChoice;
  onChange: (choice: ModelChoice) => void;
}

export function ModelFields({ agent, value, defaults, onChange }: Props) {
  const discovery = useQuery({
    queryKey: ["models", agent.machineId, agent.health.id],
    queryFn: () => hub.models(agent.machineId, agent.health.id),
    staleTime: MODELS_FRESH_MS,
  });
  const models = discovery.data?.models ?? [];
  const find = (id?: string | null) =>
    models.find((model) => (id ? model.id === id : model.isDefault));
  const effortsOf = (id?: string | null) => find(id ?? defaults?.model)?.efforts ?? [];
  const model = value.model ?? DEFAULT;
  const effort = value.effort ?? DEFAULT;

  function chooseModel(next: string) {
    const id = next === DEFAULT ? undefined : next;
    onChange({ model: id, effort: effortsOf(id).includes(effort) ? effort : undefined });
  }

  const modelChoices = models.map(({ id, name, description }) => ({
    value: id,
    label: name,
    detail: description,
  }));
  const effortChoices = effortsOf(value.model).map((level) => ({ value: level, label: level }));

  return (
    <FieldRow>
      {discovery.error ? (
        <Field label="Model" hint={`${discovery.error.message} You can still type a model's name.`}>
          <Input
            code
            placeholder="Default"
            value={value.model ?? ""}
            onValueChange={(typed) =>
              onChange({ model: typed.trim() || undefined, effort: value.effort })
            }
          />
        </Field>
      ) : (
        <Field label="Model" hint={discovery.isPending && `Asking ${agent.name} for its models…`}>
          <Select
            value={model}
            choices={withDefault(
              modelChoices,
              model,
              find(defaults?.model)?.name ?? defaults?.model,
            )}
            onChange={chooseModel}
          />
        </Field>
      )}
      <Field label="Effort">
        <Select
          value={effort}
          choices={withDefault(effortChoices, effort, defaults?.effort)}
          onChange={(next) =>
            onChange({ model: value.model, effort: next === DEFAULT ? undefined : next })
          }
        />
      </Field>
    </FieldRow>
  );
}
