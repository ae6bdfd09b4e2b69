import { Select as Base } from "@base-ui/react/select";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { buttonLook } from "./Button";
import field from "./Field.module.css";
import popup from "./popup.module.css";

export interface Choice<Value> {
  value: Value;
  label: string;
  detail?: string | null;
  disabled?: boolean;
}

interface Props<Value> {
  /** Needed outside a Field. */
  label?: string;
  value: Value;
  choices: Choice<Value>[];
  onChange: (value: Value) => void;
  /** With an icon it looks like a quiet button, for a toolbar. */
  icon?: LucideIcon;
  /** Gives that look without an icon. */
  quiet?: boolean;
}

export function Select<Value extends string>({
  label,
  value,
  choices,
  onChange,
  icon: Icon,
  quiet = Boolean(Icon),
}: Props<Value>) {
  return (
    <Base.Root
      items={choices}
      value={value}
      onValueChange={(next) => next !== null && onChange(next)}
    >
      <Base.Trigger
        aria-label={label}
        {...(quiet ? buttonLook("quiet") : { className: field.select })}
      >
        {Icon && <Icon />}
        <Base.Value className="grow truncate" />
        <ChevronDown />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner
          className={popup.positioner}
          alignItemWithTrigger={false}
          align="start"
          sideOffset={4}
        >
          <Base.Popup className={popup.list} aria-label={label ?? "Choices"}>
            {choices.map((choice) => (
              <Base.Item
                key={choice.value}
                value={choice.value}
                disabled={choice.disabled}
                className={popup.item}
              >
                <span className="grow">
                  <Base.ItemText>{choice.label}</Base.ItemText>
                  {choice.detail && <span className={popup.detail}>{choice.detail}</span>}
                </span>
                <Base.ItemIndicator render={<Check />}>{null}</Base.ItemIndicator>
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
