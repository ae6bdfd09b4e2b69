import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "./Button";
import styles from "./Copy.module.css";
import { toastProblem } from "./Toasts";

const CONFIRM_MS = 1500;

/** A page that came over plain HTTP from another computer has no `navigator.clipboard`. */
function copyByCommand(text: string) {
  const supply = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return copied;
}

export async function copyText(text: string): Promise<boolean> {
  try {
    if (navigator.clipboard || !copyByCommand(text)) await navigator.clipboard.writeText(text);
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

interface CopyableProps {
  text: string;
  /** Completes "Copy". */
  what: string;
  shell?: boolean;
}

export function Copyable({ text, what, shell }: CopyableProps) {
  return (
    <div className={styles.copyable} data-shell={shell}>
      <code className="grow">{text}</code>
      <CopyButton text={text} label={`Copy ${what}`} />
    </div>
  );
}

/** A command for the person to run in a terminal. */
export function ShellCommand({ command, what = command }: { command: string; what?: string }) {
  return <Copyable text={command} what={what} shell />;
}
