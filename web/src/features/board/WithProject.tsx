import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { projectsQuery } from "@/api/queries";
import type { Project } from "@/api/schema.gen";
import { Missing, NotFound } from "@/app/DeadEnds";

interface Props {
  projectId: string;
  children: (project: Project) => ReactNode;
}

export function WithProject({ projectId, children }: Props) {
  const projects = useQuery(projectsQuery);
  if (!projects.data) return <Missing what="project" query={projects} />;
  const project = projects.data.find(({ id }) => id === projectId);
  return project ? children(project) : <NotFound what="project" />;
}
