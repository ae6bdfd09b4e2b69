import { useQuery } from "@tanstack/react-query";
import { FolderKanban, FolderPlus, Plus } from "lucide-react";
import { projectsQuery } from "@/api/queries";
import type { Project } from "@/api/schema.gen";
import { useOpenLayer } from "@/app/layers";
import { useOwnMachines } from "@/features/machine/own";
import { useAddRepository } from "@/features/repositories/actions";
import { RepositoryList } from "@/features/settings/RepositorySettings";
import { SettingsFrame } from "@/features/settings/SettingsFrame";
import { Button } from "@/ui/Button";
import { Section } from "@/ui/Page";
import { Awaiting, Empty } from "@/ui/Placeholder";
import { AddPerson, ProjectMembers } from "./ProjectMembers";
import { needsRole } from "./roles";
import { useHasTeam } from "./team";

function ProjectSection({ project }: { project: Project }) {
  const team = useHasTeam();
  const machineId = useOwnMachines()?.find(({ online }) => online)?.id;
  const adding = useAddRepository(machineId, { projectId: project.id });
  const blocked =
    needsRole(project.role, "contributor") || (!machineId && "No machine of yours is online.");
  return (
    <div id={project.id}>
      <Section
        title={project.name}
        description={team && `You are a ${project.role}.`}
        action={
          <div className="row">
            <Button icon={FolderPlus} blocked={blocked} onClick={adding.open}>
              Add a repository
            </Button>
            {team && project.role === "maintainer" && <AddPerson project={project} />}
          </div>
        }
      >
        <RepositoryList keep={({ projectId }) => projectId === project.id} />
        {team && <ProjectMembers project={project} />}
        {adding.picker}
      </Section>
    </div>
  );
}

export function ProjectsPage() {
  const projects = useQuery(projectsQuery);
  const open = useOpenLayer();
  const create = (
    <Button icon={Plus} onClick={() => open("project")}>
      New project
    </Button>
  );
  return (
    <SettingsFrame title="Projects">
      {!projects.data && <Awaiting query={projects} />}
      {projects.data?.map((project) => (
        <ProjectSection key={project.id} project={project} />
      ))}
      {projects.data?.length === 0 ? (
        <Empty icon={FolderKanban} title="You are in no project yet" action={create}>
          A project groups repositories, and has a board and roles of its own.
        </Empty>
      ) : (
        projects.data && <p>{create}</p>
      )}
    </SettingsFrame>
  );
}
