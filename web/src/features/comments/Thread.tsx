// A comment and its replies.

import { useMutation } from "@tanstack/react-query";
import { Bot, Check, ChevronRight, CircleCheck, Pencil, Reply, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { reread, useMe } from "@/api/queries";
import { reviews } from "@/api/reviews";
import type { Comment, Remark } from "@/api/schema.gen";
import { useStored } from "@/browser/stored";
import { useReader } from "@/features/review/reader";
import { formatMoment } from "@/text/format";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Sentence } from "@/ui/Sentence";
import { StatusIcon } from "@/ui/Status";
import { toastFailure } from "@/ui/Toasts";
import styles from "./comments.module.css";
import { Excerpt } from "./DraftForm";
import { Editor } from "./Editor";
import { linesIn } from "./words";

interface Props {
  reviewId: string;
  comment: Comment;
  /** Takes the focus out of the thread. */
  onLeave?: () => void;
}

const thenReread = async (reviewId: string, request: Promise<unknown>) => {
  await request;
  await reread(["comments", reviewId]);
};

/** An editor is open from when it is asked for, and for as long as it has stored text. */
function useEditor(storageKey: string) {
  const [text, setText] = useStored(storageKey, "");
  const [asked, setAsked] = useState<"to focus" | "open">();
  return {
    isOpen: Boolean(asked || text),
    open(start = "") {
      setText(start);
      setAsked("to focus");
    },
    props: {
      storageKey,
      onFocused: asked === "to focus" ? () => setAsked("open") : undefined,
      onType: () => setAsked("open"),
      onClose: () => setAsked(undefined),
    },
  };
}

function Said({ reviewId, comment, remark, onLeave }: Props & { remark: Remark }) {
  const own = useMe().memberId === remark.authorId && !remark.agentId;
  const { cannotComment } = useReader(reviewId);
  const editor = useEditor(`comment-edit:${remark.id}`);
  const [deleting, setDeleting] = useState(false);
  const first = remark.id === comment.id;
  const what = first ? "comment" : "reply";
  const notes = [
    remark.agentId && "agent",
    formatMoment(remark.createdAt),
    first &&
      `on ${linesIn(comment.place?.state === "current" ? comment.place.spot : comment.anchor.spot)}`,
    remark.editedAt && "edited",
    !remark.agentId && remark.sentAt && "sent to the agent",
  ];

  return (
    <div className={styles.remark}>
      <div className={styles.byline}>
        {remark.agentId && <StatusIcon look={{ icon: Bot, tone: "accent" }} />}
        <strong>{own ? "You" : remark.author}</strong>
        <span className="grow truncate muted">{notes.filter(Boolean).join(" · ")}</span>
        {own && !cannotComment && !editor.isOpen && (
          <>
            <Button
              variant="quiet"
              icon={Pencil}
              label={`Edit the ${what}`}
              onClick={() => editor.open(remark.text)}
            />
            <Button
              variant="quiet"
              icon={Trash2}
              label={`Delete the ${what}`}
              onClick={() => setDeleting(true)}
            />
          </>
        )}
      </div>
      {editor.isOpen ? (
        <Editor
          {...editor.props}
          label={`Edit the ${what}`}
          submit="Save"
          onSend={(text) =>
            thenReread(reviewId, reviews.changeComment(reviewId, remark.id, { text }))
          }
          onLeave={onLeave}
        />
      ) : (
        <p className={styles.text}>
          <Sentence text={remark.text} />
        </p>
      )}
      {deleting && (
        <ConfirmDialog
          title={`Delete this ${what}?`}
          description={
            first && comment.remarks.length > 1
              ? "Its replies go with it. This cannot be undone."
              : "This cannot be undone."
          }
          confirm="Delete"
          act={() => thenReread(reviewId, reviews.deleteComment(reviewId, remark.id))}
          onClose={() => setDeleting(false)}
        />
      )}
    </div>
  );
}

export function Thread(props: Props) {
  const { reviewId, comment, onLeave } = props;
  const { id, resolved, remarks, place, anchor } = comment;
  const [unfolded, setUnfolded] = useState(false);
  const { cannotComment } = useReader(reviewId);
  const reply = useEditor(`comment-reply:${id}`);
  const resolve = useMutation({
    mutationFn: (resolved: boolean) =>
      thenReread(reviewId, reviews.changeComment(reviewId, id, { resolved })),
    onSuccess: () => setUnfolded(false),
    onError: toastFailure,
  });
  const open = !resolved || unfolded || reply.isOpen;

  return (
    <article className={styles.card} aria-label={`Comment by ${remarks[0]?.author}`}>
      {resolved && (
        <button
          type="button"
          className={styles.resolved}
          aria-expanded={open}
          onClick={() => setUnfolded(!unfolded)}
        >
          <StatusIcon look={{ icon: CircleCheck, tone: "good" }} />
          Resolved
          <span className="grow truncate muted">{!open && remarks[0]?.text}</span>
          <ChevronRight />
        </button>
      )}
      {open && (
        <>
          {place?.state === "outdated" && (
            <Excerpt text={anchor.excerpt}>Outdated: this code has changed since.</Excerpt>
          )}
          {place?.state === "elsewhere" && (
            <Excerpt text={anchor.excerpt}>
              {`Its file is not shown here.${anchor.headRef && ` It was written on ${anchor.headRef}.`}`}
            </Excerpt>
          )}
          {remarks.map((remark) => (
            <Said key={remark.id} {...props} remark={remark} />
          ))}
          {reply.isOpen ? (
            <Editor
              {...reply.props}
              label="Reply to the comment"
              submit="Reply"
              onSend={(text) => thenReread(reviewId, reviews.reply(reviewId, id, text))}
              onLeave={onLeave}
            />
          ) : (
            <div className={styles.actions}>
              <Button
                variant="quiet"
                icon={Reply}
                blocked={cannotComment}
                onClick={() => reply.open()}
              >
                Reply
              </Button>
              <Button
                variant="quiet"
                icon={resolved ? Undo2 : Check}
                blocked={cannotComment}
                busy={resolve.isPending}
                onClick={() => resolve.mutate(!resolved)}
              >
                {resolved ? "Reopen" : "Resolve"}
              </Button>
            </div>
          )}
        </>
      )}
    </article>
  );
}
