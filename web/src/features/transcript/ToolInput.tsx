import { revealHidden } from "@/text/hidden";
import styles from "./Transcript.module.css";

/** The fields of a JSON object, so that a command or a file's text reads without its escapes. */
function fieldsOf(input: string): [name: string, value: string][] {
  try {
    const parsed: unknown = input.startsWith("{") ? JSON.parse(input) : {};
    return Object.entries(parsed ?? {}).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value, null, 2),
    ]);
  } catch {
    return [];
  }
}

/** What a tool was or would be given, with nothing left out. */
export function ToolInput({ input }: { input: string }) {
  const fields = fieldsOf(input);
  if (fields.length === 0) return <pre>{revealHidden(input)}</pre>;
  return (
    <dl className={styles.fields}>
      {fields.map(([name, value]) => (
        <div key={name}>
          <dt>{revealHidden(name)}</dt>
          <dd>
            <pre>{revealHidden(value)}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}
