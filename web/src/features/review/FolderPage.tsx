// A review on a page of its own: a folder that `muster review` opens, or a review context.

import { useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import { reviewQuery } from "@/api/queries";
import type { Review } from "@/api/schema.gen";
import { Missing } from "@/app/DeadEnds";
import { useTitle } from "@/browser/title";
import { CopyButton } from "@/ui/Copy";
import { PageBar } from "@/ui/Page";
import { AnyReview } from "./AnyReview";
import styles from "./FolderPage.module.css";
import { Whereabouts } from "./Whereabouts";

function Folder({ review }: { review: Review }) {
  const { id, name, path } = review;
  useTitle(`Review: ${name}`);
  return (
    <>
      <PageBar>
        <h1 className={styles.name}>{name}</h1>
        <span className={styles.path}>{path}</span>
        {path && <CopyButton text={path} label="Copy the folder's path" />}
        <Whereabouts review={review} />
      </PageBar>
      <AnyReview reviewId={id} />
    </>
  );
}

export function FolderPage() {
  const { reviewId } = useParams({ from: "/reviews/$reviewId" });
  const review = useQuery(reviewQuery(reviewId));
  const runId = review.data?.runId;
  if (runId) return <Navigate to="/runs/$runId/review" params={{ runId }} search replace />;
  if (review.data) return <Folder review={review.data} />;
  return <Missing what="review" query={review} />;
}
