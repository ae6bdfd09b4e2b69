// The order of a board's cards, and where a key takes one.

import type { Task, TaskStatus } from "@/api/schema.gen";
import { STATUSES } from "./looks";

export interface Move {
  task: Task;
  status: TaskStatus;
  /** The card that it goes in front of. Without one it goes last. */
  before: string | null;
}

export type Direction = "up" | "down" | "left" | "right";

export const columnOf = (all: Task[], status: TaskStatus) =>
  all.filter((task) => task.status === status);

export function applyMove(all: Task[], { task: { id }, status, before }: Move): Task[] {
  const task = all.find((one) => one.id === id);
  if (!task) return all;
  const others = all.filter((one) => one !== task);
  const place = others.findIndex((one) => one.id === before);
  return others.toSpliced(place < 0 ? others.length : place, 0, { ...task, status });
}

function placeOf(all: Task[], task: Task, direction: Direction) {
  const row = columnOf(all, task.status).findIndex(({ id }) => id === task.id);
  const column = STATUSES.indexOf(task.status);
  const beyond =
    direction === "left" ? STATUSES.slice(0, column).reverse() : STATUSES.slice(column + 1);
  return { row, beyond };
}

/** One place up or down, or to the same row of the next column. Nothing at the board's edge. */
export function stepOf(all: Task[], task: Task, direction: Direction): Move | undefined {
  const { row, beyond } = placeOf(all, task, direction);
  const sideways = direction === "left" || direction === "right";
  const status = sideways ? beyond[0] : task.status;
  if (!status) return undefined;
  const others = columnOf(all, status).filter(({ id }) => id !== task.id);
  const place = sideways ? row : row + (direction === "up" ? -1 : 1);
  if (!sideways && (place < 0 || place > others.length)) return undefined;
  return { task, status, before: others[place]?.id ?? null };
}

/** The card that the focus goes to. Empty columns are passed over. */
export function neighbourOf(all: Task[], task: Task, direction: Direction): Task | undefined {
  const { row, beyond } = placeOf(all, task, direction);
  if (direction === "up") return columnOf(all, task.status)[row - 1];
  if (direction === "down") return columnOf(all, task.status)[row + 1];
  const column = beyond.map((status) => columnOf(all, status)).find(({ length }) => length > 0);
  return column?.[row] ?? column?.at(-1);
}
