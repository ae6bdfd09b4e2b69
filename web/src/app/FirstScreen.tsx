// A review's first lines, in an empty frame of the final size. Only React and the diff view stand
// before them: the app loads afterwards and takes their place.

import { createRef, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { useAppliedTheme } from "@/browser/theme";
import type { DiffHandle } from "@/features/diff/types";
import type { Opened } from "@/features/review/early";
import { FirstLines } from "@/features/review/FirstLines";
import { Loading } from "@/ui/Loading";
import page from "@/ui/Page.module.css";
import { root } from "./root";
import shell from "./Shell.module.css";

const PATIENCE_MS = 200;

export interface FirstScreen {
  opened: Opened;
  /** Runs `render`, and carries over what the reader has done meanwhile. */
  handOver: (render: () => void) => void;
}

function Frame({ children }: { children: ReactNode }) {
  useAppliedTheme();
  return (
    <div className={shell.shell}>
      <main className={shell.page} aria-busy>
        <div className={page.bar} data-chrome />
        {children}
      </main>
    </div>
  );
}

/** Never waits for a tab in the background, which paints nothing. */
const painted = () =>
  document.hidden || new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

export async function showFirstScreen(opening: Promise<Opened | undefined>) {
  const slow = setTimeout(
    () =>
      root.render(
        <Frame>
          <Loading />
        </Frame>,
      ),
    PATIENCE_MS,
  );
  const opened = await opening;
  clearTimeout(slow);
  if (!opened) return undefined;
  const diff = createRef<DiffHandle>();
  flushSync(() =>
    root.render(
      <Frame>
        <FirstLines ref={diff} opened={opened} />
      </Frame>,
    ),
  );

  const pressed: KeyboardEvent[] = [];
  const keep = (event: KeyboardEvent) => pressed.push(event);
  addEventListener("keydown", keep);
  await painted();

  function handOver(render: () => void) {
    const scrolled = diff.current?.travelled();
    removeEventListener("keydown", keep);
    flushSync(render);
    if (scrolled) document.querySelector("[data-diff-scroller]")?.scrollBy(0, scrolled);
    for (const event of pressed) dispatchEvent(new KeyboardEvent(event.type, event));
  }
  return { opened, handOver } satisfies FirstScreen;
}
