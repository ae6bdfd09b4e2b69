import {
  Ban,
  Braces,
  Brain,
  CircleCheck,
  CircleX,
  CornerDownRight,
  FileText,
  Globe,
  Info,
  LoaderCircle,
  type LucideIcon,
  MessageSquareText,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ToolKind, ToolStatus } from "@/api/schema.gen";
import { plainOutput } from "@/text/terminal";
import { Fold } from "@/ui/Fold";
import { Markdown } from "@/ui/Markdown";
import { Output } from "@/ui/Output";
import { Sentence } from "@/ui/Sentence";
import { Badge, type Look, StatusIcon } from "@/ui/Status";
import type { Row, ToolRow } from "./fold";
import { ToolInput } from "./ToolInput";
import styles from "./Transcript.module.css";
import { shortTitle } from "./tool-text";

const TOOL_ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: Pencil,
  execute: SquareTerminal,
  search: Search,
  fetch: Globe,
  other: Wrench,
};

const TOOL_ENDINGS: Record<ToolStatus, Look | null> = {
  done: null,
  failed: { word: "Failed", icon: CircleX, tone: "bad" },
  declined: { word: "Declined", icon: Ban, tone: "warn" },
};

/** The first line, without the stars that make it a heading. */
const gist = (thinking: string) => /.{1,200}/.exec(thinking.trimStart())?.[0].replaceAll("**", "");

function Folded({
  icon,
  title,
  ending,
  children,
}: {
  icon: LucideIcon;
  title: ReactNode;
  ending?: Look | null;
  children: ReactNode;
}) {
  const summary = (
    <>
      <StatusIcon look={{ icon, tone: "neutral" }} />
      <span className={`${styles.title} truncate`}>{title}</span>
      {ending && <Badge look={ending} />}
    </>
  );
  return (
    <Fold summary={summary}>
      <div className={styles.unfolded}>{children}</div>
    </Fold>
  );
}

interface Props<R> {
  runId: string;
  row: R;
  live: boolean;
}

function Tool({ runId, row: { call, result }, live }: Props<ToolRow>) {
  const icon = live && !result ? LoaderCircle : TOOL_ICONS[call?.kind ?? "other"];
  return (
    <Folded
      icon={icon}
      title={call ? shortTitle(call.title, runId) : "The result of an earlier tool call"}
      ending={result && TOOL_ENDINGS[result.status]}
    >
      {call && <ToolInput input={call.input || call.title} />}
      {result?.output && <Output text={result.output} />}
    </Folded>
  );
}

function Remark({ icon, children }: { icon: LucideIcon; children: ReactNode }) {
  return (
    <p className={styles.remark}>
      <StatusIcon look={{ icon, tone: "neutral" }} />
      <span>{children}</span>
    </p>
  );
}

export function TranscriptRow({ runId, row, live }: Props<Row>) {
  switch (row.type) {
    case "text":
      return (
        <div className={styles.text}>
          <Markdown text={row.text} />
        </div>
      );
    case "output":
      return <Output text={row.text} />;
    case "stage":
      return (
        <p className={styles.stage}>
          <Sentence text={row.text} />
        </p>
      );
    case "tool":
      return <Tool runId={runId} row={row} live={live} />;
    case "thinking":
      return (
        <Folded
          icon={Brain}
          title={
            <>
              Thinking: <span className="muted">{gist(row.text)}</span>
            </>
          }
        >
          <Markdown text={row.text} />
        </Folded>
      );
    case "prompt":
      return (
        <Folded icon={MessageSquareText} title="Prompt">
          <pre>{row.text}</pre>
        </Folded>
      );
    case "unrecognised":
      return (
        <Folded icon={Braces} title="An event that Muster does not know">
          <Output text={row.text} />
        </Folded>
      );
    case "steered":
      return <Remark icon={CornerDownRight}>You: {row.text}</Remark>;
    case "approval":
      return (
        <Remark icon={row.allowed ? CircleCheck : Ban}>
          {row.allowed ? "Allowed" : "Declined"}: {shortTitle(row.title, runId)}
        </Remark>
      );
    case "notice":
      return <Remark icon={Info}>{plainOutput(row.text)}</Remark>;
  }
}
