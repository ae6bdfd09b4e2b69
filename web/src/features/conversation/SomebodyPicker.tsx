import { Field } from "@/ui/Field";
import { Picker } from "@/ui/Picker";
import type { Somebody } from "./roster";

interface Props {
  label: string;
  among: Somebody[];
  onPick: (somebody: Somebody) => void;
}

export function SomebodyPicker({ label, among, onPick }: Props) {
  return (
    <Field label={label}>
      <Picker
        placeholder="Find a person or an agent…"
        none="There is nobody else by that name."
        choices={among.map(({ id, name, detail }) => ({ value: id, label: name, detail }))}
        onPick={(picked) => {
          for (const somebody of among) if (somebody.id === picked) onPick(somebody);
        }}
      />
    </Field>
  );
}
