// Stands in for whatever page was asked for, so the address stays and that page follows.

import { type Credentials, people } from "@/api/people";
import { ShellCommand } from "@/ui/Copy";
import { CredentialsForm } from "./CredentialsForm";
import { Door } from "./Door";

const linkExpired = () => new URLSearchParams(location.search).get("signIn") === "expired";

async function enter(credentials: Credentials) {
  await people.signIn(credentials);
  if (linkExpired()) location.replace("/");
  else location.reload();
}

export default function SignIn() {
  const expired = linkExpired();
  return (
    <Door
      title={expired ? "That sign-in link has expired" : "Sign in to Muster"}
      lead={expired && "A link works for ten minutes."}
      aside={
        <>
          <p>Does Muster run on your computer? This opens it signed in, with no password.</p>
          <ShellCommand command="muster" />
        </>
      }
    >
      <CredentialsForm confirm="Sign in" enter={enter} />
    </Door>
  );
}
