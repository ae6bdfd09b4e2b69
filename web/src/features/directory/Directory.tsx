// A folder that is not a repository: its files as they are now, with comments.

import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { useEffect, useRef } from "react";
import { failedWith } from "@/api/client";
import { UNTIL_ANNOUNCED } from "@/api/queries";
import { reviews } from "@/api/reviews";
import type { FoundLine } from "@/api/schema.gen";
import { CommentTools } from "@/features/comments/CommentTools";
import { useComments } from "@/features/comments/comments";
import { FileView } from "@/features/diff/FileView";
import { findSpans } from "@/features/diff/model/pieces";
import type { DiffHandle } from "@/features/diff/types";
import { useFilesDrawer } from "@/features/review/FilesDrawer";
import { FindBar } from "@/features/review/FindBar";
import { Frame, Panes } from "@/features/review/Frame";
import { useFind } from "@/features/review/find";
import { useLineKeys } from "@/features/review/keys";
import { useLive, type Watch } from "@/features/review/live";
import { ReadNotices } from "@/features/review/Notices";
import { Omitted } from "@/features/review/Omitted";
import { Polling } from "@/features/review/Summary";
import summary from "@/features/review/Summary.module.css";
import { type ReviewState, useLatestState } from "@/features/review/state";
import { useCurrentPath, useSteering } from "@/features/review/steering";
import { Unreadable } from "@/features/review/Unreadable";
import { ViewMenu } from "@/features/review/ViewMenu";
import { plural } from "@/text/format";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { DirectoryTree } from "./DirectoryTree";

const linesHolding = (wanted: string, path: string, text: string): FoundLine[] =>
  text
    .split("\n")
    .flatMap((line, at) =>
      findSpans(line, wanted).length ? { path, side: "new", line: at + 1 } : [],
    );

interface Props extends ReturnType<typeof useSteering> {
  state: ReviewState;
  latest: ReturnType<typeof useLatestState>;
  watch: Watch;
  onLeave: () => void;
}

function Files({ state, latest, watch, steering, settings, look, destination, onLeave }: Props) {
  const { reviewId, fingerprint } = state.reading;
  const { totals, polling, omitted } = state.snapshot;
  const view = useRef<DiffHandle>(null);
  const path = useCurrentPath(steering);
  const file = useQuery({
    queryKey: ["file", reviewId, path, fingerprint],
    queryFn: async () => ({
      path,
      reading: state.reading,
      version: await reviews.file(reviewId, path ?? ""),
    }),
    enabled: path !== undefined,
    placeholderData: (earlier) => (earlier?.path === path ? earlier : undefined),
    gcTime: 0,
    ...UNTIL_ANNOUNCED,
  });
  // Comments go by the state in which the open file was read.
  const reading = file.data?.reading ?? state.reading;

  const comments = useComments({
    reading,
    watch,
    view,
    locate: (path) => ({ path, version: reading.fingerprint ?? "" }),
    readText: async (path) => (await reviews.file(reviewId, path)).text,
  });
  useEffect(() => {
    if (destination?.place?.line) view.current?.reveal(destination.place);
  }, [destination]);
  const finder = useFind({
    within: [file.data?.path, reading],
    search: async (text) => ({
      lines: linesHolding(text, path ?? "", file.data?.version.text ?? ""),
      truncated: false,
    }),
    files: path === undefined ? [] : [{ path }],
    steering,
    reveal: (place) => view.current?.reveal(place),
  });
  useLineKeys(view, () => (finder.isOpen ? finder.close() : onLeave()));

  const drawer = useFilesDrawer((close) => (
    <DirectoryTree
      reading={state.reading}
      current={path}
      comments={comments.counts}
      onOpen={(path) => {
        close();
        steering.visit({ path, side: "new" });
      }}
    />
  ));

  const status = (
    <>
      {drawer.button}
      <p className={summary.totals}>
        <span>{plural(totals.files, "file")}</span>
        <Omitted count={omitted} />
        {polling ? <Polling /> : <span>{latest.error ? "Stale" : "Live"}</span>}
      </p>
      {file.data && (
        <FindBar label="Find in the file" finder={finder} onLeave={() => view.current?.focus()} />
      )}
      <CommentTools comments={comments} onVisit={steering.visit} />
      <ViewMenu steering={steering} settings={settings} look={look} plain />
    </>
  );

  return (
    <Panes
      status={status}
      files={drawer.pane}
      notices={<ReadNotices latest={latest} reads={[comments.query]} />}
    >
      {path === undefined ? (
        <Empty
          icon={FileText}
          title={totals.files > 0 ? "Pick a file to read" : "This folder has no files"}
          action={totals.files > 0 && drawer.offer}
        >
          Files are shown as they are now, and follow every edit.
        </Empty>
      ) : file.data ? (
        <FileView
          key={path}
          ref={view}
          label="File"
          path={path}
          version={file.data.version}
          versionUrl={() => reviews.fileUrl(reading, path)}
          wrap={look.wrap}
          insets={comments.insets}
          find={finder.marks}
          onComment={comments.begin}
          initialPlace={steering.place}
          onPlace={steering.movedTo}
        />
      ) : failedWith(file.error, "not_found") ? (
        <Empty icon={FileText} title="That file is not there" action={drawer.offer}>
          <code>{path}</code> may have been moved or deleted. Pick another from the list.
        </Empty>
      ) : (
        <Awaiting query={file} />
      )}
    </Panes>
  );
}

export function Directory({ reviewId, onLeave }: { reviewId: string; onLeave?: () => void }) {
  const steered = useSteering();
  const leave = () => steered.steering.leave(onLeave);
  const latest = useLatestState({ reviewId, comparison: {} });
  const { state, watch } = useLive(latest, false);
  return (
    <Frame settings={steered.settings}>
      {state ? (
        <Files {...steered} state={state} latest={latest} watch={watch} onLeave={leave} />
      ) : (
        <Unreadable latest={latest} onLeave={leave} />
      )}
    </Frame>
  );
}
