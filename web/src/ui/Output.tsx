import { plainOutput } from "@/text/terminal";

/** What a program printed. */
export const Output = ({ text }: { text: string }) => <pre>{plainOutput(text)}</pre>;
