// The pointer, the clipboard, and the few keys that belong to a scrolling box.

import { clamp } from "../model/search";
import { HEADER_PX } from "../model/sheet";
import type { Cursor } from "../model/stack";
import { commentOn } from "./handle";
import { cellAt, confineSelection, selectedText, textsOn } from "./selection";
import type { Viewer } from "./viewer";

/** How much of the pointer's distance past an edge a drag scrolls by. */
const DRAG_SCROLL = 0.5;

const within = (target: EventTarget | null, selector: string) =>
  target instanceof Element ? target.closest(selector) : null;

function cursorAt({ stack }: Viewer, target: EventTarget | null): Cursor | undefined {
  const cell = cellAt(target);
  const sheet = cell && stack.sheetOf(cell.path);
  return sheet && { sheet, side: cell.side, line: cell.line };
}

/** The line on the cursor's side that is level with a point of the screen. */
function lineLevelWith({ stack, root }: Viewer, { sheet, side }: Cursor, clientY: number) {
  const down = clientY - root.getBoundingClientRect().top;
  const inside = clamp(down, HEADER_PX, stack.screen);
  stack.scrollTo(stack.y + Math.round((down - inside) * DRAG_SCROLL));
  return sheet.rows?.at(sheet.rowAt(stack.y + inside - stack.topOf(sheet)))?.[side];
}

/** A press on a line number sets the cursor. A drag or a shift-click makes a range to comment on. */
function pressNumber(viewer: Viewer, event: MouseEvent, pressed: Cursor, closed: AbortSignal) {
  const { stack } = viewer;
  const { cursor } = stack;
  const row = pressed.sheet.rows?.at(pressed.sheet.rowOf(pressed.side, pressed.line));
  const end = event.shiftKey && cursor?.sheet === pressed.sheet && row?.[cursor.side];
  let range: Cursor =
    cursor && end
      ? { ...cursor, from: cursor.from ?? cursor.line, line: end }
      : { ...pressed, from: pressed.line };
  const set = () => {
    stack.cursor = range;
    if (range.sheet.layout === "split") viewer.guide.side = range.side;
  };
  event.preventDefault();
  getSelection()?.removeAllRanges();
  viewer.focus();
  // The button's click comments on the range that it stands in.
  if (end || !within(event.target, "button")) viewer.act(set);

  const drag = new AbortController();
  const options = { signal: AbortSignal.any([drag.signal, closed]) };
  const move = ({ clientY }: MouseEvent) =>
    viewer.act(() => {
      const line = lineLevelWith(viewer, range, clientY) ?? range.line;
      if (line === range.line) return;
      range = { ...range, line };
      set();
    });
  const release = () => {
    drag.abort();
    if (range.from !== range.line) commentOn(viewer, range);
  };
  addEventListener("mousemove", move, options);
  addEventListener("mouseup", release, options);
}

/** Selects every line of the side that the reader is on. */
function selectSide(viewer: Viewer) {
  const { sheet, side = "new" } = viewer.guide.here ?? {};
  const source = sheet?.rows && (sheet.content?.[side] ? side : "old");
  const lines = source && sheet?.content?.linesOn(source);
  if (!sheet || !source || !lines) return;
  viewer.change(() => {
    viewer.pins = [1, lines].map((line) => {
      sheet.reveal(source, line, line);
      return { sheet, side: source, line };
    });
  });
  requestAnimationFrame(() => {
    const section = viewer.root.querySelector(`[data-path="${CSS.escape(sheet.file.path)}"]`);
    const texts = section ? textsOn(section, source) : [];
    const [first, last] = [texts[0], texts.at(-1)];
    confineSelection(viewer.root, section, source);
    if (first && last) getSelection()?.setBaseAndExtent(first, 0, last, last.childNodes.length);
  });
}

function pinSelection(viewer: Viewer) {
  const text = selectedText(viewer.root);
  const sheet = text && viewer.stack.sheetOf(text.path);
  if (!sheet && viewer.pins.length === 0) return;
  viewer.act(() => {
    viewer.pins = sheet
      ? [text.from, text.to].map(({ line }) => ({ sheet, side: text.side, line }))
      : [];
  });
}

function copy({ root, stack }: Viewer, event: ClipboardEvent) {
  const text = selectedText(root);
  const source = text && stack.sheetOf(text.path)?.content?.[text.side];
  if (!source || within(document.activeElement, "input, textarea")) return;
  event.clipboardData?.setData("text/plain", source.slice(text.from, text.to));
  event.preventDefault();
}

function pressKey(viewer: Viewer, event: KeyboardEvent) {
  const { stack, root } = viewer;
  if (event.target !== root) return;
  if (event.key === "a" && (event.metaKey || event.ctrlKey)) selectSide(viewer);
  // The browser would glide there, loading files all the way.
  else if (event.key === "Home") viewer.act(() => stack.scrollTo(0));
  else if (event.key === "End") viewer.act(() => stack.scrollTo(stack.end));
  else return;
  event.preventDefault();
}

export function listen(viewer: Viewer, signal: AbortSignal) {
  const { root, stack } = viewer;
  const on = <K extends keyof HTMLElementEventMap>(
    type: K,
    listener: (event: HTMLElementEventMap[K]) => void,
  ) => root.addEventListener(type, listener, { signal });

  on("scroll", () => viewer.scrolled());
  on("keydown", (event) => pressKey(viewer, event));
  on("focusin", ({ target }) => viewer.focusMoved(target));
  // The focus stays where it is while another window is in front.
  on("focusout", ({ target, relatedTarget }) => {
    if (document.activeElement !== target) viewer.focusMoved(relatedTarget);
  });
  on("pointerdown", ({ target, shiftKey, button }) => {
    const cell = within(target, "[data-code]") && cellAt(target);
    const extending = (shiftKey || button !== 0) && selectedText(root);
    if (cell && !extending) confineSelection(root, within(target, "[data-path]"), cell.side);
  });
  on("mousedown", (event) => {
    const pressed = within(event.target, "[data-gutter]") && cursorAt(viewer, event.target);
    if (pressed && event.button === 0) pressNumber(viewer, event, pressed, signal);
  });
  on("click", ({ target }) => {
    const clicked = within(target, "[data-code]") && cursorAt(viewer, target);
    if (!clicked || within(target, "button") || selectedText(root)) return;
    viewer.act(() => {
      stack.cursor = clicked;
    });
  });
  document.addEventListener("selectionchange", () => pinSelection(viewer), { signal });
  // Lines wrap elsewhere in another font.
  document.fonts.addEventListener("loadingdone", () => viewer.act(), { signal });
  document.addEventListener("copy", (event) => copy(viewer, event), { signal });
}
