// Where a message is written. Its text is stored until the hub has it, with the key that makes
// sending it again harmless.

import { useMutation } from "@tanstack/react-query";
import { ArrowUp, AtSign, Reply } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { blockOf, blockQuery, channelQuery, conversations } from "@/api/conversations";
import { reread } from "@/api/queries";
import type { Channel } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { useCommands } from "@/features/commands/commands";
import prompt from "@/features/prompt/PromptBox.module.css";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { FailureNotice } from "@/ui/Notice";
import { useCompletion } from "./Completion";
import styles from "./Composer.module.css";
import { placeName } from "./looks";
import { complete, mentions, toggleMention, typedName } from "./mentions";
import { useRoster } from "./roster";

interface Draft {
  text: string;
  key: string;
}

const NO_DRAFT: Draft = { text: "", key: "" };

/** Other words get another key, or the hub would answer with the message that it already has. */
const draftOf = (text: string): Draft => ({
  text,
  key: crypto.getRandomValues(new Uint32Array(4)).join("-"),
});

function placeholderIn(channel: Channel) {
  if (channel.kind === "task") return "Discuss the task…";
  return channel.kind === "thread" ? "Reply…" : `Message ${placeName(channel)}…`;
}

interface Props {
  channel: Channel;
  /** The ids of the agents that work in this thread or task. */
  atWork: string[];
  /** The agents that the writer called last. A new message starts with their names. */
  addressed: string[];
  covered: boolean;
  onSent: () => void;
}

export function Composer({ channel, atWork, addressed, covered, onSent }: Props) {
  const [draft, setDraft] = useStored(`message:${channel.id}`, NO_DRAFT);
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const opening = addressed.map((name) => `@${name} `).join("");
  const text = draft.key ? draft.text : opening;
  const written = text.trim() !== "" && text.trim() !== opening.trim();
  const agents = useRoster().filter(({ id }) => atWork.includes(id));

  const edited = (next: string) => setDraft(next === opening ? NO_DRAFT : draftOf(next));
  function write(next: string, at = next.length) {
    flushSync(() => edited(next));
    field.current?.focus();
    field.current?.setSelectionRange(at, at);
    setCaret(at);
  }
  useCommands([
    !covered && { label: "Write a message", icon: Reply, keys: "r", perform: () => write(text) },
  ]);

  const typed = caret === undefined ? undefined : typedName(text, caret);
  const completion = useCompletion(channel, typed, (name) => {
    const completed = complete(text, caret ?? 0, name);
    write(completed.text, completed.caret);
  });

  const send = useMutation({
    mutationFn: async (sent: Draft) => {
      const { seq } = await conversations.post(channel.id, sent);
      const changed = [channelQuery(channel.id), blockQuery(channel.id, blockOf(seq))];
      await Promise.all(changed.map(({ queryKey }) => reread(queryKey)));
      // What was typed while it was being sent stays.
      setDraft((now) => {
        if (!now.text.startsWith(sent.text)) return now;
        const rest = now.text.slice(sent.text.length);
        return rest ? draftOf(rest) : NO_DRAFT;
      });
    },
    onSuccess: onSent,
  });
  const submit = () => written && !send.isPending && send.mutate(draft);

  function press(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.nativeEvent.isComposing) return;
    if (completion.takes(event)) return event.preventDefault();
    if (event.key === "Escape") event.currentTarget.blur();
    // A phone has no Shift+Enter for a new line.
    if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    event.stopPropagation();
    submit();
  }

  return (
    <Form className="stack" onSubmit={submit}>
      {send.error && <FailureNotice error={send.error} retry={submit} />}
      <div className={styles.box}>
        {completion.list}
        <textarea
          ref={field}
          aria-label="Message"
          placeholder={placeholderIn(channel)}
          rows={1}
          value={text}
          onChange={({ target }) => {
            edited(target.value);
            setCaret(target.selectionStart);
          }}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
          onBlur={() => setCaret(undefined)}
          onKeyDown={press}
          {...completion.field}
        />
        <div className={prompt.tools}>
          <div className={styles.agents}>
            {agents.map(({ id, name }) => (
              <Button
                key={id}
                variant="quiet"
                icon={AtSign}
                label={`Mention ${name}`}
                aria-pressed={mentions(text, name)}
                onClick={() => write(toggleMention(text, name))}
              >
                {name}
              </Button>
            ))}
            <span className={styles.hint}>
              {agents.length > 0
                ? "Only a mention reaches an agent"
                : channel.kind === "dm" && channel.agentIds.length > 0
                  ? `Every message here reaches ${channel.name}`
                  : "Type @ to mention a person or an agent"}
            </span>
          </div>
          <Button
            type="submit"
            variant={written ? "primary" : "plain"}
            icon={ArrowUp}
            shortcut="Enter"
            blocked={!written && "Write a message first."}
            busy={send.isPending}
          >
            Send
          </Button>
        </div>
      </div>
    </Form>
  );
}
