// Holds the state of one view. Everything that happens goes through `act`, which ends in a new
// frame; React draws it, and `drawn` then measures what could not be known beforehand.

import type { FileDiff } from "@/api/schema.gen";
import { askForColours, carryColours, onColours } from "../colours/colours";
import { type Frame, frameOf } from "../model/frame";
import type { Sheet, SheetInset } from "../model/sheet";
import { type Position, Stack } from "../model/stack";
import type { DiffViewProps } from "../types";
import { Guide, spotOf } from "./guide";
import { isWhole, Loader, surroundings } from "./loader";
import { misfits } from "./measure";
import { PlaceReporter } from "./places";
import { Scroller } from "./scroller";
import { bringAcross, fitWidth, followScroll } from "./sideways";

const REST_MS = 90;
const OVERSCAN_PX = 240;
/** Pixels a frame, at which nobody reads. */
const HURRIED_PX = 160;
const SPLIT_FROM_PX = 700;
const INSET_GUESS_PX = 100;
const NO_INSETS: SheetInset[] = [];

/** A page's very first rows are drawn plain, which is sooner. A later view must not flash. */
let pageIsNew = true;

export class Viewer {
  readonly stack: Stack;
  readonly guide: Guide;
  readonly scroller: Scroller;
  /** The ends of the text selection, which stay drawn. */
  pins: Position[] = [];
  private focusedInset: string | undefined;
  private frame: Frame | undefined;
  private readonly loader: Loader;
  private readonly places = new PlaceReporter((place) => this.props.onPlace?.(place));
  private readonly insetHeights = new Map<string, number>();
  private readonly resizes = new ResizeObserver(() => this.refit());
  private readonly stopColours = onColours(() => this.drawColours());
  private width = 0;
  private heldFocus = false;
  private shownMatch = "";
  /** The first screen is up, so work that it can do without may begin. */
  private warm = false;
  private restTimer: ReturnType<typeof setTimeout> | undefined;
  private colourFrame = 0;

  constructor(
    readonly root: HTMLElement,
    public props: DiffViewProps,
    plain: boolean,
    private readonly show: (viewer: Viewer, frame: Frame) => void,
  ) {
    this.stack = new Stack(plain);
    this.guide = new Guide(this.stack);
    this.scroller = new Scroller(root, this.stack);
    this.loader = new Loader(
      (file, signal) => this.props.loadDiff(file, signal),
      (sheet, outcome) =>
        this.change(() => {
          if (outcome instanceof Error) sheet.unload(outcome);
          else this.receive(sheet, outcome);
          this.loader.evict();
        }),
    );
    this.stack.change(() => {
      this.takeSize();
      this.arrange();
    });
    this.act(() => props.initialPlace && this.guide.reveal(props.initialPlace, true));
    this.resizes.observe(root);
  }

  close() {
    this.resizes.disconnect();
    this.stopColours();
    this.loader.want([]);
    this.places.stop();
    clearTimeout(this.restTimer);
    cancelAnimationFrame(this.colourFrame);
  }

  act(work?: () => void) {
    if (this.scroller.read()) this.guide.release(true);
    work?.();
    this.guide.pursue();
    this.draw();
  }

  /** For work that changes heights. */
  change(work: () => void) {
    this.act(() => this.stack.change(work));
  }

  update(props: DiffViewProps) {
    const before = this.props;
    if (props === before) return;
    this.props = props;
    this.change(() => {
      const { files } = props;
      const listed =
        files.length !== before.files.length ||
        files.some((file, at) => file.contentId !== before.files[at]?.contentId);
      for (const sheet of this.stack.sheets) {
        if (props.wrap !== before.wrap) sheet.forgetWrapping();
        if (listed && sheet.failure) sheet.unload();
        if (!props.fresh?.has(sheet.file.path)) sheet.forgetWritten();
      }
      this.arrange();
    });
  }

  scrolled() {
    followScroll(this.root);
    if (!this.scroller.read()) return;
    this.guide.release(true);
    this.restSoon(true);
    this.draw();
  }

  focusMoved(to: EventTarget | null) {
    const inset = to instanceof Element ? to.closest<HTMLElement>("[data-inset]") : null;
    if (inset?.dataset.inset === this.focusedInset) return;
    this.focusedInset = inset?.dataset.inset;
    // The focus may move while React is drawing, when nothing can be measured.
    queueMicrotask(() => this.change(() => this.arrange()));
  }

  /** A ref for whatever may change its height by itself. */
  readonly watch = (element: HTMLElement | null) => {
    if (!element) return;
    // Observing from inside an observer's own callback would be reported as a loop.
    const later = requestAnimationFrame(() => this.resizes.observe(element));
    return () => {
      cancelAnimationFrame(later);
      this.resizes.unobserve(element);
    };
  };

  drawn(frame: Frame) {
    if (frame !== this.frame) return;
    this.scroller.write();
    // A control that scrolled away must not take the keyboard with it.
    if (this.heldFocus && document.activeElement === document.body) this.focus();
    if (this.measure(frame)) return;
    this.guide.release(false);
    this.showMatch();
    const { here, awaited } = this.guide;
    if (here && !awaited) this.places.note(spotOf(here), frame.hurried);
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  private arrange() {
    const { files, layout, isFolded, insets = [], diffs = [] } = this.props;
    if (this.focusedInset && !insets.some(({ key }) => key === this.focusedInset)) {
      this.focusedInset = undefined;
      if (document.activeElement === document.body) this.focus();
    }
    const byPath = new Map<string, SheetInset[]>();
    for (const { key, path, side, line, endLine } of insets) {
      const range = line == null ? undefined : ([line, endLine ?? line] as const);
      const height = this.insetHeights.get(key) ?? INSET_GUESS_PX;
      const inset = { key, side, range, height, focused: key === this.focusedInset };
      byPath.set(path, [...(byPath.get(path) ?? []), inset]);
    }
    this.stack.arrange({
      files,
      layout: layout === "split" && this.width < SPLIT_FROM_PX ? "inline" : layout,
      isFolded,
      insetsOf: (path) => byPath.get(path) ?? NO_INSETS,
    });
    for (const diff of diffs) {
      const sheet = this.stack.sheetOf(diff.file.path);
      if (sheet?.file.contentId !== diff.file.contentId || sheet.failure) continue;
      // Only a whole text can tell where the reader's line has gone.
      const improves = isWhole(diff) && (sheet.stale || !sheet.content?.whole);
      if (!sheet.content || improves) this.receive(sheet, diff);
    }
  }

  private receive(sheet: Sheet, diff: FileDiff) {
    const before = sheet.content;
    const revisions = this.stack.receive(sheet, diff);
    for (const side of ["old", "new"] as const) {
      const [was, is] = [before?.[side], sheet.content?.[side]];
      if (was?.whole && is) carryColours(was, is, revisions[side]?.edits ?? []);
    }
  }

  private takeSize() {
    const { clientWidth, clientHeight } = this.root;
    if (clientWidth !== this.width) for (const sheet of this.stack.sheets) sheet.forgetWrapping();
    this.width = clientWidth;
    this.stack.screen = clientHeight;
  }

  private refit() {
    const { clientWidth, clientHeight } = this.root;
    if (clientHeight === 0) return;
    if (clientWidth === this.width && clientHeight === this.stack.screen) {
      if (this.frame) this.measure(this.frame);
      return;
    }
    this.change(() => {
      this.takeSize();
      this.arrange();
    });
  }

  /** Says whether another frame is on its way. */
  private measure(frame: Frame): boolean {
    if (this.stack.screen === 0) return false;
    const { rows, insets } = misfits(this.root, frame, this.insetHeights);
    if (rows.length + insets.length === 0) return false;
    const opened = insets.find(([key]) => !this.insetHeights.has(key) && this.holdsFocus(key));
    this.act(() => {
      this.stack.change(() => {
        for (const [sheet, row, height] of rows) sheet.measure(row, height);
        for (const [key, height] of insets) this.insetHeights.set(key, height);
        if (insets.length > 0) this.arrange();
      });
      if (opened) this.guide.showInset(opened[0]);
    });
    return true;
  }

  private holdsFocus(key: string) {
    return document.activeElement?.closest<HTMLElement>("[data-inset]")?.dataset.inset === key;
  }

  private showMatch() {
    const wanted = JSON.stringify(this.props.find);
    const mark = wanted !== this.shownMatch && this.root.querySelector("[data-current] mark");
    if (!mark) return;
    this.shownMatch = wanted;
    bringAcross(this.root, mark);
  }

  private draw() {
    const { stack, scroller, focusedInset: key } = this;
    const flying = scroller.speed >= stack.screen;
    const path = this.props.insets?.find((inset) => inset.key === key)?.path;
    this.pins = this.pins.filter(({ sheet }) => stack.sheetOf(sheet.file.path) === sheet);
    this.heldFocus = this.root.contains(document.activeElement);
    this.frame = frameOf(stack, {
      ...scroller.plan(),
      overscan: this.warm && !flying ? OVERSCAN_PX : 0,
      hurried: scroller.speed > HURRIED_PX || pageIsNew,
      flying: flying && this.pins.length === 0,
      pins: this.pins,
      focused: key && path !== undefined ? { key, sheet: stack.sheetOf(path) } : undefined,
    });
    this.show(this, this.frame);
    this.prepare(this.frame);
    this.restSoon(false);
  }

  /** Loads and colours what is on screen, and then what the reader may come to next. */
  private prepare({ sheets, hurried }: Frame) {
    const { stack, scroller, guide, warm } = this;
    const shown = stack.between(stack.y, stack.y + stack.screen);
    const wanted = warm
      ? [...shown, ...surroundings(stack, scroller), ...sheets.map(({ sheet }) => sheet)]
      : shown.filter((sheet) => !sheet.content);
    const near = [...new Set(guide.awaited ? [guide.awaited, ...wanted] : wanted)];
    this.loader.want(near);
    if (!this.warm || hurried) return;
    for (const { content, file, folded } of near) {
      if (!folded && content?.new) askForColours(file.path, content.new);
      if (!folded && content?.old) askForColours(file.oldPath ?? file.path, content.old);
    }
  }

  private drawColours() {
    cancelAnimationFrame(this.colourFrame);
    this.colourFrame = requestAnimationFrame(() => this.scroller.speed === 0 && this.act());
  }

  private restSoon(afresh: boolean) {
    if (this.restTimer !== undefined && !afresh) return;
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      const moved = this.scroller.speed > 0 || !this.warm;
      this.restTimer = undefined;
      this.scroller.speed = 0;
      this.warm = true;
      pageIsNew = false;
      if (moved) this.act();
      else fitWidth(this.root, this.props.wrap);
    }, REST_MS);
  }
}
