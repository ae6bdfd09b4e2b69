// Keeps a review and its URL in step. The review reads its settings from here and not from the
// router, so that a change shows in the next frame and scrolling renders nothing.

import { type RouterHistory, useRouter } from "@tanstack/react-router";
import { useEffect, useState, useSyncExternalStore } from "react";
import { coalesce } from "@/api/coalesce";
import { type Place, readPlace, readSettings, type Settings, writeAddress } from "./address";
import { lookOf, type Preferences, readPreferences, rememberPreferences } from "./preferences";

/** Safari refuses more than a hundred history changes in thirty seconds. */
const REPLACE_PAUSE_MS = 350;

export class Steering {
  settings: Settings;
  /** Where the reader is. */
  place: Place | undefined;
  /** Where the reader last asked to be taken, by a link or by Back. New each time. */
  destination: { place: Place | undefined } | undefined;
  /** Read once, so that Back to a URL without a layout shows the one that it had. */
  readonly preferred = readPreferences();
  private readonly listeners = new Set<() => void>();
  private readonly pathname: string;
  private written: string;
  private unwritten = false;

  constructor(private readonly history: RouterHistory) {
    const { pathname, search } = history.location;
    this.pathname = pathname;
    this.written = search;
    this.settings = readSettings(search);
    this.place = readPlace(search);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Makes a step that Back undoes. */
  change = (change: Partial<Settings>) => this.push(() => this.set(change));

  prefer = (change: Partial<Preferences>) => {
    rememberPreferences(change);
    this.change(change);
  };

  visit = (place: Place, change?: Partial<Settings>) =>
    this.push(() => {
      if (change) this.set(change);
      this.place = place;
      this.destination = { place };
    });

  /** For typing, which makes no step in the history. */
  adjust = (change: Partial<Settings>) => this.replace(() => this.set(change));

  movedTo = (place: Place) =>
    this.replace(() => {
      this.place = place;
    });

  /** Leaves fullscreen first, and the review only from there. */
  leave(onLeave: (() => void) | undefined) {
    if (this.settings.fullscreen) this.change({ fullscreen: undefined });
    else onLeave?.();
  }

  /** Follows Back, Forward and links until the answer is called. */
  follow() {
    const stop = this.history.subscribe(({ location: { pathname, search } }) => {
      if (pathname === this.pathname && search === this.written) return;
      this.unwritten = false;
      if (pathname !== this.pathname) return;
      this.written = search;
      this.settings = readSettings(search);
      this.place = readPlace(search);
      this.destination = { place: this.place };
      this.announce();
    });
    return () => {
      this.unwritten = false;
      stop();
    };
  }

  private set(change: Partial<Settings>) {
    this.settings = { ...this.settings, ...change };
  }

  private push(apply: () => void) {
    if (this.unwritten) this.write("replace");
    apply();
    this.write("push");
    this.announce();
  }

  private replace(apply: () => void) {
    apply();
    this.unwritten = true;
    this.replaceSoon();
    this.announce();
  }

  private readonly replaceSoon = coalesce(async () => {
    // After the frame that shows the change, since the router has work of its own to do.
    await new Promise((done) => setTimeout(done, 30));
    if (this.unwritten) this.write("replace");
  }, REPLACE_PAUSE_MS);

  private write(how: "push" | "replace") {
    this.unwritten = false;
    const { pathname, search, state } = this.history.location;
    const next = writeAddress(search, this.settings, this.place);
    if (pathname !== this.pathname || next === search) return;
    this.written = next;
    this.history[how](pathname + next, state);
    this.history.flush();
  }

  private announce() {
    for (const listener of this.listeners) listener();
  }
}

export function useSteering() {
  const { history } = useRouter();
  const [steering] = useState(() => new Steering(history));
  useEffect(() => steering.follow(), [steering]);
  const settings = useSyncExternalStore(steering.subscribe, () => steering.settings);
  const destination = useSyncExternalStore(steering.subscribe, () => steering.destination);
  return { steering, settings, destination, look: lookOf(settings, steering.preferred) };
}

export const useCurrentPath = (steering: Steering) =>
  useSyncExternalStore(steering.subscribe, () => steering.place?.path);
