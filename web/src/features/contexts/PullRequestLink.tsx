import { GitPullRequest } from "lucide-react";
import type { ReviewContext } from "@/api/schema.gen";
import { buttonLook } from "@/ui/Button";

/** An agent chose the address, so it is shown before it is followed, and only if it is the web's. */
export function PullRequestLink({ context: { prUrl } }: { context: ReviewContext }) {
  if (!prUrl || !/^https?:\/\//i.test(prUrl)) return null;
  return (
    <a
      href={prUrl}
      title={prUrl}
      target="_blank"
      rel="noopener noreferrer"
      data-collapses
      {...buttonLook("quiet")}
    >
      <GitPullRequest />
      <span>Pull request</span>
    </a>
  );
}
