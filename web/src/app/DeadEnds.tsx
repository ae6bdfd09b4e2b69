import { type ErrorComponentProps, Link } from "@tanstack/react-router";
import { Compass, RefreshCw, TriangleAlert } from "lucide-react";
import { useTitle } from "@/browser/title";
import { Button, buttonLook } from "@/ui/Button";
import { PageBar } from "@/ui/Page";
import { Empty } from "@/ui/Placeholder";

export function NotFound({ what }: { what: "page" | "run" | "review" }) {
  useTitle("Not found");
  const home = (
    <Link to="/" {...buttonLook()}>
      Start a new run
    </Link>
  );
  return (
    <>
      <PageBar>Not found</PageBar>
      <Empty as="h1" icon={Compass} title={`There is no such ${what}`} action={home}>
        The link may be incomplete, or it may belong to another hub.
      </Empty>
    </>
  );
}

export function Crashed({ error }: ErrorComponentProps) {
  useTitle("Something went wrong");
  const reload = (
    <Button icon={RefreshCw} onClick={() => location.reload()}>
      Reload
    </Button>
  );
  return (
    <>
      <PageBar>Something went wrong</PageBar>
      <Empty as="h1" icon={TriangleAlert} title="This page could not be shown" action={reload}>
        Your runs go on, and your drafts are saved.
        <br />
        <code>{error instanceof Error ? error.message : String(error)}</code>
      </Empty>
    </>
  );
}
