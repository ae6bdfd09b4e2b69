// Which review context is open beside or over a conversation. The URL alone says so.

import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect, useRef } from "react";

/** Stands for the most recent context until the list has been read. */
export const LATEST = "latest";

export function useChosenReview() {
  const navigate = useNavigate();
  const id = useSearch({ strict: false, select: (search) => search.review });
  // What was compared and which file was open belong to one review, and go with it.
  const go = (review: string | undefined, replace?: boolean) =>
    navigate({ to: ".", search: ({ tab }: { tab?: "discussion" }) => ({ tab, review }), replace });
  return { id, open: go, close: () => go(undefined) };
}

/** Give the answer to the button that opens a review: it gets the focus back when that closes. */
export function useOpener(open: boolean) {
  const opener = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(open);
  useEffect(() => {
    if (wasOpen.current && !open) opener.current?.focus();
    wasOpen.current = open;
  }, [open]);
  return opener;
}
