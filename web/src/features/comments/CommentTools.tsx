// The list of all comments, and the way to hand the open ones to an agent.

import { useMutation } from "@tanstack/react-query";
import { ClipboardCopy, MessageSquare, Send } from "lucide-react";
import { useState } from "react";
import { reviews } from "@/api/reviews";
import type { Run, Spot } from "@/api/schema.gen";
import { useCommands } from "@/features/commands/commands";
import { plural } from "@/text/format";
import { Button } from "@/ui/Button";
import { copyText } from "@/ui/Copy";
import { toast, toastFailure } from "@/ui/Toasts";
import { CommentsDialog } from "./CommentsDialog";
import type { Comments } from "./comments";
import { SendDialog } from "./SendDialog";

interface Props {
  comments: Comments;
  /** The run whose agent can be sent them. */
  run?: Run | undefined;
  onVisit: (spot: Spot) => void;
}

export function CommentTools({ comments, run, onVisit }: Props) {
  const { reading, watch, all, drafts } = comments;
  const [dialog, setDialog] = useState<"list" | "send">();
  const close = () => setDialog(undefined);
  const open = all.filter(({ resolved }) => !resolved);
  const unsent = open.filter(({ remarks }) => remarks.some(({ sentAt }) => !sentAt));

  const copy = useMutation({
    mutationFn: async () => {
      const prompt = await watch(reviews.prompt(reading, {}));
      if (await copyText(prompt.text))
        toast(`Copied ${plural(prompt.comments, "comment")} as a prompt.`);
    },
    onError: toastFailure,
  });
  const handOn = run
    ? { label: "Send to agent", icon: Send, perform: () => setDialog("send") }
    : { label: "Copy as prompt", icon: ClipboardCopy, perform: () => copy.mutate() };

  useCommands([
    { label: "List all comments", icon: MessageSquare, perform: () => setDialog("list") },
    unsent.length > 0 && handOn,
  ]);

  const tally = [
    plural(open.length, "open comment"),
    drafts.length > 0 && plural(drafts.length, "draft"),
  ];
  return (
    <div className="row">
      <Button
        variant="quiet"
        icon={MessageSquare}
        label={`All comments: ${tally.filter(Boolean).join(", ")}`}
        onClick={() => setDialog("list")}
      >
        {open.length + drafts.length || undefined}
      </Button>
      {unsent.length > 0 && (
        <Button
          variant={run ? "primary" : "plain"}
          icon={handOn.icon}
          collapses
          busy={copy.isPending}
          onClick={handOn.perform}
        >
          {handOn.label}
        </Button>
      )}
      {dialog === "list" && (
        <CommentsDialog comments={comments} onVisit={onVisit} onClose={close} />
      )}
      {dialog === "send" && run && (
        <SendDialog comments={comments} unsent={unsent} run={run} onClose={close} />
      )}
    </div>
  );
}
