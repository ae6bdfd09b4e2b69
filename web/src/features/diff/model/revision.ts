import type { Edit } from "@/api/schema.gen";
import { across, editAt, editsBetween } from "./edits";
import { clamp } from "./search";
import type { Source } from "./source";

/** Bounds the time that an update takes from a frame. */
const DIFFERENCES_FOLLOWED = 600;

/** How one side of a file changed while it was being read. */
export class Revision {
  readonly edits: Edit[];
  private readonly before: string[];
  private readonly after: string[];

  constructor(before: Source, after: Source) {
    this.before = before.allLines();
    this.after = after.allLines();
    this.edits = editsBetween(this.before, this.after, DIFFERENCES_FOLLOWED);
  }

  /** Where a line is now, or the nearest place if it is gone. */
  follow(line: number): number {
    const near = clamp(across(this.edits, "old", line), 1, this.after.length);
    const edit = editAt(this.edits, "old", line);
    if (!edit) return near;
    // An edit too large to take apart may still hold the line.
    const holds = (at: number) =>
      at >= edit.new && at < edit.new + edit.added && this.after[at - 1] === this.before[line - 1];
    for (let distance = 0; distance < edit.added; distance++) {
      if (holds(near + distance)) return near + distance;
      if (holds(near - distance)) return near - distance;
    }
    return near;
  }

  /** The lines that are new, and where the `earlier` ones that remain are now. */
  written(earlier: ReadonlySet<number>): Set<number> {
    const lines = new Set<number>();
    for (const line of earlier) {
      if (!editAt(this.edits, "old", line)) lines.add(across(this.edits, "old", line));
    }
    for (const edit of this.edits) {
      const replaced = new Set(this.before.slice(edit.old - 1, edit.old - 1 + edit.removed));
      for (let line = edit.new; line < edit.new + edit.added; line++) {
        if (!replaced.has(this.after[line - 1] ?? "")) lines.add(line);
      }
    }
    return lines;
  }
}
