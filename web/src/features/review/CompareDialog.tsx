// Two refs, one commit or one turn. A comparison is tried before the dialog closes, so a mistyped
// ref is explained where it can be corrected.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { reviews } from "@/api/reviews";
import type { ComparisonMode, ReviewChoices, ReviewSnapshot } from "@/api/schema.gen";
import { formatAge, shortCommit } from "@/text/format";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field, FieldRow, Segments } from "@/ui/Field";
import { FailureNotice } from "@/ui/Notice";
import { Suggest } from "@/ui/Suggest";
import type { Settings } from "./address";
import styles from "./CompareDialog.module.css";
import { useReader } from "./reader";

type Choice = Partial<Pick<Settings, "baseRef" | "headRef" | "comparisonMode" | "commit" | "turn">>;

const MODES: { value: ComparisonMode; label: string; hint: string }[] = [
  {
    value: "common_base",
    label: "Common base",
    hint: "What the head has added since it parted from the base.",
  },
  { value: "direct", label: "Direct", hint: "Every difference between the two." },
];

interface RefProps {
  label: string;
  value: string;
  /** What an empty field stands for. */
  placeholder: string;
  choices: ReviewChoices | undefined;
  onChange: (value: string) => void;
}

function RefField({ label, value, placeholder, choices, onChange }: RefProps) {
  const refs = choices ? [...choices.branches, ...choices.remoteBranches, ...choices.tags] : [];
  const typed = value.trim();
  // Enter takes the first, so a whole name goes before those that merely hold it.
  const suggestions = new Set([
    ...refs.filter((ref) => ref === typed),
    ...refs.filter((ref) => ref.toLowerCase().includes(typed.toLowerCase())),
  ]);
  return (
    <Field label={label}>
      <Suggest
        value={value}
        suggestions={[...suggestions]}
        placeholder={placeholder}
        none="No branch or tag has that name. A commit or a ref such as HEAD~2 works too."
        onType={onChange}
        onPick={onChange}
      />
    </Field>
  );
}

interface StepsProps {
  title: string;
  steps: { mark: string; text: string; detail?: string; current: boolean; choice: Choice }[];
  onChoose: (choice: Choice) => void;
}

function Steps({ title, steps, onChoose }: StepsProps) {
  if (steps.length === 0) return null;
  return (
    <section className={styles.steps} aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {steps.map(({ mark, text, detail, current, choice }) => (
          <li key={mark}>
            <button type="button" aria-current={current} onClick={() => onChoose(choice)}>
              <code className="muted">{mark}</code>
              <span className="grow truncate">{text}</span>
              {detail && <span className={styles.detail}>{detail}</span>}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

interface Props {
  reviewId: string;
  snapshot: ReviewSnapshot | undefined;
  settings: Settings;
  onCompare: (choice: Choice) => void;
  onClose: () => void;
}

export function CompareDialog({ reviewId, snapshot, settings, onCompare, onClose }: Props) {
  const guest = useReader(reviewId).review?.owned === false;
  const oneStep = Boolean(settings.commit || settings.turn);
  const named: Choice = settings.turn ? {} : settings;
  const shown = oneStep ? undefined : snapshot;
  const [base, setBase] = useState(named.baseRef ?? "");
  const [head, setHead] = useState(named.headRef ?? "");
  const [chosenMode, setMode] = useState(named.comparisonMode);
  const mode = chosenMode ?? shown?.comparisonMode ?? "common_base";

  // Refs that have just failed would fail this request too.
  const range = snapshot ? { baseRef: named.baseRef, headRef: named.headRef } : {};
  const choices = useQuery({
    queryKey: ["choices", reviewId, range],
    queryFn: () => reviews.choices({ reviewId, ...range }),
    gcTime: 0,
  });

  function choose(choice: Choice) {
    onCompare(choice);
    onClose();
  }
  const compare = useMutation({
    mutationFn: (choice: Choice) => reviews.snapshot({ reviewId, ...choice }),
    onSuccess: (_snapshot, choice) => choose(choice),
  });
  const submit = () =>
    compare.mutate({
      baseRef: base.trim() || undefined,
      headRef: head.trim() || undefined,
      comparisonMode: chosenMode,
    });

  return (
    <Dialog
      title="Compare"
      description={
        guest && "You can compare this review's base and head, and the commits that lead to them."
      }
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={compare.isPending}>
          Compare
        </Button>
      }
    >
      <FieldRow>
        <RefField
          label="Base"
          value={base}
          placeholder={(!named.baseRef && shown?.baseRef) || "The default"}
          choices={choices.data}
          onChange={setBase}
        />
        <RefField
          label="Head"
          value={head}
          placeholder={(!named.headRef && shown?.headRef) || "The default"}
          choices={choices.data}
          onChange={setHead}
        />
      </FieldRow>
      <Field label="Measured from" hint={MODES.find(({ value }) => value === mode)?.hint}>
        <Segments value={mode} choices={MODES} onChange={setMode} />
      </Field>
      {compare.error && <FailureNotice error={compare.error} />}
      {choices.error && <FailureNotice error={choices.error} retry={choices.refetch} />}
      <Steps
        title="Or one turn"
        steps={(choices.data?.turns ?? []).map(({ number, title, baseCommit, headCommit }) => ({
          mark: `Turn ${number}`,
          text: title,
          current: number === settings.turn,
          choice: {
            turn: number,
            baseRef: baseCommit,
            headRef: headCommit,
            comparisonMode: "direct",
          },
        }))}
        onChoose={choose}
      />
      <Steps
        title="Or one commit"
        steps={(choices.data?.commits ?? []).map(({ id, subject, author, committedAt }) => ({
          mark: shortCommit(id),
          text: subject,
          detail: `${author} · ${formatAge(committedAt, Date.now())}`,
          current: id === settings.commit,
          // The refs stay, so that the dialog offers the same commits next time.
          choice: { ...range, commit: id },
        }))}
        onChoose={choose}
      />
    </Dialog>
  );
}
