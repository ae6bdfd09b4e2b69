import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import { memo } from "react";
import { plural } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import type { Viewer } from "./control/viewer";
import styles from "./Gap.module.css";
import { sameOrHurried } from "./hurry";
import { enclosing, hunkHeading } from "./model/headings";
import type { Block } from "./model/rows";
import type { Sheet } from "./model/sheet";

const STEP = 20;

interface Props {
  viewer: Viewer;
  sheet: Sheet;
  gap: Block;
  top: number;
  passed: boolean;
  hurried: boolean;
}

/** Stands for unchanged lines, and heads the hunk that follows. */
export const Gap = memo(function Gap({ viewer, sheet, gap, top, passed, hurried }: Props) {
  const [start, end] = [gap.new, gap.new + gap.added];
  const hunk = sheet.rows?.hunkAfter(gap);
  const source = sheet.content?.new;
  const declaration = hunk && source && !hurried && enclosing(source, end);
  const open = (from: number, to: number) => () => viewer.change(() => sheet.open([from, to]));
  const step = (label: string, from: number, Icon: typeof ArrowUpFromLine) =>
    !hurried && (
      <button
        type="button"
        tabIndex={passed ? -1 : undefined}
        aria-label={label}
        title={label}
        onClick={open(from, Math.min(from + STEP, end))}
      >
        <Icon />
      </button>
    );
  const long = gap.added > STEP;

  return (
    <div className={styles.gap} style={{ top }}>
      <span className={styles.steps}>
        {long && gap.index > 0 && step(`Show the next ${STEP} lines`, start, ArrowDownFromLine)}
        {long && hunk && step(`Show the previous ${STEP} lines`, end - STEP, ArrowUpFromLine)}
        {!long && gap.added > 0 && step("Show these lines", start, UnfoldVertical)}
      </span>
      {sheet.layout === "patch" && hunk && <code className={styles.hunk}>{hunkHeading(hunk)}</code>}
      {gap.added > 0 && (
        <button
          type="button"
          tabIndex={passed ? -1 : undefined}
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
}, sameOrHurried);
