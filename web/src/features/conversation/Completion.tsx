// The names that are offered while a mention is typed. The focus stays in the text.

import { type KeyboardEvent, useId, useState } from "react";
import type { Channel } from "@/api/schema.gen";
import { Avatar } from "@/ui/Avatar";
import popup from "@/ui/popup.module.css";
import styles from "./Composer.module.css";
import { isIn, useRoster } from "./roster";

const OFFERED = 8;

export function useCompletion(
  channel: Channel,
  typed: string | undefined,
  onPick: (name: string) => void,
) {
  const id = useId();
  const roster = useRoster();
  const [state, setState] = useState({ typed, place: 0, dismissed: false });
  if (state.typed !== typed) setState({ typed, place: 0, dismissed: false });

  const start = state.dismissed ? undefined : typed?.toLowerCase();
  const offered = roster
    .filter(({ name }) => start !== undefined && name.toLowerCase().startsWith(start))
    // A whole name goes before longer ones, so that Enter never swaps it for another.
    .sort(
      (one, other) =>
        Number(other.name.length === start?.length) - Number(one.name.length === start?.length) ||
        Number(isIn(channel, other)) - Number(isIn(channel, one)),
    )
    .slice(0, OFFERED);
  const chosen = offered[state.place];

  /** Answers whether the key was the list's. */
  function takes({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (!chosen || shiftKey || ctrlKey || metaKey) return false;
    const step = key === "ArrowDown" ? 1 : key === "ArrowUp" ? offered.length - 1 : 0;
    if (step) setState({ ...state, place: (state.place + step) % offered.length });
    else if (key === "Enter" || key === "Tab") onPick(chosen.name);
    else if (key === "Escape") setState({ ...state, dismissed: true });
    else return false;
    return true;
  }

  return {
    takes,
    field: {
      "aria-autocomplete": "list",
      "aria-controls": chosen && id,
      "aria-activedescendant": chosen && id + chosen.id,
    } as const,
    list: chosen && (
      <div id={id} role="listbox" aria-label="People and agents" className={styles.names}>
        {offered.map((somebody) => (
          <div
            key={somebody.id}
            id={id + somebody.id}
            role="option"
            tabIndex={-1}
            aria-selected={somebody === chosen}
            data-highlighted={somebody === chosen || undefined}
            className={popup.item}
            onMouseDown={(event) => {
              event.preventDefault();
              onPick(somebody.name);
            }}
          >
            <Avatar name={somebody.name} agent={Boolean(somebody.ownerId)} />
            <span className="grow truncate">{somebody.name}</span>
            <span className={popup.detail}>{somebody.detail}</span>
          </div>
        ))}
      </div>
    ),
  };
}
