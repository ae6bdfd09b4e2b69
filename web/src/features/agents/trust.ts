import type { Ask, SandboxLevel, Trust } from "@/api/schema.gen";
import type { Choice } from "@/ui/Select";

/** From least to most. */
const TRUST_CHOICES: Choice<Trust>[] = [
  { value: "safe", label: "Safe", detail: "Reads and edits files in its worktree" },
  { value: "standard", label: "Standard", detail: "Also builds and runs tests" },
  { value: "trusted", label: "Trusted", detail: "Runs any command, with the network" },
  { value: "full", label: "Full", detail: "Also works outside its worktree, with no sandbox" },
];

export const ASK_CHOICES: Choice<Ask>[] = [
  {
    value: "beyond_trust",
    label: "Beyond its trust",
    detail: "When it wants more than its trust allows",
  },
  { value: "always", label: "Always", detail: "Whenever its CLI asks, even at full trust" },
  { value: "never", label: "Never", detail: "What its trust does not allow is declined" },
];

const SANDBOX_NAMES: Record<SandboxLevel, string | undefined> = {
  none: undefined,
  bubblewrap: "bubblewrap sandbox",
  landlock: "Landlock sandbox",
  seatbelt: "Seatbelt sandbox",
};

export const sandboxName = (level: SandboxLevel | null | undefined) =>
  SANDBOX_NAMES[level ?? "none"];

const rank = (trust: Trust) => TRUST_CHOICES.findIndex(({ value }) => value === trust);

export const exceeds = (trust: Trust, ceiling: Trust) => rank(trust) > rank(ceiling);

export const trustChoices = (ceiling: Trust) =>
  TRUST_CHOICES.map((choice) =>
    exceeds(choice.value, ceiling)
      ? { ...choice, disabled: true, detail: "Above this machine's trust ceiling" }
      : choice,
  );
