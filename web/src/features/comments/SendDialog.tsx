import { useMutation } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { rememberRun, reread } from "@/api/queries";
import { reviews } from "@/api/reviews";
import type { Comment, Run } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { isActive } from "@/features/run/looks";
import { plural } from "@/text/format";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field, TextArea } from "@/ui/Field";
import { FailureNotice } from "@/ui/Notice";
import { toast } from "@/ui/Toasts";
import { addressOf } from "./CommentsDialog";
import { type Comments, spotOf } from "./comments";
import styles from "./comments.module.css";

interface Props {
  comments: Comments;
  unsent: Comment[];
  run: Run;
  onClose: () => void;
}

export function SendDialog({ comments: { reading, watch, drafts }, unsent, run, onClose }: Props) {
  const [note, setNote] = useStored(`comments-note:${reading.reviewId}`, "");
  const agent = run.agents[0]?.name ?? "the agent";
  const count = plural(unsent.length, "comment");

  const send = useMutation({
    mutationFn: async () => {
      const commentIds = unsent.map(({ id }) => id);
      rememberRun(await watch(reviews.send(reading, { commentIds, note: note.trim() || null })));
      setNote("");
      toast(`Sent ${count} to ${agent}.`);
      onClose();
      await reread(["comments", reading.reviewId]);
    },
  });

  return (
    <Dialog
      title={`Send ${count} to ${agent}`}
      description={
        isActive(run)
          ? "It is working now, and reads them as soon as it can."
          : "It goes on in the same session, and its edits appear here."
      }
      onClose={onClose}
      onSubmit={send.mutate}
      actions={
        <Button
          type="submit"
          variant="primary"
          icon={Send}
          shortcut="Mod+Enter"
          busy={send.isPending}
        >
          Send
        </Button>
      }
    >
      <ul className={styles.outgoing} aria-label="Comments to send">
        {unsent.map((comment) => (
          <li key={comment.id}>
            <code className="muted">{addressOf(spotOf(comment) ?? comment.anchor.spot)}</code>
            <p className="truncate">{comment.remarks.findLast(({ sentAt }) => !sentAt)?.text}</p>
          </li>
        ))}
      </ul>
      <Field
        label="Note (optional)"
        hint={drafts.length > 0 && `${plural(drafts.length, "draft")} will not be sent.`}
      >
        <TextArea placeholder="Goes before the comments" value={note} onValueChange={setNote} />
      </Field>
      {send.error && <FailureNotice error={send.error} />}
    </Dialog>
  );
}
