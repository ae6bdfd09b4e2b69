import { useMutation } from "@tanstack/react-query";
import type { MouseEvent } from "react";
import { hub } from "@/api/hub";
import { rememberRun } from "@/api/queries";
import type { Approval, Run } from "@/api/schema.gen";
import { ToolInput } from "@/features/transcript/ToolInput";
import { shortTitle } from "@/features/transcript/tool-text";
import { plural } from "@/text/format";
import { revealHidden } from "@/text/hidden";
import { Button } from "@/ui/Button";
import { FailureNotice } from "@/ui/Notice";
import { StatusIcon } from "@/ui/Status";
import styles from "./cards.module.css";
import { STATUS_LOOKS } from "./looks";

export function ApprovalCard({
  run,
  agent,
  approval,
}: {
  run: Run;
  agent: string;
  approval: Approval;
}) {
  const decide = useMutation({
    mutationFn: (allow: boolean) => hub.approve(run.id, approval.id, allow),
    onSuccess: rememberRun,
  });
  const others = run.approvals.length - 1;
  const choice = (allow: boolean) => ({
    busy: decide.isPending && decide.variables === allow,
    // The second half of a double click would land on the next action, which nobody has read.
    onClick: ({ detail }: MouseEvent) => detail > 1 || decide.isPending || decide.mutate(allow),
  });
  return (
    <section className={styles.approval} aria-label="Approval">
      <div className={styles.head}>
        <StatusIcon look={STATUS_LOOKS.waiting} />
        <h2>{agent} asks for permission</h2>
      </div>
      <div className={`${styles.body} stack`}>
        {!approval.detail.startsWith(approval.title) && (
          <p>
            {revealHidden(approval.detail ? shortTitle(approval.title, run.id) : approval.title)}
          </p>
        )}
        {approval.detail && (
          <div className={styles.detail}>
            <ToolInput input={approval.detail} />
          </div>
        )}
        {decide.error && <FailureNotice error={decide.error} />}
      </div>
      <div className={styles.foot}>
        <span className="grow muted">
          For this one action only.
          {others > 0 && ` Then ${plural(others, "more action")} to decide.`}
        </span>
        <Button {...choice(false)}>Decline</Button>
        <Button variant="primary" {...choice(true)}>
          Allow
        </Button>
      </div>
    </section>
  );
}
