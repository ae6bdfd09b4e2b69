import { useQuery } from "@tanstack/react-query";
import { FolderSearch, ListChecks, Plus } from "lucide-react";
import { useState } from "react";
import { hub } from "@/api/hub";
import { projectsQuery, reread } from "@/api/queries";
import type { Repository } from "@/api/schema.gen";
import { KnownFailures } from "@/features/evidence/KnownFailures";
import { useAddRepository, useRelink } from "@/features/repositories/actions";
import { Button } from "@/ui/Button";
import { Card, Section } from "@/ui/Page";
import { Awaiting } from "@/ui/Placeholder";
import { RemoveButton, SettingRow } from "./SettingRow";

function RepositoryRow({ repository }: { repository: Repository }) {
  const { id, name, path } = repository;
  const relink = useRelink(repository);
  const [listing, setListing] = useState(false);
  return (
    <SettingRow title={name} detail={<code>{path}</code>}>
      <Button
        variant="quiet"
        icon={ListChecks}
        label={`Known failures in ${name}`}
        onClick={() => setListing(true)}
      />
      <Button variant="quiet" icon={FolderSearch} label={`Relink ${name}`} onClick={relink.open} />
      <RemoveButton
        name={name}
        consequence="Muster stops offering it. Its folder, branches and runs stay."
        remove={() => hub.removeRepository(id).then(() => reread(["projects"]))}
      />
      {relink.picker}
      {listing && <KnownFailures repository={repository} onClose={() => setListing(false)} />}
    </SettingRow>
  );
}

export function RepositorySettings({ machineId }: { machineId: string }) {
  const projects = useQuery(projectsQuery);
  const adding = useAddRepository(machineId);
  const repositories = projects.data?.flatMap((project) => project.repositories);
  return (
    <Section
      title="Repositories"
      action={
        <Button icon={Plus} onClick={adding.open}>
          Add a repository
        </Button>
      }
    >
      <Card>
        {!repositories && <Awaiting query={projects} />}
        {repositories?.length === 0 && (
          <p className="muted">None yet. Add one to start a run in it.</p>
        )}
        {repositories?.map((repository) => (
          <RepositoryRow key={repository.id} repository={repository} />
        ))}
      </Card>
      {adding.picker}
    </Section>
  );
}
