// What stands between a file's header and its lines.

import { CircleAlert, Info } from "lucide-react";
import { memo, useMemo, useState } from "react";
import type { FileVersion, Side } from "@/api/schema.gen";
import { formatBytes, splitPath } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import type { Viewer } from "./control/viewer";
import type { Content } from "./model/content";
import { factsOf } from "./model/facts";
import { patchHeading } from "./model/headings";
import type { Sheet } from "./model/sheet";
import styles from "./Preface.module.css";

const LONGEST_SVG = 1_000_000;
const SIDE_WORDS = { old: "Before", new: "After" };

interface Props {
  viewer: Viewer;
  sheet: Sheet;
  content: Content | undefined;
  failure: Error | undefined;
  patch: boolean;
  top: number;
}

function Picture({
  url,
  version,
  side,
}: {
  url: string;
  version: FileVersion;
  side?: Side | undefined;
}) {
  const [size, setSize] = useState<string | false>();
  const word = side && SIDE_WORDS[side];
  return (
    <figure className={styles.picture}>
      <div>
        {size === false ? (
          <p>The browser cannot draw this image.</p>
        ) : (
          <img
            src={url}
            alt={word ?? "Preview"}
            onLoad={({ currentTarget: image }) =>
              setSize(`${image.naturalWidth} × ${image.naturalHeight}`)
            }
            onError={() => setSize(false)}
          />
        )}
      </div>
      <figcaption>
        {word && <strong data-tone={side === "old" ? "bad" : "good"}>{word}</strong>}
        {size && <span>{size}</span>}
        <span>{formatBytes(version.bytes)}</span>
      </figcaption>
    </figure>
  );
}

/** An `img` runs no script and loads nothing, and a data URL has no origin if opened by itself. */
function svgUrl(path: string, { kind, text, partialFrom }: FileVersion) {
  const drawable = kind === "text" && partialFrom == null && text && text.length <= LONGEST_SVG;
  if (!drawable || !/\.svg$/i.test(path)) return undefined;
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

function Described({ viewer, sheet, content, patch }: Props & { content: Content }) {
  const { diff } = content;
  const facts = useMemo(() => factsOf(content), [content]);
  const versions = (["old", "new"] as const).flatMap((side) => {
    const version = diff[side];
    return version ? [{ side, version, url: () => viewer.props.versionUrl(diff.file, side) }] : [];
  });
  const downloads = versions.filter(({ version }) => version.kind === "binary");
  const pictures = versions.flatMap(({ side, version, url }) => {
    const source = version.kind === "image" ? url() : svgUrl(diff.file.path, version);
    return source ? (
      <Picture
        key={side + diff.file.contentId}
        url={source}
        version={version}
        side={sheet.plain ? undefined : side}
      />
    ) : (
      []
    );
  });

  return (
    <>
      {facts.length > 0 && (
        <div className={styles.facts}>
          <Info />
          <p>
            {revealHidden(facts.join(" "))}
            {downloads.map(({ side, url }) => (
              <a key={side} href={url()} download={splitPath(diff.file.path)[1]}>
                Download{versions.length > 1 && ` the ${side} version`}
              </a>
            ))}
          </p>
        </div>
      )}
      {pictures.length > 0 && <div className={styles.pictures}>{pictures}</div>}
      {patch && <pre className={styles.heading}>{revealHidden(patchHeading(diff).join("\n"))}</pre>}
    </>
  );
}

export const Preface = memo(function Preface(props: Props) {
  const { viewer, sheet, content, failure, top } = props;
  return (
    <div ref={viewer.watch} className={styles.preface} style={{ top }} data-preface>
      {failure && (
        <div className={styles.facts} role="alert" data-tone="bad">
          <CircleAlert />
          <p>This file could not be loaded. {failure.message}</p>
          <button type="button" onClick={() => viewer.change(() => sheet.unload())}>
            Retry
          </button>
        </div>
      )}
      {content && <Described {...props} content={content} />}
    </div>
  );
});
