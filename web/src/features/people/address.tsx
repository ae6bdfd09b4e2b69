// Where other people and machines find this hub.

import { useMe } from "@/api/queries";
import { ShellCommand } from "@/ui/Copy";
import { Notice } from "@/ui/Notice";
import { Code } from "@/ui/Sentence";
import { isLoopback, reachableAddress } from "./loopback";

export const useHubAddress = () => reachableAddress(useMe().url, location.origin);

/** Nothing, when the address works from elsewhere. `what` holds the address, such as "link". */
export function LoopbackWarning({ what }: { what: string }) {
  const address = useHubAddress();
  if (!isLoopback(address)) return null;
  return (
    <Notice tone="warn" title={`This ${what} works only on the hub's own computer`}>
      <div className="stack">
        <p>
          For others to reach it, serve it on your network, and put its address there in place of{" "}
          <Code>{new URL(address).hostname}</Code>. With <Code>--public-url URL</Code>, Muster does
          that for you.
        </p>
        <ShellCommand command="muster serve --listen 0.0.0.0:4717" />
      </div>
    </Notice>
  );
}
