import { Pause, Play, Radio, TriangleAlert } from "lucide-react";
import { useCommands } from "@/features/commands/commands";
import { buttonLook } from "@/ui/Button";
import { type Look, StatusIcon } from "@/ui/Status";
import type { Steering } from "./steering";

const LIVE: Look = { word: "Live", icon: Radio, tone: "good" };
const PAUSED: Look = { word: "Paused", icon: Pause, tone: "neutral" };
const STALE: Look = { word: "Stale", icon: TriangleAlert, tone: "warn" };

interface Props {
  paused: boolean;
  /** The last read failed. */
  stale: boolean;
  steering: Steering;
}

export function LiveButton({ paused, stale, steering }: Props) {
  const look = paused ? PAUSED : stale ? STALE : LIVE;
  const label = paused ? "Resume live updates" : "Pause live updates";
  const toggle = () => steering.change({ paused: !paused || undefined });
  useCommands([{ label, icon: paused ? Play : Pause, perform: toggle }]);
  return (
    <button type="button" title={label} onClick={toggle} {...buttonLook("quiet")}>
      <StatusIcon look={look} />
      {look.word}
    </button>
  );
}
