// Nothing of a workspace is asked for or shown until the hub has said who is calling.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { meQuery } from "@/api/queries";
import { useTitle } from "@/browser/title";
import { ShellCommand } from "@/ui/Copy";
import { Awaiting } from "@/ui/Placeholder";
import styles from "./Session.module.css";
import { Shell } from "./Shell";

function SignedOut() {
  const [expired] = useState(
    () => new URLSearchParams(location.search).get("signIn") === "expired",
  );
  const title = expired ? "That sign-in link has expired" : "You are signed out";
  useTitle(title);
  return (
    <div className={styles.welcome}>
      <img src="/icon.svg" alt="Muster" width={44} height={44} />
      <h1>{title}</h1>
      <p className="muted">
        {expired && "A link works for ten minutes. "}
        Run this in a terminal to get a new link and open Muster signed in.
      </p>
      <ShellCommand command="muster" />
    </div>
  );
}

export function Session() {
  const me = useQuery(meQuery);
  if (me.data) return <Shell />;
  return (
    <main className={styles.alone}>
      {me.data === null ? <SignedOut /> : <Awaiting query={me} />}
    </main>
  );
}
