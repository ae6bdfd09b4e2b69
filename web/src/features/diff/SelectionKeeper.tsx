// When colours arrive, a line's text moves into new elements, and the browser drops an end of the
// selection to the start of that line. Only a class component can look just before that happens.

import { Component, type RefObject } from "react";

interface Props {
  root: RefObject<HTMLElement | null>;
}

type Boundary = [node: Node, offset: number];

interface End {
  boundary: Boundary;
  text: Element | undefined;
  /** Shown characters from the start of `text`. */
  column: number;
}

function boundaries(): [anchor: Boundary, focus: Boundary] | undefined {
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {};
  if (!anchorNode || !focusNode) return undefined;
  return [
    [anchorNode, anchorOffset],
    [focusNode, focusOffset],
  ];
}

function endAt(boundary: Boundary): End {
  const [node] = boundary;
  const text = (node instanceof Element ? node : node.parentElement)?.closest("[data-text]");
  if (!text) return { boundary, text: undefined, column: 0 };
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(...boundary);
  return { boundary, text, column: before.toString().length };
}

/** Where `end` belongs, if the redraw has moved it to `now`. */
function mended({ boundary, text, column }: End, now: Boundary): Boundary {
  if (!text?.isConnected || (boundary[0] === now[0] && boundary[1] === now[1])) return now;
  const pieces = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  let left = column;
  for (let piece = pieces.nextNode(); piece; piece = pieces.nextNode()) {
    const length = piece.textContent?.length ?? 0;
    if (left <= length) return [piece, left];
    left -= length;
  }
  return [text, text.childNodes.length];
}

export class SelectionKeeper extends Component<Props> {
  override getSnapshotBeforeUpdate(): End[] {
    // Reading the selection forces a layout, which a reader who only scrolls is spared.
    const pressed = this.props.root.current?.querySelector("[data-selecting]");
    return (pressed && boundaries()?.map(endAt)) || [];
  }

  override componentDidUpdate(_props: Props, _state: unknown, [from, to]: End[]) {
    const now = from && to && boundaries();
    if (!now) return;
    const [anchor, focus] = [mended(from, now[0]), mended(to, now[1])];
    if (anchor !== now[0] || focus !== now[1])
      getSelection()?.setBaseAndExtent(...anchor, ...focus);
  }

  override render() {
    return null;
  }
}
