// The composer, once there is a repository to work in and an agent to do the work.

import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { useEffect } from "react";
import { projectsQuery } from "@/api/queries";
import { useStored } from "@/browser/stored";
import { isDemo } from "@/features/agents/choice";
import { useAgents } from "@/features/agents/health";
import { Composer } from "@/features/composer/Composer";
import { FirstRun } from "@/features/first-run/FirstRun";
import { WithMachine } from "@/features/machine/WithMachine";
import { Awaiting } from "@/ui/Placeholder";

function Home({ machineId }: { machineId: string }) {
  const { repo } = useSearch({ from: "/" });
  const [lastUsed, setLastUsed] = useStored("repository", "");
  const projects = useQuery(projectsQuery);
  const agents = useAgents(machineId);
  useEffect(() => {
    if (repo) setLastUsed(repo);
  }, [repo, setLastUsed]);

  if (!projects.data) return <Awaiting query={projects} />;
  if (!agents.data) return <Awaiting query={agents} />;

  const repositories = projects.data.flatMap((project) => project.repositories);
  const repository = repositories.find(({ id }) => id === (repo ?? lastUsed)) ?? repositories[0];
  const installed = agents.data.filter(
    ({ health }) => health.state !== "not_installed" && !isDemo(health),
  );
  if (!repository || installed.length === 0) {
    return <FirstRun machineId={machineId} repository={repository} />;
  }
  return (
    <Composer
      key={repository.id}
      repository={repository}
      repositories={repositories}
      agents={installed}
    />
  );
}

export function HomePage() {
  return <WithMachine>{(machineId) => <Home machineId={machineId} />}</WithMachine>;
}
