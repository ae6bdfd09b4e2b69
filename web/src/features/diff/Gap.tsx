import { ArrowDownFromLine, ArrowUpFromLine } from "lucide-react";
import { memo } from "react";
import { plural } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import type { Viewer } from "./control/viewer";
import styles from "./Gap.module.css";
import { enclosing, hunkHeading } from "./model/headings";
import type { Block } from "./model/rows";
import type { Sheet } from "./model/sheet";

const STEP = 20;

interface Props {
  viewer: Viewer;
  sheet: Sheet;
  gap: Block;
  top: number;
}

/** Stands for unchanged lines, and heads the hunk that follows. */
export const Gap = memo(function Gap({ viewer, sheet, gap, top }: Props) {
  const [start, end] = [gap.new, gap.new + gap.added];
  const hunk = sheet.rows?.hunkAfter(gap);
  const source = sheet.content?.new;
  const declaration = hunk && source && enclosing(source, end);
  const open = (from: number, to: number) => () => viewer.change(() => sheet.open([from, to]));
  const step = (label: string, from: number, Icon: typeof ArrowUpFromLine) => (
    <button type="button" aria-label={label} title={label} onClick={open(from, from + STEP)}>
      <Icon />
    </button>
  );
  const long = gap.added > STEP;

  return (
    <div className={styles.gap} style={{ top }}>
      <span className={styles.steps}>
        {long && gap.index > 0 && step(`Show the next ${STEP} lines`, start, ArrowDownFromLine)}
        {long && hunk && step(`Show the previous ${STEP} lines`, end - STEP, ArrowUpFromLine)}
      </span>
      {sheet.layout === "patch" && hunk && <code className={styles.hunk}>{hunkHeading(hunk)}</code>}
      {gap.added > 0 && (
        <button
          type="button"
          className={styles.all}
          title="Show them all"
          onClick={open(start, end)}
        >
          {plural(gap.added, "unchanged line")}
        </button>
      )}
      {declaration && (
        <code className={`truncate ${styles.declaration}`}>{revealHidden(declaration)}</code>
      )}
    </div>
  );
});
