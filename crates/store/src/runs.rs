//! The index of runs. The machine has the truth: a summary replaces an older one and is otherwise
//! ignored, and a run is taken in, with its thread, the first time that it is heard of.

use std::path::Path;

use muster_protocol::{
    Change, Error, ErrorCode, MachineId, ProjectId, Run, RunId, WorkspaceId, link::OpenedRepository,
};

use crate::{
    Audience, MachineRecord, Store,
    database::Sql,
    events::Write,
    members::member,
    value::{Row, json},
};

/// Room for the runs that are created within one millisecond.
const ORDINALS_PER_MILLISECOND: i64 = 1 << 14;

fn read_indexed(row: &Row) -> Result<(i64, Run), Error> {
    Ok((row.get("ordinal")?, row.json("summary")?))
}

impl Store {
    pub async fn run(&self, workspace: &WorkspaceId, id: &RunId) -> Result<Option<Run>, Error> {
        let query = "SELECT summary FROM runs WHERE workspace_id = $1 AND id = $2";
        self.database.first(query, &[workspace, id], |row| row.json("summary")).await
    }

    /// None unless the run is known and is that machine's.
    pub async fn project_of_run(
        &self,
        machine: &MachineId,
        id: &RunId,
    ) -> Result<Option<ProjectId>, Error> {
        let query = "SELECT project_id FROM runs WHERE machine_id = $1 AND id = $2";
        self.database.first(query, &[machine, id], |row| row.get("project_id")).await
    }

    /// Stores a run from a machine's reply, and returns the newest that is known of it. Replies
    /// overtake reports, so this says nothing about which revisions are still to come.
    pub async fn save_run(&self, machine: &MachineRecord, run: Run) -> Result<Run, Error> {
        let mut write = self.write(&machine.workspace_id).await?;
        let run = write.put_run(machine, run).await?;
        write.commit().await?;
        Ok(run)
    }

    /// Stores a machine's report, whole or not at all, and advances its last revision.
    pub async fn save_report(&self, machine: &MachineRecord, runs: Vec<Run>) -> Result<(), Error> {
        let Some(revision) = runs.iter().map(|run| run.revision).max() else { return Ok(()) };
        let mut write = self.write(&machine.workspace_id).await?;
        for run in runs {
            write.put_run(machine, run).await?;
        }
        let advance = "UPDATE machines SET last_revision = $2 WHERE id = $1 AND last_revision < $2";
        write.sql.execute(advance, &[&machine.id, &revision]).await?;
        write.commit().await
    }
}

impl Write {
    async fn put_run(&mut self, machine: &MachineRecord, mut run: Run) -> Result<Run, Error> {
        let query = "SELECT ordinal, summary FROM runs WHERE id = $1";
        let known = self.sql.first(query, &[&run.id], read_indexed).await?;
        let is_foreign = |run: &Run| run.machine_id != machine.id;
        if is_foreign(&run) || known.as_ref().is_some_and(|(_, old)| is_foreign(old)) {
            let message = format!("The run {} belongs to another machine.", run.id);
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        match known {
            Some((_, old)) if old.revision >= run.revision => return Ok(old),
            Some((ordinal, old)) => {
                run.project_id = old.project_id.clone();
                run.thread_id = old.thread_id.clone();
                let update = "UPDATE runs SET summary = $2 WHERE id = $1";
                self.sql.execute(update, &[&run.id, &json(&run)?]).await?;
                self.index_run(ordinal, Some(&old), &run).await?;
            }
            None => self.insert_run(machine, &mut run).await?,
        }
        for result in &run.results {
            self.index_review(&run, result).await?;
        }
        self.log(Audience::from(&run.project_id), Change::Run { run_id: run.id.clone() }).await?;
        Ok(run)
    }

    async fn insert_run(&mut self, machine: &MachineRecord, run: &mut Run) -> Result<(), Error> {
        let owner = member(&mut self.sql, &machine.owner_id).await?;
        if !self.may_contribute(&owner, &run.project_id).await? {
            let name = Path::new(&run.repo).file_name().and_then(|name| name.to_str());
            let name = name.unwrap_or(&run.repo).to_owned();
            let folder = OpenedRepository { path: run.repo.clone(), name };
            run.project_id = self.project_for(&owner, &machine.id, &folder).await?;
        }
        run.thread_id = self.open_thread(run, &owner.id).await?;

        let ordinal = self.free_ordinal(run).await?;
        let insert = "INSERT INTO runs (id, workspace_id, project_id, thread_id, machine_id, ordinal, summary)
                      VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let (summary, Run { id, project_id, thread_id, .. }) = (json(run)?, &*run);
        self.sql
            .execute(
                insert,
                &[id, &self.workspace, project_id, thread_id, &machine.id, &ordinal, &summary],
            )
            .await?;
        self.index_run(ordinal, None, run).await
    }

    async fn free_ordinal(&mut self, run: &Run) -> Result<i64, Error> {
        let first = run.created_at.millis() * ORDINALS_PER_MILLISECOND;
        let query =
            "SELECT ordinal FROM runs WHERE workspace_id = $1 AND ordinal >= $2 AND ordinal < $3
                     ORDER BY ordinal DESC LIMIT 1";
        let end = first + ORDINALS_PER_MILLISECOND;
        let last = self
            .sql
            .first(query, &[&self.workspace, &first, &end], |row| row.get::<i64>("ordinal"))
            .await?;
        Ok(last.map_or(first, |last| last + 1))
    }
}
