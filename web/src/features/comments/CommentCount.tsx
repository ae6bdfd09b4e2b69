import { MessageSquare } from "lucide-react";
import rows from "@/features/review/Rows.module.css";
import { plural } from "@/text/format";

export function CommentCount({ count }: { count: number | undefined }) {
  if (!count) return null;
  return (
    <span className={rows.aside} role="img" aria-label={plural(count, "comment")}>
      <MessageSquare />
      {count}
    </span>
  );
}
