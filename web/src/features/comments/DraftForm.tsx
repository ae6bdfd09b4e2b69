import { TriangleAlert } from "lucide-react";
import type { NewComment } from "@/api/schema.gen";
import { revealHidden } from "@/text/hidden";
import { StatusIcon } from "@/ui/Status";
import styles from "./comments.module.css";
import { draftTextKey, type PlacedDraft } from "./drafts";
import { Editor } from "./Editor";
import { linesIn } from "./words";

const BLOCKED: Partial<Record<PlacedDraft["state"], string>> = {
  placing: "Its file has changed. Muster is looking for its lines.",
  elsewhere: "Its file is not in this comparison.",
};

export function Excerpt({ text, children }: { text: string; children: string }) {
  return (
    <div className={styles.excerpt}>
      <p className="row">
        <StatusIcon look={{ icon: TriangleAlert, tone: "warn" }} />
        {children}
      </p>
      {text.trim() && <pre>{revealHidden(text.replaceAll("\r\n", "\n").trimEnd())}</pre>}
    </div>
  );
}

interface Props {
  draft: PlacedDraft;
  onFocused: (() => void) | undefined;
  onPost: (comment: NewComment) => Promise<unknown>;
  onDiscard: () => void;
  onLeave: (() => void) | undefined;
}

export function DraftForm({ draft, onFocused, onPost, onDiscard, onLeave }: Props) {
  const { now, state, excerpt } = draft;
  const changed = state === "changed";
  const quoted = (text: string) => `${excerpt.trimEnd().replace(/^/gm, "> ")}\n\n${text}`;
  return (
    <div className={styles.card}>
      {changed && (
        <Excerpt text={excerpt}>
          These lines have changed. Your comment will go on the file, and quote them.
        </Excerpt>
      )}
      {state === "elsewhere" && (
        <Excerpt text={excerpt}>This file is not in the comparison. Your draft is kept.</Excerpt>
      )}
      <Editor
        storageKey={draftTextKey(draft)}
        label={`Comment on ${changed ? "the file" : linesIn(now)}`}
        submit={changed ? "Comment on the file" : "Comment"}
        blocked={BLOCKED[state]}
        onFocused={onFocused}
        onSend={(text) =>
          onPost(changed ? { path: now.path, text: quoted(text) } : { ...now, text })
        }
        onClose={onDiscard}
        onLeave={onLeave}
      />
    </div>
  );
}
