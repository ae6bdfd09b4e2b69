//! Channels and their messages. A thread is a channel that hangs off one message of another.

use muster_protocol::{
    ChannelId, Error, MemberId, MessageId, ProjectId, Run, Timestamp, WorkspaceId,
};

use crate::{Store, database::Sql, events::Write};

/// The message that a thread hangs off.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreadRoot {
    pub channel_id: ChannelId,
    pub text: String,
}

impl Store {
    pub async fn thread_root(
        &self,
        workspace: &WorkspaceId,
        thread: &ChannelId,
    ) -> Result<Option<ThreadRoot>, Error> {
        let query = "SELECT m.channel_id, m.text FROM channels c
                     JOIN messages m ON m.id = c.parent_message_id
                     WHERE c.workspace_id = $1 AND c.id = $2";
        self.database
            .first(query, &[workspace, thread], |row| {
                Ok(ThreadRoot { channel_id: row.get("channel_id")?, text: row.get("text")? })
            })
            .await
    }
}

impl Write {
    pub async fn insert_board(
        &mut self,
        project: &ProjectId,
        name: &str,
    ) -> Result<ChannelId, Error> {
        let id = ChannelId::generate();
        let insert = "INSERT INTO channels (id, workspace_id, project_id, kind, name, created_at)
                      VALUES ($1, $2, $3, 'board', $4, $5)";
        self.sql
            .execute(insert, &[&id, &self.workspace, project, &name, &Timestamp::now()])
            .await?;
        Ok(id)
    }

    /// Posts the run's task on its project's board and opens a thread there. The thread gets the
    /// id that the run names, unless another channel has it.
    pub async fn open_thread(&mut self, run: &Run, author: &MemberId) -> Result<ChannelId, Error> {
        let message = MessageId::generate();
        let post = "INSERT INTO messages (id, channel_id, seq, member_id, text, created_at)
                    SELECT $1, c.id,
                           (SELECT coalesce(max(seq), 0) + 1 FROM messages WHERE channel_id = c.id),
                           $3, $4, $5
                    FROM channels c WHERE c.project_id = $2 AND c.kind = 'board'";
        self.sql
            .execute(post, &[&message, &run.project_id, author, &run.task, &run.created_at])
            .await?;

        let taken = "SELECT 1 FROM channels WHERE id = $1";
        let is_free = self.sql.rows(taken, &[&run.thread_id]).await?.is_empty();
        let id = if is_free { run.thread_id.clone() } else { ChannelId::generate() };
        let open = "INSERT INTO channels (id, workspace_id, project_id, kind, parent_message_id, created_at)
                    VALUES ($1, $2, $3, 'thread', $4, $5)";
        self.sql
            .execute(open, &[&id, &self.workspace, &run.project_id, &message, &run.created_at])
            .await?;
        Ok(id)
    }
}
