// Approving a task's work, or asking for changes. Either is bound to the commit that was on screen
// when its button was pressed, whatever has come since.

import { CircleCheck, Undo2 } from "lucide-react";
import { useState } from "react";
import { failedWith } from "@/api/client";
import { reread } from "@/api/queries";
import type { ProjectRole, ReviewSnapshot, Task } from "@/api/schema.gen";
import { tasks } from "@/api/tasks";
import { useStored } from "@/browser/stored";
import { needsRole } from "@/features/people/roles";
import { shortCommit } from "@/text/format";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Field, TextArea } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Sentence } from "@/ui/Sentence";
import { Badge } from "@/ui/Status";
import { reviewLook } from "./looks";
import styles from "./Task.module.css";

interface Props {
  task: Task;
  role: ProjectRole;
  reviewId: string;
  snapshot: ReviewSnapshot;
}

interface Verdict {
  approved: boolean;
  commit: string;
}

function VerdictDialog(props: Props & { verdict: Verdict; onClose: () => void }) {
  const { task, reviewId, snapshot, verdict } = props;
  const [text, setText] = useStored(`verdict:${task.id}`, "");
  const short = shortCommit(verdict.commit);
  const head = shortCommit(snapshot.headCommit ?? verdict.commit);
  const moved = head !== short;

  async function record() {
    await tasks
      .review(task.id, { reviewId, ...verdict, text: text.trim() || null })
      .catch((error) => {
        if (failedWith(error, "conflict")) void reread(["review", reviewId]);
        throw error;
      });
    setText("");
  }

  return (
    <ConfirmDialog
      title={verdict.approved ? `Approve commit ${short}` : `Request changes to commit ${short}`}
      description="This speaks for that commit alone. Uncommitted changes and later commits are not covered."
      confirm={verdict.approved ? "Approve" : "Request changes"}
      blocked={moved && "Read the new commit first."}
      act={record}
      onClose={props.onClose}
    >
      <Field label="Note (optional)">
        <TextArea value={text} onValueChange={setText} />
      </Field>
      {moved && (
        <Notice tone="warn" title={`The work has moved on to \`${head}\``}>
          Close this and read what is new. Your note is kept.
        </Notice>
      )}
    </ConfirmDialog>
  );
}

export function ReviewVerdict(props: Props) {
  const { task, role, snapshot } = props;
  const { headCommit: commit, dirty, checkedOut } = snapshot;
  const [verdict, setVerdict] = useState<Verdict>();
  const blocked = needsRole(role, "reviewer") || (!commit && "There is no commit to review yet.");
  const giving = (approved: boolean) => ({
    blocked,
    onClick: () => commit && setVerdict({ approved, commit }),
  });
  const given = !task.reviewRequested && task.lastReview?.commit === commit && reviewLook(task);

  return (
    <section className={styles.verdict} aria-label="Your review">
      <p>
        {given ? (
          <Badge look={given} />
        ) : (
          <span>
            <Sentence text={commit ? `Commit \`${shortCommit(commit)}\`` : "No commit yet"} />
          </span>
        )}
        {dirty && checkedOut && <span className="muted">Uncommitted changes are not covered</span>}
      </p>
      <div className="row">
        <Button icon={Undo2} {...giving(false)}>
          Request changes
        </Button>
        <Button variant={given ? "plain" : "primary"} icon={CircleCheck} {...giving(true)}>
          Approve
        </Button>
      </div>
      {verdict && (
        <VerdictDialog {...props} verdict={verdict} onClose={() => setVerdict(undefined)} />
      )}
    </section>
  );
}
