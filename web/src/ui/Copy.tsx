import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "./Button";
import styles from "./Copy.module.css";
import { toastProblem } from "./Toasts";

const CONFIRM_MS = 1500;

export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toastProblem("This browser would not let Muster copy. Select the text instead:", text);
    return false;
  }
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      variant="quiet"
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={async () => setCopied(await copyText(text))}
    />
  );
}

/** A command for the person to run in a terminal. */
export function ShellCommand({ command }: { command: string }) {
  return (
    <div className={styles.command}>
      <code className="grow">{command}</code>
      <CopyButton text={command} label={`Copy ${command}`} />
    </div>
  );
}
