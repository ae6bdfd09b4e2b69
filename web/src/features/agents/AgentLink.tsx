import { Link } from "@tanstack/react-router";
import type { Agent } from "@/api/schema.gen";

export function AgentLink({ agent: { id, name } }: { agent: Pick<Agent, "id" | "name"> }) {
  return (
    <Link to="/agents/$agentId" params={{ agentId: id }}>
      {name}
    </Link>
  );
}
