import { useVirtualizer } from "@tanstack/react-virtual";
import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus, TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import type { ChangedFile, FileStatus } from "@/api/schema.gen";
import { splitPath } from "@/text/format";
import { LineCounts } from "@/ui/LineCounts";
import { type Look, StatusIcon } from "@/ui/Status";
import styles from "./Changes.module.css";

const ROW_PX = 28;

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

interface Props {
  files: ChangedFile[];
  selected: number;
  onSelect: (path: string) => void;
}

export function FileList({ files, selected, onSelect }: Props) {
  const area = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: files.length,
    getScrollElement: () => area.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  useEffect(() => {
    rows.scrollToIndex(Math.max(selected, 0));
  }, [rows, selected]);

  return (
    <div ref={area} className={styles.list}>
      <ul aria-label="Changed files" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const file = files[index];
          if (!file) return null;
          const [folder, name] = splitPath(file.path);
          const look = FILE_LOOKS[file.status];
          return (
            <li
              key={file.path}
              style={{ top: start, height: ROW_PX }}
              aria-posinset={index + 1}
              aria-setsize={files.length}
            >
              <button
                type="button"
                title={`${look.word}: ${file.path}`}
                aria-current={index === selected}
                onClick={() => onSelect(file.path)}
              >
                <StatusIcon look={look} />
                <span className="grow truncate">
                  {name} <span className={styles.folder}>{folder.slice(0, -1)}</span>
                </span>
                {file.binary ? (
                  <span className={styles.folder}>binary</span>
                ) : (
                  <LineCounts {...file} />
                )}
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
