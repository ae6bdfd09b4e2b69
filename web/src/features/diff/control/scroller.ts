// Ties the stack's offset to an element's scroll position. Writing that position would cut short a
// fling, so while the reader scrolls, corrections go into `shift` and are written back at rest.

import type { Stack } from "../model/stack";
import { rescale, TALLEST_TRACK } from "../model/track";

/** A step of more screens than this is the scrollbar being dragged. */
const JUMP_SCREENS = 3;

export class Scroller {
  /** Pixels in the reader's last step; 0 at rest. */
  speed = 0;
  upwards = false;
  /** The sum of the reader's own steps, without the corrections. */
  travelled = 0;
  private seen = 0;
  private planned: number | undefined;

  constructor(
    private readonly element: HTMLElement,
    private readonly stack: Stack,
  ) {}

  /** Takes in the reader's scrolling, and says whether there was any. */
  read(): boolean {
    const { stack } = this;
    if (this.planned !== undefined || stack.screen === 0) return false;
    const top = this.element.scrollTop;
    const step = top - this.seen;
    if (step === 0) return false;
    this.seen = top;
    this.speed = Math.abs(step);
    this.upwards = step < 0;
    const jumped = this.speed > JUMP_SCREENS * stack.screen || top <= 0 || top >= this.end;
    const from = stack.y;
    stack.scrollTo(jumped ? rescale(top, this.end, stack.end) : from + step);
    this.travelled += stack.y - from;
    return true;
  }

  plan(): { height: number; shift: number } {
    const { y, end, screen } = this.stack;
    const height = this.end + screen;
    const room = Math.min(y, end - y, this.seen, this.end - this.seen);
    this.planned = undefined;
    if (this.speed > 0 && room > screen) return { height, shift: Math.round(y - this.seen) };
    const shift = Math.round(y - rescale(y, end, this.end));
    if (Math.abs(y - shift - this.seen) >= 1) this.planned = y - shift;
    return { height, shift };
  }

  /** Once the planned height is in the document. */
  write() {
    if (this.planned === undefined) return;
    this.element.scrollTop = this.planned;
    this.seen = this.element.scrollTop;
    this.planned = undefined;
  }

  private get end() {
    return Math.min(this.stack.height, TALLEST_TRACK) - this.stack.screen;
  }
}
