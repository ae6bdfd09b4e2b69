// Messages come and go above the reader, and the one that they are reading stays where it is.
// Browsers do this by themselves only in part: not at the very top, and not all of them.

import { Component, type ReactNode, type RefObject } from "react";

interface Props {
  area: RefObject<HTMLElement | null>;
  following: RefObject<boolean>;
  firstSeq: number;
  lastSeq: number;
  children: ReactNode;
}

type Anchor = { element: Element; top: number } | null;

/** More messages than this at once are history or a backlog, to be read and not scrolled past. */
const MOST_FOLLOWED = 10;

export const topMessage = (area: HTMLElement, below = 0) => {
  const top = area.getBoundingClientRect().top + below;
  return [...area.querySelectorAll<HTMLElement>("[data-seq]")].find(
    (message) => message.getBoundingClientRect().bottom > top,
  );
};

/** A class, since no hook can measure just before the page changes. */
export class KeepPlace extends Component<Props> {
  getSnapshotBeforeUpdate(before: Props): Anchor {
    const { area, firstSeq } = this.props;
    const element = before.firstSeq !== firstSeq && area.current && topMessage(area.current);
    return element ? { element, top: element.getBoundingClientRect().top } : null;
  }

  componentDidUpdate(before: Props, _state: unknown, anchor: Anchor) {
    const { area, following, lastSeq } = this.props;
    if (lastSeq - before.lastSeq > MOST_FOLLOWED) following.current = false;
    if (anchor?.element.isConnected)
      area.current?.scrollBy(0, anchor.element.getBoundingClientRect().top - anchor.top);
  }

  render() {
    return this.props.children;
  }
}
