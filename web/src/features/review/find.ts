// Finding a text in all that the review shows, drawn or not.

import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import { UNTIL_ANNOUNCED } from "@/api/queries";
import type { FoundLine, FoundLines } from "@/api/schema.gen";
import { useSettled } from "@/browser/time";
import type { Place } from "./address";
import type { Steering } from "./steering";

type Listed = { path: string }[];

/** The first match at or after the reader's place; past the last, the number of matches. */
function firstFrom(lines: FoundLine[], files: Listed, place: Place | undefined): number {
  const order = new Map(files.map(({ path }, index) => [path, index]));
  const here = order.get(place?.path ?? "") ?? -1;
  const found = lines.findIndex(
    ({ path, line }) => ((order.get(path) ?? 0) - here || line - (place?.line ?? 0)) >= 0,
  );
  return found < 0 ? lines.length : found;
}

interface Finding {
  /** Names the text that `search` looks in. */
  within: unknown;
  search: (text: string) => Promise<Pick<FoundLines, "lines" | "truncated">>;
  /** Matches in other files are left out. */
  files: Listed;
  steering: Steering;
  reveal: (place: Place) => void;
}

export function useFind({ within, search, files, steering, reveal }: Finding) {
  const typed = steering.settings.find ?? "";
  const text = useSettled(typed);
  const [opened, setOpened] = useState(false);
  const [current, setCurrent] = useState<FoundLine>();
  /** Typing leads to the first match. A reload or a live update leaves the reader where they are. */
  const goWhenFound = useRef(false);

  const { data, error, refetch } = useQuery({
    queryKey: ["found", within, text],
    queryFn: () => search(text),
    enabled: text !== "",
    gcTime: 0,
    ...UNTIL_ANNOUNCED,
  });
  const found = text === typed ? data : undefined;
  const lines = useMemo(() => {
    if (!found) return undefined;
    const shown = new Set(files.map(({ path }) => path));
    return found.lines.filter(({ path }) => shown.has(path));
  }, [found, files]);
  const at =
    lines?.findIndex(
      ({ path, side, line }) =>
        path === current?.path && side === current.side && line === current.line,
    ) ?? -1;

  function step(by: 1 | -1) {
    goWhenFound.current = !lines && typed !== "";
    if (!lines?.length) return;
    const next = at < 0 ? firstFrom(lines, files, steering.place) + Math.min(by, 0) : at + by;
    const line = lines.at(next % lines.length);
    setCurrent(line);
    if (line) reveal(line);
  }

  useEffect(() => {
    if (lines && goWhenFound.current) step(1);
  });

  function type(next: string) {
    goWhenFound.current = next !== "";
    setCurrent(undefined);
    setOpened(true);
    steering.adjust({ find: next || undefined });
  }

  return {
    text: typed,
    isOpen: opened || typed !== "",
    /** Absent while the hub looks. */
    count: lines?.length,
    truncated: Boolean(found?.truncated),
    error,
    refetch,
    at,
    /** For the view. */
    marks: typed ? { text: typed, current: at < 0 ? undefined : current } : undefined,
    step,
    type,
    setOpened,
    close() {
      type("");
      setOpened(false);
    },
  };
}

export type Finder = ReturnType<typeof useFind>;
