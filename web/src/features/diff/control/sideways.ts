// The one horizontal scroller. Everything sticks to its left edge, and only the code is moved.

const END_PX = 16;

/** Lets the widest drawn line be scrolled to its end, without taking away where the reader is. */
export function fitWidth(root: HTMLElement, wrap: boolean) {
  let reach = wrap ? 0 : root.scrollLeft;
  for (const text of wrap ? [] : root.querySelectorAll<HTMLElement>("[data-text]")) {
    const over = text.offsetWidth - (text.parentElement?.clientWidth ?? 0);
    if (over > 0) reach = Math.max(reach, over + END_PX);
  }
  const track = root.firstElementChild;
  if (track instanceof HTMLElement) track.style.width = `calc(100% + ${reach}px)`;
}

export function followScroll(root: HTMLElement) {
  const offset = `${-root.scrollLeft}px`;
  if ((root.style.getPropertyValue("--sideways") || "0px") === offset) return;
  root.style.setProperty("--sideways", offset);
}

export function bringAcross(root: HTMLElement, mark: Element) {
  const column = mark.closest("[data-code]")?.getBoundingClientRect();
  const { left, right } = mark.getBoundingClientRect();
  if (!column || (left >= column.left && right <= column.right)) return;
  fitWidth(root, false);
  root.scrollLeft += left - column.left - column.width / 2;
  followScroll(root);
}
