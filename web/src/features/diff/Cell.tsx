import { memo, useState } from "react";
import type { Move, Side } from "@/api/schema.gen";
import { plural, splitPath } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import styles from "./Cell.module.css";
import { runsOf } from "./colours/colours";
import { COLOURS, type Stretch } from "./colours/palette";
import { commentOn, reveal } from "./control/handle";
import type { Viewer } from "./control/viewer";
import { sameOrHurried } from "./hurry";
import type { Content } from "./model/content";
import { otherSide } from "./model/edits";
import { findSpans, type Piece, piecesOf, SHOWN_CHARACTERS, windowStart } from "./model/pieces";
import type { Sheet } from "./model/sheet";
import type { LineMark } from "./types";

const MORE_CHARACTERS = 20_000;
const HIDDEN_NAMED = 3;
const ORDINARY = /^[\t -~]*$/;

/** `noted` lines have an inset about them. */
export type Emphasis = "cursor" | "range" | "noted";

interface Props {
  viewer: Viewer;
  sheet: Sheet;
  content: Content;
  side: Side;
  line: number;
  oldLine: number | undefined;
  newLine: number | undefined;
  numbers: string;
  changed: boolean;
  move: Move | undefined;
  emphasis: Emphasis | undefined;
  written: boolean;
  mark: LineMark | undefined;
  startsMark: boolean;
  stretch: Stretch | undefined;
  stretchLine: number;
  find: string;
  current: boolean;
  commentable: boolean;
  hurried: boolean;
}

function drawPiece({ start, text, colour, changed, found, hidden }: Piece, side: Side) {
  if (hidden) {
    const characters = [...text];
    const rest = characters.length - HIDDEN_NAMED;
    return (
      <span key={start} className={styles.hidden} data-length={text.length}>
        {characters.slice(0, HIDDEN_NAMED).map(revealHidden).join("")}
        {rest > 0 && ` and ${plural(rest, "more hidden character")}`}
      </span>
    );
  }
  if (found) return <mark key={start}>{text}</mark>;
  if (!changed && colour === 0) return text;
  const Tag = changed ? (side === "old" ? "del" : "ins") : "span";
  return (
    <Tag key={start} className={styles[COLOURS[colour] ?? "plain"]}>
      {text}
    </Tag>
  );
}

function Text({
  viewer,
  content,
  side,
  line,
  changed,
  stretch,
  stretchLine,
  find,
  hurried,
}: Props) {
  const [more, setMore] = useState({ before: 0, after: 0 });
  const text = content[side]?.text(line);
  if (text === undefined) return <span className={styles.waiting} />;
  if (hurried && text.length <= SHOWN_CHARACTERS && ORDINARY.test(text)) return text;
  const marks = {
    colours: runsOf(stretch, stretchLine),
    changed: changed ? content.changedWords(side, line) : [],
    found: findSpans(text, find),
  };
  const skipped = text.startsWith("\uFEFF") && content.hidesMark(line) ? 1 : 0;
  const from = Math.max(skipped, windowStart(text, marks) - more.before);
  const pieces = piecesOf(text, from, SHOWN_CHARACTERS + more.before + more.after, marks);
  const last = pieces.at(-1);
  const [start, end] = [pieces[0]?.start ?? 0, last ? last.start + last.text.length : text.length];

  const cut = (where: keyof typeof more, length: number) => (
    <button
      type="button"
      className={styles.chip}
      data-length={length}
      onClick={() => {
        setMore({ ...more, [where]: more[where] + MORE_CHARACTERS });
        viewer.act();
      }}
    >
      {plural(length, where === "before" ? "earlier character" : "more character")}
    </button>
  );
  return (
    <>
      {start > skipped && cut("before", start)}
      {start === 1 && skipped === 1 && (
        <span hidden data-length={1}>
          {"\uFEFF"}
        </span>
      )}
      {pieces.map((piece) => drawPiece(piece, side))}
      {end < text.length && cut("after", text.length - end)}
    </>
  );
}

function MoveLink({ viewer, sheet, move }: Pick<Props, "viewer" | "sheet"> & { move: Move }) {
  const { side, lines, otherPath: path, otherLine: line } = move;
  const file = path === sheet.file.path ? "line " : `${revealHidden(splitPath(path)[1])}:`;
  return (
    <button
      type="button"
      className={`truncate ${styles.chip} ${styles.move}`}
      onClick={() =>
        reveal(viewer, { path, side: otherSide(side), line, endLine: line + lines - 1 })
      }
    >
      Moved {side === "old" ? "to" : "from"} {file}
      {line}
    </button>
  );
}

function comment({ viewer, sheet, side, line, emphasis }: Props) {
  const ranged = emphasis === "cursor" || emphasis === "range";
  commentOn(viewer, (ranged && viewer.stack.cursor) || { sheet, side, line });
}

export const Cell = memo(function Cell(props: Props) {
  const { content, side, line, changed, move } = props;
  const sign = changed ? (side === "old" ? "-" : "+") : " ";
  return (
    <div
      className={styles.cell}
      data-side={side}
      data-old={props.oldLine}
      data-new={props.newLine}
      data-change={changed ? (move ? "moved" : side) : undefined}
      data-emphasis={props.emphasis}
      data-written={props.written || undefined}
      data-current={props.current || undefined}
    >
      <div className={styles.gutter} data-gutter>
        {props.mark?.[props.startsMark && !props.hurried ? "first" : "rest"]}
        {`${props.numbers} ${sign}`}
        {props.commentable && !props.hurried && (
          <button
            type="button"
            className={styles.comment}
            aria-label={`Comment on ${side === "old" ? "old " : ""}line ${line}`}
            onClick={(event) => event.shiftKey || comment(props)}
          />
        )}
      </div>
      <div className={styles.code} data-code>
        <div className={styles.text} data-text>
          <Text {...props} />
          {content.showsReturn(side, line) && (
            <span className={styles.note} data-length={0}>
              CRLF
            </span>
          )}
          {content[side]?.lacksNewline(line) && (
            <span className={`${styles.note} ${styles.unended}`} data-length={0}>
              No newline at end of file
            </span>
          )}
        </div>
      </div>
      {move?.line === line && <MoveLink {...props} move={move} />}
    </div>
  );
}, sameOrHurried);
