// The keys that move through a diff.

import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  ChevronsDown,
  ChevronsUp,
  ListFilter,
  type LucideIcon,
  MessageSquarePlus,
  SquareCheck,
  X,
} from "lucide-react";
import { type RefObject, useEffect } from "react";
import { type Command, useCommands } from "@/features/commands/commands";
import type { DiffHandle } from "@/features/diff/types";

type View = RefObject<DiffHandle | null>;

const SCROLLING_KEY = /^(Arrow.+|Page.+|Home|End| )$/;

const commandsOn =
  (view: View) =>
  (label: string, icon: LucideIcon, keys: string, act: (view: DiffHandle) => void): Command => ({
    label,
    icon,
    keys,
    perform: () => view.current && act(view.current),
  });

export function useLeaveKey(leave: (() => unknown) | undefined) {
  useCommands([
    leave && { label: "Leave", icon: X, keys: "Escape", unlisted: true, perform: leave },
  ]);
}

/** For any text with a cursor. Escape drops a range of lines before it calls `leave`. */
export function useLineKeys(view: View, leave: () => void) {
  // The page itself never scrolls, so these keys are the diff's while only its frame has the focus.
  useEffect(() => {
    const press = ({ key, target }: KeyboardEvent) =>
      SCROLLING_KEY.test(key) &&
      target instanceof Element &&
      target.querySelector("[data-diff-scroller]") &&
      view.current?.focus();
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [view]);

  const command = commandsOn(view);
  useCommands([
    command("Next line", ArrowDown, "j", (diff) => diff.moveLine(1)),
    command("Previous line", ArrowUp, "k", (diff) => diff.moveLine(-1)),
    command("Select down a line", ArrowDown, "Shift+j", (diff) => diff.moveLine(1, true)),
    command("Select up a line", ArrowUp, "Shift+k", (diff) => diff.moveLine(-1, true)),
    command("Comment", MessageSquarePlus, "c", (diff) => diff.comment()),
  ]);
  useLeaveKey(() => view.current?.clearRange() || leave());
}

interface Actions {
  toggleViewed: (path: string) => void;
  filter: () => void;
}

export function useChangeKeys(view: View, { toggleViewed, filter }: Actions) {
  const command = commandsOn(view);
  useCommands([
    command("Next file", ChevronsDown, "]", (diff) => diff.moveFile(1)),
    command("Previous file", ChevronsUp, "[", (diff) => diff.moveFile(-1)),
    command("Next change", ArrowDown, "n", (diff) => diff.moveChange(1)),
    command("Previous change", ArrowUp, "p", (diff) => diff.moveChange(-1)),
    command("Go to the old side", ArrowLeft, "h", (diff) => diff.moveSide("old")),
    command("Go to the new side", ArrowRight, "l", (diff) => diff.moveSide("new")),
    command("Mark the file as viewed, or not", SquareCheck, "v", (diff) => {
      const path = diff.cursor()?.path;
      if (path !== undefined) toggleViewed(path);
    }),
    { label: "Filter files", icon: ListFilter, keys: "f", perform: filter },
  ]);
}
