import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Reply as ReplyIcon } from "lucide-react";
import type { RefObject } from "react";
import { hub } from "@/api/hub";
import { rememberRun } from "@/api/queries";
import type { NewMessage, Run } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { useCommands } from "@/features/commands/commands";
import { useAttachments } from "@/features/prompt/attachments";
import { PromptBox } from "@/features/prompt/PromptBox";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";
import { isActive } from "./looks";

interface Props {
  ref: RefObject<HTMLTextAreaElement | null>;
  run: Run;
  agent: string;
  onSent: () => void;
}

export function Reply({ ref, run, agent, onSent }: Props) {
  const draftKey = `reply:${run.id}`;
  const [text, setText] = useStored(draftKey, "");
  const attachments = useAttachments(draftKey);
  useCommands([
    { label: "Reply", icon: ReplyIcon, keys: "r", perform: () => ref.current?.focus() },
  ]);

  const send = useMutation({
    mutationFn: (message: NewMessage) => hub.send(run.id, message),
    onSuccess: (answered, sent) => {
      // What was typed while it was being sent stays.
      setText((now) => (now.startsWith(sent.text) ? now.slice(sent.text.length) : now));
      void attachments.remove(...(sent.attachments ?? []).map(({ name }) => name));
      rememberRun(answered);
      onSent();
    },
  });

  return (
    <Form className="stack" onSubmit={() => send.mutate({ text, attachments: attachments.toSend })}>
      {send.error && <FailureNotice error={send.error} />}
      <PromptBox
        ref={ref}
        aria-label="Reply"
        placeholder={
          isActive(run) ? `Tell ${agent} something while it works…` : `Reply to ${agent}…`
        }
        rows={1}
        value={text}
        onChange={({ target }) => setText(target.value)}
        attachments={attachments}
        submit={
          <Button
            type="submit"
            variant={text.trim() ? "primary" : "plain"}
            icon={ArrowUp}
            shortcut="Mod+Enter"
            blocked={!text.trim() && "Write a message first."}
            busy={send.isPending}
          >
            Send
          </Button>
        }
      />
    </Form>
  );
}
