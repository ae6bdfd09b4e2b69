// A review's comments and drafts, placed in the state on screen.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, type RefObject, useState } from "react";
import { reread, UNTIL_ANNOUNCED } from "@/api/queries";
import { type Reading, reviews } from "@/api/reviews";
import type { Comment, NewComment, Spot } from "@/api/schema.gen";
import type { DiffHandle, Inset } from "@/features/diff/types";
import type { Watch } from "@/features/review/live";
import { useReader } from "@/features/review/reader";
import styles from "./comments.module.css";
import { DraftForm } from "./DraftForm";
import { type PlacedDraft, type Surface, useDrafts } from "./drafts";
import { Thread } from "./Thread";

interface Props extends Surface {
  reading: Reading;
  view: RefObject<DiffHandle | null>;
  watch: Watch;
}

/** Where a comment is shown; nothing if its file is not in this comparison. */
export const spotOf = ({ place }: Comment) =>
  place && place.state !== "elsewhere" ? place.spot : undefined;

export function useComments({ reading, view, watch, ...surface }: Props) {
  const { reviewId, fingerprint } = reading;
  const { drafts, begin, discard } = useDrafts(reviewId, fingerprint, surface);
  const { cannotComment } = useReader(reviewId);
  const [focused, setFocused] = useState<string>();
  const query = useQuery({
    queryKey: ["comments", reviewId, reading],
    queryFn: () => watch(reviews.comments(reading)),
    placeholderData: keepPreviousData,
    gcTime: 0,
    ...UNTIL_ANNOUNCED,
  });
  const all = query.data?.comments ?? [];
  const backToDiff = () => view.current?.focus();

  async function post(comment: NewComment) {
    await watch(reviews.comment(reading, comment));
    await reread(["comments", reviewId]);
  }

  const draftForm = (draft: PlacedDraft, onLeave?: () => void) => (
    <DraftForm
      draft={draft}
      onFocused={focused === draft.id ? () => setFocused(undefined) : undefined}
      onPost={post}
      onDiscard={() => discard(draft)}
      onLeave={onLeave}
    />
  );

  const insets: Inset[] = [];
  const show = (key: string, spot: Spot, node: ReactNode) =>
    insets.push({ ...spot, key, node: <div className={styles.inset}>{node}</div> });
  const counts = new Map<string, number>();
  for (const comment of all) {
    const spot = spotOf(comment);
    if (!spot) continue;
    const node = <Thread reviewId={reviewId} comment={comment} onLeave={backToDiff} />;
    show(comment.id, spot, node);
    if (!comment.resolved) counts.set(spot.path, (counts.get(spot.path) ?? 0) + 1);
  }
  for (const draft of drafts) show(draft.id, draft.now, draftForm(draft, backToDiff));

  return {
    reading,
    watch,
    query,
    all,
    drafts,
    draftForm,
    insets,
    /** Open comments by path. */
    counts,
    /** Absent for a reader who may not comment. */
    begin: cannotComment
      ? undefined
      : (spot: Spot, excerpt: string) =>
          setFocused(begin(spot, excerpt, view.current?.textOf(spot.path, spot.side))),
  };
}

export type Comments = ReturnType<typeof useComments>;
