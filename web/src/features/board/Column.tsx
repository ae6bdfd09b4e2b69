import { Plus } from "lucide-react";
import { type DragEvent, type ReactNode, useId, useRef, useState } from "react";
import type { Task, TaskStatus } from "@/api/schema.gen";
import { formatCount } from "@/text/format";
import { Button } from "@/ui/Button";
import { StatusIcon } from "@/ui/Status";
import styles from "./Board.module.css";
import { TASK_LOOKS } from "./looks";
import { QuickAdd } from "./QuickAdd";

const CARDS_AT_ONCE = 50;

interface Props {
  projectId: string;
  status: TaskStatus;
  tasks: Task[];
  /** It must stay in sight, however far down it has gone. */
  lastMoved: string | undefined;
  card: (task: Task) => ReactNode;
  /** Why no task can be added. */
  blocked: string | false;
  adding: boolean;
  onAdding: (adding: boolean) => void;
  /** Given while a card is being dragged. */
  onDrop: ((before: string | null) => void) | undefined;
}

export function Column({
  projectId,
  status,
  tasks,
  card,
  adding,
  onAdding,
  onDrop,
  ...props
}: Props) {
  const look = TASK_LOOKS[status];
  const id = useId();
  const list = useRef<HTMLUListElement>(null);
  const opener = useRef<HTMLButtonElement>(null);
  const [asked, setAsked] = useState(CARDS_AT_ONCE);
  const count = Math.max(asked, tasks.findIndex(({ id }) => id === props.lastMoved) + 1);
  const [line, setLine] = useState<number>();

  /** The gap between two cards that is nearest to the pointer. */
  function gapAt({ clientY }: DragEvent) {
    const cards = [...(list.current?.children ?? [])].filter(
      (card) => card instanceof HTMLElement && !card.dataset.dragged,
    ) as HTMLElement[];
    const next = cards.find((card) => {
      const { top, height } = card.getBoundingClientRect();
      return clientY < top + height / 2;
    });
    const last = cards.at(-1);
    return {
      before: next?.dataset.task ?? tasks[count]?.id ?? null,
      top: next ? next.offsetTop : last ? last.offsetTop + last.offsetHeight + 6 : 4,
    };
  }

  return (
    <section
      className={styles.column}
      aria-labelledby={id}
      data-over={(onDrop && line !== undefined) || undefined}
      onDragOver={(event) => {
        if (!onDrop) return;
        event.preventDefault();
        setLine(gapAt(event).top);
      }}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        (relatedTarget instanceof Node && currentTarget.contains(relatedTarget)) ||
        setLine(undefined)
      }
      onDrop={(event) => {
        event.preventDefault();
        setLine(undefined);
        onDrop?.(gapAt(event).before);
      }}
    >
      <header className={styles.head}>
        <StatusIcon look={look} />
        <h2 id={id}>{look.word}</h2>
        <span className="grow muted">{formatCount(tasks.length)}</span>
        <Button
          ref={opener}
          variant="quiet"
          icon={Plus}
          label={`Add a task to ${look.word}`}
          blocked={props.blocked}
          onClick={() => onAdding(true)}
        />
      </header>
      <div className={styles.cards}>
        <ul ref={list}>{tasks.slice(0, count).map(card)}</ul>
        {onDrop && line !== undefined && <div className={styles.line} style={{ top: line }} />}
        {tasks.length > count && (
          <Button variant="quiet" onClick={() => setAsked(count + CARDS_AT_ONCE)}>
            Show more ({formatCount(tasks.length - count)})
          </Button>
        )}
        {adding && (
          <QuickAdd
            projectId={projectId}
            status={status}
            onClose={() => onAdding(false)}
            onLeave={() => opener.current?.focus()}
          />
        )}
      </div>
    </section>
  );
}
