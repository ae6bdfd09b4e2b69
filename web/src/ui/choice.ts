import type { UseMutationResult } from "@tanstack/react-query";
import type { MouseEvent } from "react";

/** The props of an Allow or a Decline button. */
export const choice = (decide: UseMutationResult<unknown, Error, boolean>, allow: boolean) => ({
  busy: decide.isPending && decide.variables === allow,
  // The second half of a double click would land on the next request, which nobody has read.
  onClick: ({ detail }: MouseEvent) => detail > 1 || decide.isPending || decide.mutate(allow),
});
