// Comments that are not posted yet. Each is kept as it was begun, and placed anew in every state.

import { useEffect, useState } from "react";
import { failedWith } from "@/api/client";
import type { Side, Spot } from "@/api/schema.gen";
import { readStored, useStored, writeStored } from "@/browser/stored";
import { findPassage, type Passage, passageAt } from "./passage";

export interface Draft {
  id: string;
  spot: Spot;
  excerpt: string;
  /** The version of the file in which `spot` counts its lines. */
  version: string;
  passage?: Passage | undefined;
}

/** The files on screen. */
export interface Surface {
  /** Follows a rename. Nothing for a file that is not shown. */
  locate: (path: string) => { path: string; version: string } | undefined;
  readText: (path: string, side: Side) => Promise<string | undefined>;
}

export interface PlacedDraft extends Draft {
  /** Where it is shown. */
  now: Spot;
  /** `placing` lasts until its file has been read; `changed` means that its lines are gone. */
  state: "current" | "placing" | "changed" | "elsewhere";
}

interface Followed {
  version: string;
  line: number;
  found: boolean;
}

const RETRY_MS = 3000;
const NO_DRAFTS: Draft[] = [];

export const draftTextKey = ({ id }: Draft) => `comment:${id}`;

function place(
  draft: Draft,
  file: ReturnType<Surface["locate"]>,
  followed?: Followed,
): PlacedDraft {
  const { spot } = draft;
  if (!file) return { ...draft, now: spot, state: "elsewhere" };
  const here = { ...spot, path: file.path };
  if (!spot.line || file.version === draft.version)
    return { ...draft, now: here, state: "current" };
  const line = followed?.line ?? spot.line;
  const now = { ...here, line, endLine: line + (spot.endLine ?? spot.line) - spot.line };
  if (followed?.version !== file.version) return { ...draft, now, state: "placing" };
  return followed.found
    ? { ...draft, now, state: "current" }
    : { ...draft, now: { ...now, endLine: line }, state: "changed" };
}

export function useDrafts(reviewId: string, fingerprint: unknown, { locate, readText }: Surface) {
  const [drafts, setDrafts] = useStored(`drafts:${reviewId}`, NO_DRAFTS);
  const [followed, setFollowed] = useState<Record<string, Followed>>({});
  const placed = drafts.map((draft) => place(draft, locate(draft.spot.path), followed[draft.id]));

  async function follow(draft: PlacedDraft, stillWanted: () => boolean) {
    const { id, now, passage } = draft;
    const version = locate(now.path)?.version ?? "";
    const text = await readText(now.path, now.side).then(
      (text) => text ?? "",
      (error) => (failedWith(error, "not_found") ? "" : undefined),
    );
    if (!stillWanted()) return;
    if (text === undefined) {
      setTimeout(() => stillWanted() && follow(draft, stillWanted), RETRY_MS);
      return;
    }
    const found = passage && findPassage(text, passage);
    const nearest = Math.min(now.line ?? 1, text.trimEnd().split("\n").length);
    const result = { version, line: found ?? nearest, found: found !== undefined };
    setFollowed((all) => ({ ...all, [id]: result }));
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: the files change only with the fingerprint
  useEffect(() => {
    let wanted = true;
    for (const draft of placed) if (draft.state === "placing") void follow(draft, () => wanted);
    return () => {
      wanted = false;
    };
  }, [drafts, fingerprint]);

  function discard(draft: Draft) {
    writeStored(draftTextKey(draft), "", "");
    setDrafts((all) => (all.length > 1 ? all.filter(({ id }) => id !== draft.id) : NO_DRAFTS));
  }

  /** Answers the id of the draft at that spot. `text` is the whole of that side of the file. */
  function begin(spot: Spot, excerpt: string, text: string | undefined): string {
    const { path, side, line } = spot;
    const endLine = spot.endLine ?? line;
    const begun = placed.find(
      ({ now, state }) =>
        state === "current" &&
        now.path === path &&
        (line ? now.side === side && now.line === line && now.endLine === endLine : !now.line),
    );
    if (begun) return begun.id;
    const draft: Draft = {
      id: `${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`,
      spot: { path, side, line, endLine },
      excerpt,
      version: locate(path)?.version ?? "",
      passage: line && text ? passageAt(text, line, endLine ?? line) : undefined,
    };
    setDrafts((all) => [...all.filter((other) => readStored(draftTextKey(other), "")), draft]);
    return draft.id;
  }

  return { drafts: placed, begin, discard };
}
