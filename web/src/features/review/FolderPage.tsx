// The page that `muster review` opens.

import { useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import { failedWith } from "@/api/client";
import { reviewQuery } from "@/api/queries";
import type { Review as Reviewed } from "@/api/schema.gen";
import { NotFound } from "@/app/DeadEnds";
import { useTitle } from "@/browser/title";
import { Directory } from "@/features/directory/Directory";
import { CopyButton } from "@/ui/Copy";
import { PageBar } from "@/ui/Page";
import { Awaiting } from "@/ui/Placeholder";
import styles from "./FolderPage.module.css";
import { Review } from "./Review";

function Folder({ review: { id, name, path, kind } }: { review: Reviewed }) {
  useTitle(`Review: ${name}`);
  return (
    <>
      <PageBar>
        <h1 className={styles.name}>{name}</h1>
        <span className={styles.path}>{path}</span>
        {path && <CopyButton text={path} label="Copy the folder's path" />}
      </PageBar>
      {kind === "directory" ? <Directory reviewId={id} /> : <Review reviewId={id} />}
    </>
  );
}

export function FolderPage() {
  const { reviewId } = useParams({ from: "/reviews/$reviewId" });
  const review = useQuery(reviewQuery(reviewId));
  const runId = review.data?.runId;
  if (runId) return <Navigate to="/runs/$runId/review" params={{ runId }} search replace />;
  if (review.data) return <Folder review={review.data} />;
  if (failedWith(review.error, "not_found") || failedWith(review.error, "invalid_request"))
    return <NotFound what="review" />;
  return (
    <>
      <PageBar />
      <Awaiting query={review} />
    </>
  );
}
