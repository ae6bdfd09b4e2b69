import { Folder, FolderGit2, FolderSearch } from "lucide-react";
import { useState } from "react";
import { agentReviewQuery, agents } from "@/api/agents";
import { reread } from "@/api/queries";
import type { Agent, ComparisonMode, ReviewContext, ReviewKind } from "@/api/schema.gen";
import { usePicker } from "@/features/repositories/actions";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, FieldRow, Input, Segments } from "@/ui/Field";
import { type Choice, Select } from "@/ui/Select";

const KINDS = [
  { value: "git_repo", label: "Repository", icon: FolderGit2 },
  { value: "directory", label: "Plain folder", icon: Folder },
] satisfies { value: ReviewKind; label: string; icon: unknown }[];

const MODES: Choice<ComparisonMode>[] = [
  { value: "common_base", label: "Common base", detail: "Only what the head adds" },
  { value: "direct", label: "Direct", detail: "Every difference between the two" },
];

interface Props {
  agent: Agent;
  target: ReviewContext | null | undefined;
  onClose: () => void;
}

export function TargetDialog({ agent, target, onClose }: Props) {
  const [kind, setKind] = useState(target?.kind ?? "git_repo");
  const [mode, setMode] = useState(target?.comparisonMode ?? undefined);
  const [typed, setTyped] = useState({
    rootPath: target?.rootPath ?? "",
    displayName: target?.displayName ?? "",
    baseRef: target?.baseRef ?? "",
    headRef: target?.headRef ?? "",
    prUrl: target?.prUrl ?? "",
  });
  const field = (name: keyof typeof typed) => ({
    value: typed[name],
    onValueChange: (text: string) => setTyped((now) => ({ ...now, [name]: text })),
  });
  const given = (name: keyof typeof typed) => typed[name].trim() || undefined;
  const browsing = usePicker({
    machineId: agent.machineId,
    title: "Choose a folder",
    description: "It must be inside one that the machine allows.",
    confirm: "Choose",
    onPick: async (path) => field("rootPath").onValueChange(path),
  });

  async function save() {
    const refs = { baseRef: given("baseRef"), headRef: given("headRef"), comparisonMode: mode };
    await agents.setTarget(agent.id, {
      kind,
      rootPath: typed.rootPath.trim(),
      displayName: given("displayName"),
      prUrl: given("prUrl"),
      ...(kind === "git_repo" && refs),
    });
    await reread(agentReviewQuery(agent.id).queryKey);
  }

  return (
    <ConfirmDialog
      title={`Output target of ${agent.name}`}
      description="What this page shows. The agent can set it too."
      confirm="Save"
      blocked={!given("rootPath") && "Type a path or pick a folder."}
      act={save}
      onClose={onClose}
    >
      <Segments label="What it shows" value={kind} choices={KINDS} onChange={setKind} />
      <Field label="Path" hint="An absolute path on the agent's machine.">
        <div className="row">
          <Input code {...field("rootPath")} />
          <Button icon={FolderSearch} label="Browse" onClick={browsing.open} />
        </div>
      </Field>
      {kind === "git_repo" && (
        <FieldRow>
          <Field label="Base">
            <Input code placeholder="The default branch" {...field("baseRef")} />
          </Field>
          <Field label="Head">
            <Input code placeholder="What is checked out" {...field("headRef")} />
          </Field>
          <Field label="Comparison">
            <Select value={mode ?? "common_base"} choices={MODES} onChange={setMode} />
          </Field>
        </FieldRow>
      )}
      <FieldRow>
        <Field label="Name">
          <Input placeholder="Optional" {...field("displayName")} />
        </Field>
        <Field label="Pull request">
          <Input type="url" placeholder="Optional link" {...field("prUrl")} />
        </Field>
      </FieldRow>
      {browsing.picker}
    </ConfirmDialog>
  );
}
