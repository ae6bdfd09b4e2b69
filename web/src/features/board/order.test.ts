import fc from "fast-check";
import { expect, test } from "vitest";
import type { Task } from "@/api/schema.gen";
import { STATUSES } from "./looks";
import { applyMove, columnOf, type Direction, stepOf } from "./order";

const board = fc
  .array(fc.constantFrom(...STATUSES), { minLength: 1, maxLength: 12 })
  .map((statuses) => statuses.map((status, at) => ({ id: String(at), status }) as Task));

const columns = (all: Task[], without?: Task) =>
  STATUSES.map((status) =>
    columnOf(all, status).flatMap(({ id }) => (id === without?.id ? [] : id)),
  );

function placeOf(all: Task[], { id }: Task) {
  const column = columns(all).findIndex((ids) => ids.includes(id));
  return { column, row: columns(all)[column]?.indexOf(id) ?? -1 };
}

test("a key moves one card by one place, and stops at the board's edge", () => {
  const direction = fc.constantFrom<Direction>("up", "down", "left", "right");
  fc.assert(
    fc.property(board, fc.nat(), direction, (all, at, direction) => {
      const task = all[at % all.length] as Task;
      const { column, row } = placeOf(all, task);
      const heightOf = (column: number) => columns(all, task)[column]?.length;
      const sideways = { left: -1, right: 1, up: 0, down: 0 }[direction];
      const height = heightOf(column + sideways);
      const wanted = sideways ? Math.min(row, height ?? -1) : row + (direction === "up" ? -1 : 1);

      const move = stepOf(all, task, direction);
      expect(move !== undefined).toBe(wanted >= 0 && wanted <= (height ?? -1));
      if (!move) return;
      const moved = applyMove(all, move);
      expect(placeOf(moved, task)).toEqual({ column: column + sideways, row: wanted });
      expect(columns(moved, task)).toEqual(columns(all, task));
      // A move is laid over the hub's list until it is answered, also once the list holds it.
      expect(applyMove(moved, move)).toEqual(moved);
    }),
    { seed: 1, numRuns: 500 },
  );
});
