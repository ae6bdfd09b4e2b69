import type { Limits } from "@/api/schema.gen";
import { Field, FieldRow, Input } from "@/ui/Field";
import type { TypedLimits } from "./limits";

const LIMITS: { name: keyof Limits; label: string; min: number; step: number | "any" }[] = [
  { name: "maxSteps", label: "Turn limit", min: 1, step: 1 },
  { name: "maxMinutes", label: "Minute limit", min: 0.01, step: "any" },
  { name: "maxTokens", label: "Token limit", min: 1, step: 1 },
  { name: "maxCostUsd", label: "Cost limit, USD", min: 0.01, step: "any" },
];

interface Props {
  value: TypedLimits;
  /** What applies where nothing is typed. */
  defaults: Limits;
  onChange: (value: TypedLimits) => void;
}

export function LimitFields({ value, defaults, onChange }: Props) {
  return (
    <FieldRow>
      {LIMITS.map(({ name, label, ...range }) => (
        <Field key={name} label={label}>
          <Input
            type="number"
            {...range}
            placeholder={String(defaults[name] ?? "None")}
            value={value[name] ?? ""}
            onValueChange={(text) => onChange({ ...value, [name]: text })}
          />
        </Field>
      ))}
    </FieldRow>
  );
}
