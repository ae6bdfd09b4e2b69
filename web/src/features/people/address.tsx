// Where other people and machines find this hub.

import { useMe } from "@/api/queries";
import { ShellCommand } from "@/ui/Copy";
import { Notice } from "@/ui/Notice";
import { Code } from "@/ui/Sentence";
import { isLoopback, reachableAddress } from "./loopback";

export const useHubAddress = () => reachableAddress(useMe().url, location.origin);

/** Nothing, when the address works from elsewhere. `what` holds the address, such as "link". */
export function LoopbackWarning({ what }: { what: string }) {
  if (!isLoopback(useHubAddress())) return null;
  return (
    <Notice tone="warn" title={`This ${what} works only on the hub's own computer`}>
      <div className="stack">
        <p>
          For others to reach it, serve it on your network, and open it at its address there. Add{" "}
          <Code>--public-url URL</Code> if it has a name, or HTTPS in front of it.
        </p>
        <ShellCommand command="muster serve --listen 0.0.0.0:4717" />
      </div>
    </Notice>
  );
}
