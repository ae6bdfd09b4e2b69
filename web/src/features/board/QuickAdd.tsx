// Names one new task after another, at the foot of a column.

import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { reread } from "@/api/queries";
import type { TaskStatus } from "@/api/schema.gen";
import { tasks } from "@/api/tasks";
import { useStored } from "@/browser/stored";
import { Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";

interface Props {
  projectId: string;
  status: TaskStatus;
  onClose: () => void;
  /** Takes the focus elsewhere. */
  onLeave: () => void;
}

export function QuickAdd({ projectId, status, onClose, onLeave }: Props) {
  const [title, setTitle] = useStored(`new-task:${projectId}`, "");
  const field = useRef<HTMLInputElement>(null);
  const add = useMutation({
    mutationFn: async (typed: string) => {
      await tasks.create({ projectId, status, title: typed.trim() });
      // What was typed while it was being added stays.
      setTitle((now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
    },
    onSuccess() {
      void reread(["tasks", projectId]).then(() =>
        requestAnimationFrame(() => field.current?.scrollIntoView({ block: "nearest" })),
      );
    },
  });

  return (
    <Form className="stack" onSubmit={() => title.trim() && !add.isPending && add.mutate(title)}>
      <Input
        ref={field}
        aria-label="Title of the new task"
        placeholder="Title, then Enter"
        autoFocus
        spellCheck
        value={title}
        onValueChange={setTitle}
        onBlur={() => !title && onClose()}
        onKeyDown={({ key, nativeEvent }) => {
          if (key !== "Escape" || nativeEvent.isComposing) return;
          onLeave();
          onClose();
        }}
      />
      {add.error && <FailureNotice error={add.error} />}
    </Form>
  );
}
