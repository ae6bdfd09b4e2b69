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
import { Badge, type Look, StatusIcon } from "@/ui/Status";
import type { Row, ToolRow } from "./fold";
import { ToolInput } from "./ToolInput";
import styles from "./Transcript.module.css";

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

export const Output = ({ text }: { text: string }) => <pre>{plainOutput(text)}</pre>;

function Folded({
  icon,
  title,
  ending,
  children,
}: {
  icon: LucideIcon;
  title: string;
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

function Tool({ row: { call, result }, live }: { row: ToolRow; live: boolean }) {
  const icon = live && !result ? LoaderCircle : TOOL_ICONS[call?.kind ?? "other"];
  return (
    <Folded
      icon={icon}
      title={call?.title ?? "The result of an earlier tool call"}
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

export function TranscriptRow({ row, live }: { row: Row; live: boolean }) {
  switch (row.type) {
    case "text":
      return (
        <div className={styles.text}>
          <Markdown text={row.text} />
        </div>
      );
    case "output":
      return <Output text={row.text} />;
    case "tool":
      return <Tool row={row} live={live} />;
    case "thinking":
      return (
        <Folded icon={Brain} title="Thinking">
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
          {row.allowed ? "Allowed" : "Declined"}: {row.title}
        </Remark>
      );
    case "notice":
      return <Remark icon={Info}>{plainOutput(row.text)}</Remark>;
  }
}
