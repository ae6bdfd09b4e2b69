// A scrolling area follows its growing content only while its reader is at the end.

import { useCallback, useLayoutEffect, useRef, useState } from "react";

const SLACK_PX = 24;

export const distanceToEnd = (area: HTMLElement) =>
  area.scrollHeight - area.scrollTop - area.clientHeight;

/** Give `area` to the scrolling element, which must have one child that holds all its content. */
export function useFollowEnd<Area extends HTMLElement>() {
  const area = useRef<Area>(null);
  const following = useRef(true);
  const [atEnd, setAtEnd] = useState(true);

  const toEnd = useCallback(() => {
    following.current = true;
    setAtEnd(true);
    area.current?.scrollTo({ top: area.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const element = area.current;
    if (!element?.firstElementChild) return;
    let lastTop = element.scrollTop;

    const look = () => {
      // Only moving up leaves the end: content that grew since the last scroll does not.
      if (distanceToEnd(element) <= SLACK_PX) following.current = true;
      else if (element.scrollTop < lastTop) following.current = false;
      lastTop = element.scrollTop;
      setAtEnd(following.current);
    };
    const resized = new ResizeObserver(() => {
      if (following.current) element.scrollTop = element.scrollHeight;
      look();
    });
    // What the reader unfolds must open where it is, and not be pushed up by following.
    const holdStill = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest("[aria-expanded=false]"))
        following.current = false;
    };

    resized.observe(element);
    resized.observe(element.firstElementChild);
    element.addEventListener("scroll", look, { passive: true });
    element.addEventListener("click", holdStill);
    return () => {
      resized.disconnect();
      element.removeEventListener("scroll", look);
      element.removeEventListener("click", holdStill);
    };
  }, []);

  return { area, following, atEnd, toEnd };
}
