import { Eye, EyeOff } from "lucide-react";
import { useState } from "react";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";

interface Props {
  value: string;
  /** It is being chosen, so its rules are stated. */
  fresh?: boolean;
  onChange: (value: string) => void;
}

export function NameField({ value, fresh, onChange }: Props) {
  return (
    <Field label="Name" hint={fresh && "People mention you by it. It has no spaces."}>
      <Input
        autoFocus
        name="username"
        autoComplete="username"
        value={value}
        onValueChange={(typed) => onChange(typed)}
      />
    </Field>
  );
}

export function PasswordField({ label, value, fresh, onChange }: Props & { label: string }) {
  const [shown, setShown] = useState(false);
  return (
    <Field label={label} hint={fresh && "At least 10 characters."}>
      <div className="row">
        <Input
          type={shown ? "text" : "password"}
          autoComplete={fresh ? "new-password" : "current-password"}
          value={value}
          onValueChange={(typed) => onChange(typed)}
        />
        {fresh && (
          <Button
            variant="quiet"
            icon={shown ? EyeOff : Eye}
            label={shown ? "Hide it" : "Show it"}
            onClick={() => setShown(!shown)}
          />
        )}
      </div>
    </Field>
  );
}
