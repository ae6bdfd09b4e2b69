// Who is reading a review, and so what they may do in it.

import { useQuery } from "@tanstack/react-query";
import { reviewQuery } from "@/api/queries";
import { needsRole } from "@/features/people/roles";

/** Until the hub has said otherwise nothing is held back, so that no button appears late. */
export function useReader(reviewId: string) {
  const review = useQuery(reviewQuery(reviewId)).data;
  const role = review?.role ?? "maintainer";
  return {
    review,
    cannotComment: needsRole(role, "reviewer"),
    cannotSend: needsRole(role, "contributor"),
  };
}
