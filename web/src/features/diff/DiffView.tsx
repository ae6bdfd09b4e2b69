import { useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { revealHidden } from "@/text/hidden";
import { handleOf } from "./control/handle";
import { listen } from "./control/input";
import { Viewer } from "./control/viewer";
import styles from "./DiffView.module.css";
import { FileSection } from "./FileSection";
import type { Frame } from "./model/frame";
import { SelectionKeeper } from "./SelectionKeeper";
import type { DiffHandle, DiffViewProps } from "./types";

/** `plain` is for `FileView`. */
export function DiffView(props: DiffViewProps & { plain?: boolean }) {
  const root = useRef<HTMLElement>(null);
  const voice = useRef<HTMLDivElement>(null);
  const live = useRef<{ viewer: Viewer; handle: DiffHandle }>(null);
  const [drawing, setDrawing] = useState<{ viewer: Viewer; frame: Frame }>();

  // biome-ignore lint/correctness/useExhaustiveDependencies: later props go through `update`
  useLayoutEffect(() => {
    if (!root.current) return;
    const viewer = new Viewer(root.current, props, props.plain ?? false, (viewer, frame) =>
      setDrawing({ viewer, frame }),
    );
    const closing = new AbortController();
    listen(viewer, closing.signal);
    live.current = {
      viewer,
      handle: handleOf(viewer, (words) => voice.current?.replaceChildren(words)),
    };
    return () => {
      closing.abort();
      viewer.close();
    };
  }, []);
  useLayoutEffect(() => drawing?.viewer.drawn(drawing.frame), [drawing]);
  useLayoutEffect(() => live.current?.viewer.update(props), [props]);
  useImperativeHandle(props.ref, () => live.current?.handle as DiffHandle, []);

  const insets = new Map(props.insets?.map((inset) => [inset.key, inset]));
  return (
    <div className={styles.view}>
      <section
        ref={root}
        className={styles.scroller}
        aria-label={props.label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        data-diff-scroller
        data-wrap={props.wrap || undefined}
      >
        <div style={{ height: drawing?.frame.height }}>
          <div className={styles.layer}>
            {drawing?.frame.sheets.map((part) => (
              <FileSection key={part.sheet.file.path} {...drawing} part={part} view={props} />
            ))}
            {/* Apart from their files, so that an inset can move to another without remounting. */}
            {drawing?.frame.insets.map(({ key, top, column, adrift }) => {
              const inset = insets.get(key);
              if (!inset) return null;
              const line = inset.line == null ? "" : `line ${inset.endLine ?? inset.line} of `;
              return (
                <fieldset
                  key={key}
                  ref={drawing.viewer.watch}
                  className={styles.inset}
                  style={{ top }}
                  aria-label={`At ${line}${revealHidden(inset.path)}`}
                  data-inset={key}
                  data-column={column}
                  data-adrift={adrift}
                >
                  {inset.node}
                </fieldset>
              );
            })}
          </div>
        </div>
      </section>
      <SelectionKeeper root={root} />
      <div ref={voice} className="visually-hidden" aria-live="polite" />
    </div>
  );
}
