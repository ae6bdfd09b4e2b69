import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { useRef } from "react";
import { flushSync } from "react-dom";
import { useCommands } from "@/features/commands/commands";
import { formatCount, plural } from "@/text/format";
import { Button } from "@/ui/Button";
import styles from "./FindBar.module.css";
import type { Finder } from "./find";

function tally({ error, count, at, truncated }: Finder): string {
  if (error) return "Failed";
  if (count === undefined) return "";
  if (count === 0) return "No matches";
  const all = `${formatCount(count)}${truncated ? "+" : ""}`;
  if (at >= 0) return `${formatCount(at + 1)} of ${all}`;
  return truncated ? `${all} lines` : plural(count, "line");
}

interface Props {
  label: string;
  finder: Finder;
  /** Hands the focus back to the diff. */
  onLeave: () => void;
}

export function FindBar({ label, finder, onLeave }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const { isOpen, step } = finder;

  function open() {
    flushSync(() => finder.setOpened(true));
    input.current?.select();
  }
  function close() {
    finder.close();
    onLeave();
  }

  useCommands([
    { label, icon: Search, keys: "/", perform: open },
    { label, icon: Search, keys: "Mod+f", unlisted: true, perform: open },
    isOpen && { label: "Next match", icon: ChevronDown, keys: "Mod+g", perform: () => step(1) },
    isOpen && {
      label: "Previous match",
      icon: ChevronUp,
      keys: "Mod+Shift+g",
      perform: () => step(-1),
    },
  ]);

  if (!isOpen)
    return <Button variant="quiet" icon={Search} label={label} shortcut="/" onClick={open} />;
  return (
    <search className={styles.find}>
      <label className={styles.field}>
        <Search />
        <input
          ref={input}
          aria-label={label}
          placeholder={label}
          autoCapitalize="off"
          spellCheck={false}
          value={finder.text}
          onChange={({ target }) => finder.type(target.value)}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
            if (event.key !== "Escape") return;
            event.preventDefault();
            close();
          }}
        />
        <output aria-label="Matches">{tally(finder)}</output>
      </label>
      <Button
        variant="quiet"
        icon={ChevronUp}
        label="Previous match"
        shortcut="Shift+Enter"
        onClick={() => step(-1)}
      />
      <Button
        variant="quiet"
        icon={ChevronDown}
        label="Next match"
        shortcut="Enter"
        onClick={() => step(1)}
      />
      <Button variant="quiet" icon={X} label="Close find" shortcut="Escape" onClick={close} />
    </search>
  );
}
