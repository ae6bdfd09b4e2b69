// A field of a task that is typed. Its draft is stored until it is saved, with the value that it
// started from, so that a change by somebody else shows whenever it comes.

import { useMutation } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import type { Task } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { Button } from "@/ui/Button";
import { Input, TextArea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";
import { ClashNotice } from "./ClashNotice";
import { Part } from "./Part";
import { Clash, clashes, saveField } from "./save";
import styles from "./Task.module.css";

type Typed = "title" | "description" | "criteria";

interface Props<Name extends Typed> {
  task: Task;
  name: Name;
  label: string;
  blocked: string | false;
  /** It stands alone, without a heading. */
  oneLine?: boolean;
  /** What to say while it is empty. */
  none?: string;
  read: (text: string) => Task[Name];
  show: (value: Task[Name]) => ReactNode;
}

const NO_DRAFT = {};

const textOf = (value: Task[Typed]) => [value].flat().join("\n");

export function Written<Name extends Typed>(props: Props<Name>) {
  const { task, name, label, blocked, oneLine, none, read, show } = props;
  type Draft = { open?: { was: Task[Name]; text: string } };
  const [{ open: draft }, setDraft] = useStored<Draft>(`task:${task.id}:${name}`, NO_DRAFT);
  const place = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLButtonElement>(null);
  const now = task[name];

  function begin() {
    flushSync(() => setDraft({ open: { was: now, text: textOf(now) } }));
    const field = place.current?.querySelector<HTMLInputElement>("input, textarea");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }
  function close() {
    const inside = place.current?.contains(document.activeElement);
    flushSync(() => setDraft(NO_DRAFT));
    save.reset();
    if (inside) opener.current?.focus();
  }
  const save = useMutation({
    mutationFn: (was: Task[Name]) => saveField(task, name, { was, value: read(draft?.text ?? "") }),
    onSuccess: () => close(),
  });

  function editor({ was, text }: NonNullable<Draft["open"]>) {
    const clash = !save.isPending && clashes(now, { was, value: read(text) });
    const Control = oneLine ? Input : TextArea;
    const press = ({ key, nativeEvent }: KeyboardEvent) =>
      key === "Escape" && !nativeEvent.isComposing && text === textOf(was) && close();
    return (
      <Form className="stack" onSubmit={() => save.mutate(was)}>
        <Control
          aria-label={label}
          placeholder={none}
          spellCheck
          readOnly={save.isPending}
          value={text}
          onValueChange={(text) => setDraft({ open: { was, text } })}
          onKeyDown={press}
        />
        {save.error && !(save.error instanceof Clash) && <FailureNotice error={save.error} />}
        {clash ? (
          <ClashNotice
            label={label}
            theirs={now.length > 0 ? show(now) : "Nothing"}
            onMine={() => save.mutate(now)}
            onTheirs={close}
          />
        ) : (
          <div className={styles.buttons}>
            <Button variant="quiet" onClick={close}>
              {text === textOf(was) ? "Cancel" : "Discard"}
            </Button>
            <Button
              type="submit"
              variant="primary"
              shortcut="Mod+Enter"
              blocked={blocked}
              busy={save.isPending}
            >
              Save
            </Button>
          </div>
        )}
      </Form>
    );
  }

  const edit = !draft && (
    <Button
      ref={opener}
      variant="quiet"
      icon={Pencil}
      label={`Edit the ${label.toLowerCase()}`}
      blocked={blocked}
      onClick={begin}
    />
  );
  const content = (
    <div ref={place} className="grow">
      {draft ? editor(draft) : now.length > 0 ? show(now) : <p className="muted">{none}</p>}
    </div>
  );
  return oneLine ? (
    <div className={styles.titleRow}>
      {content}
      {edit}
    </div>
  ) : (
    <Part title={label} action={edit}>
      {content}
    </Part>
  );
}
