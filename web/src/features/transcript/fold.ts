// Events become rows. Pieces of one item make one row, placed where the item first appeared, and
// any stretch of a transcript can be folded without what came before it.

import type { Entry, TranscriptEvent } from "@/api/schema.gen";

type Of<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;

export interface ToolRow {
  type: "tool";
  /** Absent when the call lies before the stretch. */
  call?: Of<"tool_call">;
  result?: Of<"tool_result">;
}

export type Row = { key: string } & (ToolRow | Exclude<Entry, Of<"tool_call" | "tool_result">>);

export function fold(events: TranscriptEvent[]): Row[] {
  // A map keeps each key at the place where it was first set.
  const rows = new Map<string, Row>();
  let output: Of<"output"> | undefined;

  for (const { seq, entry } of events) {
    if (entry.type !== "output") output = undefined;
    switch (entry.type) {
      case "text":
      case "thinking": {
        const key = `${entry.type}:${entry.item}`;
        const earlier = rows.get(key);
        const text = earlier && "text" in earlier ? earlier.text + entry.text : entry.text;
        rows.set(key, { ...entry, key, text });
        break;
      }
      case "tool_call":
      case "tool_result": {
        const key = `tool:${entry.item}`;
        const earlier = rows.get(key);
        const part = entry.type === "tool_call" ? { call: entry } : { result: entry };
        rows.set(key, { ...(earlier?.type === "tool" && earlier), key, type: "tool", ...part });
        break;
      }
      case "output":
        if (output) {
          output.text += entry.text;
        } else {
          const row = { ...entry, key: `output:${seq}` };
          rows.set(row.key, row);
          output = row;
        }
        break;
      default:
        rows.set(String(seq), { ...entry, key: String(seq) });
    }
  }
  return [...rows.values()];
}
