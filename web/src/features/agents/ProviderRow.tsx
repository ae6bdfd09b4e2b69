import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Agent, ProviderStatus } from "@/api/schema.gen";
import { Button } from "@/ui/Button";
import { ShellCommand } from "@/ui/Copy";
import { Sentence } from "@/ui/Sentence";
import { Badge } from "@/ui/Status";
import { AgentLink } from "./AgentLink";
import { canWork } from "./choice";
import { PROVIDER_LOOKS, troubleDetail, useFreshProbe } from "./health";
import styles from "./ProviderRow.module.css";
import { sandboxName } from "./trust";

interface Props {
  health: ProviderStatus;
  /** The agent that uses it. */
  agent?: Agent;
  actions?: ReactNode;
}

export function ProviderRow({ health, agent, actions }: Props) {
  const { name } = agent ?? health;
  const trouble = !canWork(health);
  const detail = trouble && troubleDetail(health);
  const program = [name !== health.name && health.name, health.version].filter(Boolean).join(" ");
  const limits = health.needsFullTrust ? "needs full trust" : sandboxName(health.sandbox);
  const facts = [program, !trouble && limits].filter(Boolean).join(" · ");
  return (
    <li className={styles.provider} aria-label={name}>
      <div className={styles.name}>
        <strong className="truncate">{agent ? <AgentLink agent={agent} /> : name}</strong>
        <Badge look={PROVIDER_LOOKS[health.state]} />
        <span className="muted truncate">{facts}</span>
      </div>
      {trouble && health.remedy && <ShellCommand command={health.remedy} />}
      {actions && <div className="row">{actions}</div>}
      {detail && (
        <p className={styles.detail}>
          <Sentence text={detail} />
        </p>
      )}
    </li>
  );
}

export function CheckAgain({ machineId }: { machineId: string }) {
  const probe = useFreshProbe(machineId);
  return (
    <Button icon={RefreshCw} busy={probe.isPending} onClick={() => probe.mutate()}>
      Check again
    </Button>
  );
}
