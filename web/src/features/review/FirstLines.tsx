// A review as far as it can be drawn without the app: its frame and its diff.

import type { Ref } from "react";
import type { ChangedFile, FileDiff, Side } from "@/api/schema.gen";
import { DiffView } from "@/features/diff/DiffView";
import type { DiffHandle } from "@/features/diff/types";
import { searchOf } from "@/text/search";
import { readPlace, readSettings } from "./address";
import { type Opened, read } from "./early";
import { Frame, Panes } from "./Frame";
import { filterFiles, startsFolded } from "./files";
import { lookOf, readPreferences } from "./preferences";

interface Props {
  opened: Opened;
  ref: Ref<DiffHandle>;
}

export function FirstLines({ opened: { url, comparison, view }, ref }: Props) {
  const settings = readSettings(location.search);
  const { layout, wrap } = lookOf(settings, readPreferences());
  const { fingerprint, kind } = view.snapshot;
  const files = filterFiles(view.files, settings.filter);
  const viewed = new Set(view.marks.viewed);
  const urlOf = (route: string, { path }: ChangedFile, side?: Side) =>
    `${url}/${route}${searchOf({ ...comparison, fingerprint, path, side })}`;

  async function loadDiff(file: ChangedFile) {
    const diff = await read<FileDiff>(urlOf("diff", file));
    // The app takes these over, with the colours that were worked out for them.
    view.diffs = [...view.diffs.filter((other) => other.file.path !== file.path), diff];
    return diff;
  }

  return (
    <Frame settings={settings} bar={kind === "directory" ? undefined : null}>
      <Panes>
        {files.length > 0 && (
          <DiffView
            ref={ref}
            label="Diff"
            files={files}
            diffs={view.diffs}
            loadDiff={loadDiff}
            versionUrl={(file, side) => urlOf("version", file, side)}
            layout={layout}
            wrap={wrap}
            isFolded={(file) => startsFolded(file, viewed)}
            onFold={() => undefined}
            initialPlace={readPlace(location.search)}
          />
        )}
      </Panes>
    </Frame>
  );
}
