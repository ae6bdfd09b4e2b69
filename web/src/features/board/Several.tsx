// A property that holds several things: chips, and a field that adds one.

import { Plus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "@/ui/Button";
import chips from "@/ui/Chips.module.css";
import { Picker } from "@/ui/Picker";
import styles from "./Properties.module.css";

interface Props extends Pick<ComponentProps<typeof Picker>, "choices" | "open" | "none"> {
  /** Completes "Add". */
  what: string;
  values: string[];
  blocked: string | false;
  nameOf: (value: string) => string;
  chip: (value: string) => ReactNode;
  onChange: (values: string[]) => void;
}

export function Several({ what, values, blocked, nameOf, chip, onChange, ...picker }: Props) {
  const [adding, setAdding] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const label = `Add ${what}`;
  function finish() {
    flushSync(() => setAdding(false));
    opener.current?.focus();
  }

  return (
    <div className={styles.several}>
      {values.map((value) => (
        <span key={value} className={chips.chip}>
          {chip(value)}
          {!blocked && (
            <button
              type="button"
              aria-label={`Remove ${nameOf(value)}`}
              onClick={() => {
                onChange(values.filter((other) => other !== value));
                opener.current?.focus();
              }}
            >
              <X />
            </button>
          )}
        </span>
      ))}
      {adding ? (
        <Picker
          {...picker}
          label={label}
          placeholder={`${label}…`}
          choices={picker.choices.filter(({ value }) => !values.includes(value))}
          onPick={(value) => values.includes(value) || onChange([...values, value])}
          onClosed={finish}
        />
      ) : (
        <Button
          ref={opener}
          variant="quiet"
          icon={Plus}
          label={values.length > 0 ? label : undefined}
          blocked={blocked}
          onClick={() => setAdding(true)}
        >
          {values.length > 0 ? undefined : label}
        </Button>
      )}
    </div>
  );
}
