import { X } from "lucide-react";
import { useState } from "react";
import { conversations } from "@/api/conversations";
import { useMe } from "@/api/queries";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Checkbox, Field, Input } from "@/ui/Field";
import { useOpenChannel } from "./open";
import { asParticipants, type Somebody, useRoster } from "./roster";
import { Somebodies } from "./Somebodies";
import { SomebodyPicker } from "./SomebodyPicker";

export default function NewChannelDialog({ onClose }: { onClose: () => void }) {
  const { memberId } = useMe();
  const roster = useRoster();
  const open = useOpenChannel();
  const [typed, setTyped] = useState("");
  const [closed, setClosed] = useState(false);
  const [chosen, setChosen] = useState<Somebody[]>([]);
  const name = typed.trim().replace(/^#/, "").replace(/\s+/g, "-");

  return (
    <ConfirmDialog
      title="New channel"
      description="A place for people and agents to talk. Mention an agent there to put it to work."
      confirm="Create the channel"
      blocked={!name && "Give it a name first."}
      act={async () =>
        open(await conversations.create({ name, private: closed, ...asParticipants(chosen) }))
      }
      onClose={onClose}
    >
      <Field label="Name" hint="Letters, digits and - _ .">
        <Input placeholder="release-planning" value={typed} onValueChange={setTyped} />
      </Field>
      <Checkbox
        label="Private"
        hint="Only those who are in it can read it, or know that it exists."
        checked={closed}
        onChange={setClosed}
      />
      <SomebodyPicker
        label="People and agents"
        among={roster.filter(({ id }) => id !== memberId && !chosen.some((one) => one.id === id))}
        onPick={(somebody) => setChosen([...chosen, somebody])}
      />
      <Somebodies
        label="Chosen"
        list={chosen}
        action={(somebody) => (
          <Button
            variant="quiet"
            icon={X}
            label={`Remove ${somebody.name}`}
            onClick={() => setChosen(chosen.filter((one) => one !== somebody))}
          />
        )}
      />
    </ConfirmDialog>
  );
}
