// biome-ignore-all lint/suspicious/noArrayIndexKey: a part or a line is nothing but its place

import { Fragment } from "react";
import { revealHidden } from "@/text/hidden";
import styles from "./Transcript.module.css";
import { inputParts } from "./tool-text";

/** What a tool was or would be given, with nothing left out. */
export function ToolInput({ input }: { input: string }) {
  return (
    <div className={styles.input}>
      {inputParts(input).map(({ name, lines }, part) => (
        <Fragment key={part}>
          {name !== undefined && <span>{revealHidden(name)}</span>}
          <pre>
            {lines.map(({ text, change }, line) => (
              <span key={line} data-change={change}>
                {revealHidden(text)}
                {"\n"}
              </span>
            ))}
          </pre>
        </Fragment>
      ))}
    </div>
  );
}
