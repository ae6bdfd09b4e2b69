import { ArrowDown } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { watchTranscript } from "@/api/events";
import { useFollowEnd } from "@/browser/follow";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Loading";
import { FailureNotice } from "@/ui/Notice";
import { fold } from "./fold";
import { createReader } from "./reader";
import type { Stretch } from "./stretch";
import styles from "./Transcript.module.css";
import { TranscriptRow } from "./TranscriptRow";

interface Props {
  runId: string;
  stepId: string;
  label: string;
  live: boolean;
}

export function Transcript({ runId, stepId, label, live }: Props) {
  const { area, following, atEnd, toEnd } = useFollowEnd<HTMLElement>();
  const [stretch, setStretch] = useState<Stretch>();
  const [error, setError] = useState<Error>();
  const reader = useRef<ReturnType<typeof createReader>>(null);
  const rows = useMemo(() => fold(stretch?.events ?? []), [stretch?.events]);

  useEffect(() => {
    if (!area.current) return;
    const opened = createReader({
      runId,
      stepId,
      area: area.current,
      following,
      onStretch: setStretch,
      onError: setError,
    });
    reader.current = opened;
    return opened.close;
  }, [runId, stepId, area, following]);

  useEffect(() => {
    const readOn = () => reader.current?.readOn();
    // Also when the step ends, for whatever it printed last.
    readOn();
    return live ? watchTranscript(runId, readOn) : undefined;
  }, [runId, live]);

  return (
    <div className={styles.transcript}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={area} className={styles.area} aria-label={label} tabIndex={0}>
        <div className={styles.rows}>
          {stretch?.hasEarlier && (
            <Button variant="quiet" onClick={() => reader.current?.showEarlier()}>
              Show earlier
            </Button>
          )}
          {rows.map((row) => (
            <TranscriptRow key={row.key} runId={runId} row={row} live={live} />
          ))}
          {!stretch && !error && <Loading />}
          {stretch && rows.length === 0 && (
            <p className="muted">{live ? "Nothing yet." : "This step printed nothing."}</p>
          )}
          {error && <FailureNotice error={error} retry={reader.current?.readOn} />}
        </div>
      </section>
      {(stretch?.hasLater || (live && !atEnd)) && (
        <div className={styles.latest}>
          <Button
            icon={ArrowDown}
            onClick={() => (stretch?.hasLater ? reader.current?.jumpToEnd() : toEnd())}
          >
            Latest
          </Button>
        </div>
      )}
    </div>
  );
}
