import { CircleCheck, CircleX, Eye, History, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Bearing } from "@/api/schema.gen";
import { type Look, StatusIcon } from "@/ui/Status";
import styles from "./evidence.module.css";

export type Mark = Omit<Look, "word">;

export const BEARINGS: Record<Bearing, Mark> = {
  good: { icon: CircleCheck, tone: "good" },
  neutral: { icon: Info, tone: "neutral" },
  warning: { icon: TriangleAlert, tone: "warn" },
  bad: { icon: CircleX, tone: "bad" },
};
export const NOTICE: Mark = { icon: Eye, tone: "warn" };
export const EARLIER: Mark = { icon: History, tone: "neutral" };

/** A sentence behind an icon. */
export function Fact({ mark, children }: { mark: Mark; children: ReactNode }) {
  return (
    <span className={styles.fact}>
      <StatusIcon look={mark} />
      <span>{children}</span>
    </span>
  );
}
