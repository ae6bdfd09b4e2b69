// The columns of a board. A card moves by dragging, by Shift and an arrow key, or from its menu.

import { useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Project, Task, TaskStatus } from "@/api/schema.gen";
import { needsRole } from "@/features/people/roles";
import { formatCount, plural } from "@/text/format";
import { Keys } from "@/ui/Keys";
import { toast } from "@/ui/Toasts";
import styles from "./Board.module.css";
import { Card } from "./Card";
import { Column } from "./Column";
import { blockedBy, byIdOf, STATUSES, TASK_LOOKS, taskName } from "./looks";
import { useMoves } from "./moves";
import { applyMove, columnOf, type Direction, type Move, neighbourOf, stepOf } from "./order";

interface Props {
  project: Project;
  saved: Task[];
  matches: ((task: Task) => boolean) | undefined;
  /** The column in which a new task is being named. */
  adding: TaskStatus | undefined;
  onAdding: (status: TaskStatus | undefined) => void;
}

export function Board({ project, saved, matches, adding, onAdding }: Props) {
  const moves = useMoves(project.id, saved);
  const byId = useMemo(() => byIdOf(moves.all), [moves.all]);
  const shown = matches ? moves.all.filter(matches) : moves.all;
  const blocked = needsRole(project.role, "contributor");
  const helpId = useId();
  const board = useRef<HTMLDivElement>(null);
  const [dragged, setDragged] = useState<string>();
  const [last, setLast] = useState<{ id: string; words: string }>();

  const focus = (id: string | undefined) =>
    board.current?.querySelector<HTMLElement>(`[data-task="${id}"] a`)?.focus();
  // A card that changes its column is drawn anew, also when a refused move is taken back.
  // biome-ignore lint/correctness/useExhaustiveDependencies: any change of order may drop the focus
  useLayoutEffect(() => {
    if (document.activeElement === document.body) focus(last?.id);
    document.activeElement?.closest("[data-task]")?.scrollIntoView({ block: "nearest" });
  }, [last, byId.get(last?.id ?? "")?.status]);

  function move(move: Move | undefined) {
    if (blocked) return toast(blocked);
    if (!move) return;
    const { task, status } = move;
    const column = columnOf(applyMove(shown, move), status);
    const place = column.findIndex(({ id }) => id === task.id);
    if (status === task.status && columnOf(shown, status)[place]?.id === task.id) return;
    moves.move(move);
    const where = `${TASK_LOOKS[status].word}, ${place + 1} of ${column.length}`;
    setLast({ id: task.id, words: `Moved ${taskName(task)} to ${where}.` });
  }

  const card = (task: Task) => (
    <Card
      key={task.id}
      task={task}
      blockedBy={blockedBy(task, byId)}
      helpId={helpId}
      movable={!blocked}
      dragged={task.id === dragged}
      onDrag={setDragged}
      onArrow={(direction: Direction, moving) =>
        moving
          ? move(stepOf(shown, task, direction))
          : focus(neighbourOf(shown, task, direction)?.id)
      }
      onStatus={(status) => move({ task, status, before: columnOf(shown, status)[0]?.id ?? null })}
    />
  );
  const carried = byId.get(dragged ?? "");

  return (
    <>
      <div ref={board} className={styles.board}>
        {STATUSES.map((status) => (
          <Column
            key={status}
            projectId={project.id}
            status={status}
            tasks={columnOf(shown, status)}
            lastMoved={last?.id}
            card={card}
            blocked={blocked}
            adding={adding === status}
            onAdding={(on) => onAdding(on ? status : undefined)}
            onDrop={
              carried &&
              ((before) => {
                setDragged(undefined);
                move({ task: carried, status, before });
              })
            }
          />
        ))}
      </div>
      <div className={styles.help}>
        <span role="status" className="grow">
          {matches
            ? `${formatCount(shown.length)} of ${plural(saved.length, "task")} shown`
            : saved.length > 0
              ? plural(saved.length, "task")
              : "No tasks yet. Add one, then have an agent build it."}
        </span>
        <span id={helpId} className={styles.keys}>
          {blocked ? (
            "Adding and moving tasks takes the contributor role"
          ) : (
            <>
              Drag a card, or press <Keys keys="Shift" /> and an arrow key
            </>
          )}
        </span>
      </div>
      <p role="status" aria-label="Moves" className="visually-hidden">
        {last?.words}
      </p>
    </>
  );
}
