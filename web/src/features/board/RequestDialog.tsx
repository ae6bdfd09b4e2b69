import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { projectMembersQuery } from "@/api/people";
import { useMe } from "@/api/queries";
import type { Task } from "@/api/schema.gen";
import { tasks } from "@/api/tasks";
import { useStored } from "@/browser/stored";
import { atLeast } from "@/features/people/roles";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, TextArea } from "@/ui/Field";
import { Awaiting } from "@/ui/Placeholder";
import { Select } from "@/ui/Select";

const NOBODY = "Nobody else in this project has the reviewer role or a higher one.";

export function RequestDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const me = useMe();
  const members = useQuery(projectMembersQuery(task.projectId));
  const [text, setText] = useStored(`review-request:${task.id}`, "");
  const [chosen, setChosen] = useState(task.reviewerId);
  const choices = (members.data ?? [])
    .filter(({ memberId, role }) => memberId !== me.memberId && atLeast(role, "reviewer"))
    .map(({ memberId, name }) => ({ value: memberId, label: name }));
  const reviewerId = (choices.find(({ value }) => value === chosen) ?? choices[0])?.value ?? "";

  return (
    <ConfirmDialog
      title="Request a review"
      description="They become the task's reviewer, and find it in their Inbox."
      confirm="Request the review"
      blocked={!reviewerId && NOBODY}
      act={async () => {
        await tasks.requestReview(task.id, { reviewerId, text: text.trim() || null });
        setText("");
      }}
      onClose={onClose}
    >
      {!members.data && <Awaiting query={members} />}
      {members.data && !reviewerId && <p>{NOBODY}</p>}
      {reviewerId && (
        <Field label="Reviewer">
          <Select value={reviewerId} choices={choices} onChange={setChosen} />
        </Field>
      )}
      <Field label="Note (optional)">
        <TextArea placeholder="What to look at" value={text} onValueChange={setText} />
      </Field>
    </ConfirmDialog>
  );
}
