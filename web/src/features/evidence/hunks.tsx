// Which lines a test needs: the marks in the gutter, their legend, and the list of them.

import { Tooltip } from "@base-ui/react/tooltip";
import { CircleDashed, CircleSlash, FlaskConical, Hammer } from "lucide-react";
import type { HunkMark, HunkStatus } from "@/api/schema.gen";
import type { LineMark } from "@/features/diff/types";
import { formatCount } from "@/text/format";
import popup from "@/ui/popup.module.css";
import { type Look, StatusIcon } from "@/ui/Status";
import styles from "./hunks.module.css";

const HUNK_LOOKS: Record<HunkStatus, Look & { meaning: string }> = {
  needed: {
    word: "needed by a test",
    icon: FlaskConical,
    tone: "good",
    meaning: "A test needs this",
  },
  not_needed: {
    word: "needed by none",
    icon: CircleSlash,
    tone: "warn",
    meaning: "Every test passes without this",
  },
  breaks_build: {
    word: "needed to build",
    icon: Hammer,
    tone: "neutral",
    meaning: "Without this, the code does not build or load",
  },
  untested: { word: "not tried", icon: CircleDashed, tone: "neutral", meaning: "Not tried" },
};

const sentenceOf = ({ status, tests }: HunkMark) =>
  `${HUNK_LOOKS[status].meaning}${tests.length > 0 ? `: ${tests.join(", ")}` : ""}`;

function Head({ hunk }: { hunk: HunkMark }) {
  const look = HUNK_LOOKS[hunk.status];
  return (
    <Tooltip.Root>
      <Tooltip.Trigger className={styles.head} aria-label={sentenceOf(hunk)} closeOnClick={false}>
        <StatusIcon look={look} />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Positioner align="start" sideOffset={4} className={popup.positioner}>
          <Tooltip.Popup className={popup.tooltip}>
            <div className="grow">
              {look.meaning}
              {hunk.tests.map((test) => (
                <code key={test} className={styles.test}>
                  {test}
                </code>
              ))}
            </div>
          </Tooltip.Popup>
        </Tooltip.Positioner>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function gutterMarks(hunks: HunkMark[]) {
  const marks = new Map<string, LineMark[]>();
  for (const hunk of hunks) {
    const { path, line, lines, status } = hunk;
    const rest = (
      <span
        className={styles.bar}
        data-status={status}
        data-tone={HUNK_LOOKS[status].tone}
        title={sentenceOf(hunk)}
      />
    );
    if (!marks.has(path)) marks.set(path, []);
    marks.get(path)?.push({ line, lines, first: <Head hunk={hunk} />, rest });
  }
  return marks;
}

export function Legend({ hunks }: { hunks: HunkMark[] }) {
  if (hunks.length === 0) return <span className="muted">No lines of code changed.</span>;
  return (
    <ul className={styles.legend} aria-label="Hunks of code">
      {Object.entries(HUNK_LOOKS).map(([status, look]) => {
        const count = hunks.filter((hunk) => hunk.status === status).length;
        return (
          count > 0 && (
            <li key={status} title={look.meaning}>
              <StatusIcon look={look} />
              {formatCount(count)} {look.word}
            </li>
          )
        );
      })}
    </ul>
  );
}
