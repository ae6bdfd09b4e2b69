import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus, TriangleAlert } from "lucide-react";
import type { FileStatus } from "@/api/schema.gen";
import type { Look } from "@/ui/Status";

export const FILE_LOOKS: Record<FileStatus, Look> = {
  added: { word: "Added", icon: SquarePlus, tone: "good" },
  untracked: { word: "Untracked", icon: SquarePlus, tone: "good" },
  modified: { word: "Modified", icon: SquareDot, tone: "neutral" },
  type_changed: { word: "Type changed", icon: SquareDot, tone: "neutral" },
  deleted: { word: "Deleted", icon: SquareMinus, tone: "bad" },
  renamed: { word: "Renamed", icon: SquareArrowRight, tone: "neutral" },
  copied: { word: "Copied", icon: SquareArrowRight, tone: "neutral" },
  conflicted: { word: "Conflicted", icon: TriangleAlert, tone: "warn" },
};
