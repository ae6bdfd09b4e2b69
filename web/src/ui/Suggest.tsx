import { Autocomplete } from "@base-ui/react/autocomplete";
import field from "./Field.module.css";
import popup from "./popup.module.css";

const SUGGESTIONS_SHOWN = 50;

interface Props {
  value: string;
  /** Already narrowed to what was typed. */
  suggestions: string[];
  placeholder: string;
  /** What to say when there are no suggestions. */
  none: string;
  onType: (value: string) => void;
  onPick: (value: string) => void;
}

/** A text field that offers what the person may be typing. */
export function Suggest({ value, suggestions, placeholder, none, onType, onPick }: Props) {
  return (
    <Autocomplete.Root
      items={suggestions.slice(0, SUGGESTIONS_SHOWN)}
      filter={null}
      value={value}
      onValueChange={(next, { reason }) => (reason === "item-press" ? onPick : onType)(next)}
      openOnInputClick
      autoHighlight
    >
      <Autocomplete.Input className={field.input} data-code placeholder={placeholder} />
      <Autocomplete.Portal>
        <Autocomplete.Positioner className={popup.positioner} align="start" sideOffset={4}>
          <Autocomplete.Popup className={popup.list}>
            <Autocomplete.Empty className={popup.empty}>{none}</Autocomplete.Empty>
            <Autocomplete.List aria-label="Suggestions">
              {(suggestion: string) => (
                <Autocomplete.Item key={suggestion} value={suggestion} className={popup.item}>
                  <code>{suggestion}</code>
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
          </Autocomplete.Popup>
        </Autocomplete.Positioner>
      </Autocomplete.Portal>
    </Autocomplete.Root>
  );
}
