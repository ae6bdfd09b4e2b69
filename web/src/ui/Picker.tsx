import { Autocomplete } from "@base-ui/react/autocomplete";
import { useState } from "react";
import field from "./Field.module.css";
import popup from "./popup.module.css";
import type { Choice } from "./Select";

const CHOICES_SHOWN = 50;

interface Props {
  /** Needed outside a Field. */
  label?: string;
  placeholder: string;
  choices: Choice<string>[];
  /** What to say when there is nothing to pick. */
  none: string;
  /** Offers what was typed as one more choice. */
  open?: boolean;
  onPick: (value: string) => void;
  /** With this it starts open and focused, and is called once its list has closed. */
  onClosed?: () => void;
}

/** A text field that finds one of many choices, hands it over, and is then empty again. */
export function Picker({ label, placeholder, choices, none, open, onPick, onClosed }: Props) {
  const [typed, setTyped] = useState("");
  const wanted = typed.trim();
  const found = choices.filter(({ label }) => label.toLowerCase().includes(wanted.toLowerCase()));
  const fresh = open && wanted && !found.some(({ value }) => value === wanted);
  const items = [...(fresh ? [{ value: wanted, label: wanted, detail: "New" }] : []), ...found];

  return (
    <Autocomplete.Root
      items={items.slice(0, CHOICES_SHOWN)}
      filter={null}
      value={typed}
      onValueChange={(next, { reason }) => setTyped(reason === "item-press" ? "" : next)}
      defaultOpen={Boolean(onClosed)}
      onOpenChangeComplete={(showing) => showing || onClosed?.()}
      openOnInputClick
      autoHighlight
    >
      <Autocomplete.Input
        type="text"
        autoFocus={Boolean(onClosed)}
        className={field.input}
        aria-label={label}
        placeholder={placeholder}
      />
      <Autocomplete.Portal>
        <Autocomplete.Positioner className={popup.positioner} align="start" sideOffset={4}>
          <Autocomplete.Popup className={popup.list}>
            <Autocomplete.Empty className={popup.empty}>{none}</Autocomplete.Empty>
            <Autocomplete.List aria-label="Choices">
              {(choice: Choice<string>) => (
                <Autocomplete.Item
                  key={choice.value}
                  value={choice}
                  className={popup.item}
                  onClick={() => onPick(choice.value)}
                >
                  <span className="grow truncate">{choice.label}</span>
                  {choice.detail && <span className={popup.detail}>{choice.detail}</span>}
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
          </Autocomplete.Popup>
        </Autocomplete.Positioner>
      </Autocomplete.Portal>
    </Autocomplete.Root>
  );
}
