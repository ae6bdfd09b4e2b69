// Text selection is the browser's own, held to one side of one file. What is copied comes from the
// source, so it has no numbers or signs, and includes the lines that are not drawn.

import type { Side } from "@/api/schema.gen";
import type { Point } from "../model/source";

export interface SelectedText {
  path: string;
  side: Side;
  from: Point;
  to: Point;
}

export interface CellPlace {
  path: string;
  side: Side;
  line: number;
}

const sideIn = (value: string | undefined): Side => (value === "old" ? "old" : "new");

export function cellAt(target: EventTarget | null): CellPlace | undefined {
  const cell = target instanceof Element ? target.closest<HTMLElement>("[data-side]") : null;
  const path = cell?.closest<HTMLElement>("[data-path]")?.dataset.path;
  if (!cell || path === undefined) return undefined;
  const side = sideIn(cell.dataset.side);
  return { path, side, line: Number(cell.dataset[side]) };
}

/** Makes one side of one file selectable. */
export function confineSelection(root: HTMLElement, section: Element | null, side: Side) {
  for (const other of root.querySelectorAll("[data-selecting]")) {
    if (other !== section) other.removeAttribute("data-selecting");
  }
  section?.setAttribute("data-selecting", side);
}

export const textsOn = (section: Element, side: Side) => [
  ...section.querySelectorAll<HTMLElement>(`[data-${side}] [data-text]`),
];

/** A piece with `data-length` stands for that many characters, whatever it shows. */
function columnAt(text: HTMLElement, node: Node, offset: number): number {
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(node, offset);
  let column = 0;
  for (const piece of before.cloneContents().childNodes) {
    const shown = piece.textContent?.length ?? 0;
    const stated = piece instanceof HTMLElement ? piece.dataset.length : undefined;
    column += shown > 0 && stated !== undefined ? Number(stated) : shown;
  }
  return column;
}

export function selectedText(root: HTMLElement): SelectedText | undefined {
  const selection = getSelection();
  const section = root.querySelector<HTMLElement>("[data-selecting]");
  if (!selection || selection.isCollapsed || !section?.contains(selection.anchorNode)) {
    return undefined;
  }
  const range = selection.getRangeAt(0);
  const side = sideIn(section.dataset.selecting);
  const texts = textsOn(section, side).filter((text) => range.intersectsNode(text));
  const [first, last] = [texts[0], texts.at(-1)];
  if (!first || !last) return undefined;
  const point = (text: HTMLElement, node: Node, offset: number, outside: number): Point => ({
    line: Number(text.closest(`[data-${side}]`)?.getAttribute(`data-${side}`)),
    column: text.contains(node) ? columnAt(text, node, offset) : outside,
  });
  return {
    path: section.dataset.path ?? "",
    side,
    from: point(first, range.startContainer, range.startOffset, 0),
    to: point(last, range.endContainer, range.endOffset, Infinity),
  };
}
