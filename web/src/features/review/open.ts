// The ways into the review of a folder.

import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { reviews } from "@/api/reviews";
import type { Repository } from "@/api/schema.gen";
import { toastFailure } from "@/ui/Toasts";

export function useOpenFolder() {
  const navigate = useNavigate();
  return async ({ machineId, path }: Pick<Repository, "machineId" | "path">) => {
    const { id } = await reviews.open({ machineId, path });
    await navigate({ to: "/reviews/$reviewId", params: { reviewId: id } });
  };
}

/** For a button or a command, which has no place to show a failure. */
export const useReviewRepository = () =>
  useMutation({ mutationFn: useOpenFolder(), onError: toastFailure });
