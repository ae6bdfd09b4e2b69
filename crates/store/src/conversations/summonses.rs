//! Summonses: the queue of messages that call agents to work. A person's message begins a chain,
//! and what agents ask of each other in answer shares that chain's limits.

use muster_protocol::{
    Agent, AgentId, Change, ChannelId, Error, InboxItem, InboxKind, MachineId, MemberId, MessageId,
    RunId, Summons, SummonsId, SummonsState, Usage, WorkspaceId,
};

use super::{Call, Draft};
use crate::{
    Audience, Store,
    database::{Params, Sql},
    events::Write,
    inbox,
    value::{Row, word_column},
};

const HOPS: u64 = 4;
const CHAIN_SUMMONSES: u64 = 12;
const CHAIN_TOKENS: u64 = 2_000_000;
const CHAIN_DOLLARS: u64 = 10;
const MICROS: u64 = 1_000_000;

word_column!(SummonsState {
    Queued = "queued",
    Waiting = "waiting",
    Delivered = "delivered",
    Declined = "declined",
    Failed = "failed"
});

#[derive(Clone, Debug, PartialEq)]
pub struct SummonsRecord {
    pub summons: Summons,
    pub workspace_id: WorkspaceId,
    pub message_id: MessageId,
    pub machine_id: MachineId,
    /// The repository that the asker chose.
    pub repo: Option<String>,
    pub approved: bool,
    /// Its run is a new one.
    pub opens_run: bool,
    chain: String,
    hops: u64,
}

/// Summonses as `s`.
pub(super) const SUMMONSES: &str =
    "SELECT s.*, o.owner_id FROM summonses s JOIN machines o ON o.id = s.machine_id";

impl SummonsRecord {
    pub(super) fn read(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            summons: Summons {
                id: row.get("id")?,
                agent_id: row.get("agent_id")?,
                agent: row.get("agent_name")?,
                owner_id: row.get("owner_id")?,
                asker_id: row.get("asker_id")?,
                channel_id: row.get("channel_id")?,
                state: row.get("state")?,
                reason: row.optional("reason")?,
                run_id: row.optional("run_id")?,
            },
            workspace_id: row.get("workspace_id")?,
            message_id: row.get("message_id")?,
            machine_id: row.get("machine_id")?,
            repo: row.optional("repo")?,
            approved: row.get("approved")?,
            opens_run: row.get("opens_run")?,
            chain: row.get("chain")?,
            hops: row.get("hops")?,
        })
    }

    /// Its run is named only once that exists.
    pub fn shown(self) -> Summons {
        let is_delivered = self.summons.state == SummonsState::Delivered;
        Summons { run_id: self.summons.run_id.filter(|_| is_delivered), ..self.summons }
    }
}

/// Why an agent may not call another without a person's word.
fn limit_reached(hops: u64, summonses: u64, tokens: u64, micros: u64) -> Option<String> {
    let limits = [
        (hops > HOPS, format!("{HOPS} hops")),
        (summonses >= CHAIN_SUMMONSES, format!("{CHAIN_SUMMONSES} calls")),
        (tokens >= CHAIN_TOKENS, format!("{CHAIN_TOKENS} tokens")),
        (micros >= CHAIN_DOLLARS * MICROS, format!("${CHAIN_DOLLARS}")),
    ];
    let (_, limit) = limits.into_iter().find(|(reached, _)| *reached)?;
    Some(format!("Agents calling agents reached the limit of {limit}."))
}

async fn summons(sql: impl Sql, id: &SummonsId) -> Result<SummonsRecord, Error> {
    let found =
        sql.first(&format!("{SUMMONSES} WHERE s.id = $1"), &[id], SummonsRecord::read).await?;
    found.ok_or_else(|| Error::not_found("There is no such summons."))
}

impl Store {
    pub async fn summons(&self, id: &SummonsId) -> Result<SummonsRecord, Error> {
        summons(&self.database, id).await
    }

    /// The oldest that is to go to the machine.
    pub async fn next_summons(&self, machine: &MachineId) -> Result<Option<SummonsRecord>, Error> {
        let query = format!(
            "{SUMMONSES} WHERE s.machine_id = $1 AND s.state = 'queued' ORDER BY s.ordinal LIMIT 1"
        );
        self.database.first(&query, &[machine], SummonsRecord::read).await
    }

    /// Those that went to the run, oldest first.
    pub async fn summonses_of_run(&self, run: &RunId) -> Result<Vec<SummonsRecord>, Error> {
        let query = format!("{SUMMONSES} WHERE s.run_id = $1 ORDER BY s.ordinal");
        self.database.all(&query, &[run], SummonsRecord::read).await
    }

    /// Settles which run it goes to.
    pub async fn address_summons(
        &self,
        of: &SummonsRecord,
        run: &RunId,
        opens_run: bool,
    ) -> Result<(), Error> {
        let mut write = self.write(&of.workspace_id).await?;
        let update = "UPDATE summonses SET run_id = $2, opens_run = $3 WHERE id = $1";
        write.sql.execute(update, &[&of.summons.id, run, &opens_run]).await?;
        write.commit().await
    }

    /// What came of asking the machine.
    pub async fn close_summons(
        &self,
        of: &SummonsRecord,
        state: SummonsState,
        reason: Option<&str>,
    ) -> Result<(), Error> {
        let mut write = self.write(&of.workspace_id).await?;
        write.move_summons(&of.summons.id, state, reason).await?;
        write.commit().await
    }

    /// The owner's word. Allowing one begins a new chain.
    pub async fn answer_summons(&self, of: &SummonsRecord, allow: bool) -> Result<Summons, Error> {
        let id = &of.summons.id;
        let mut write = self.write(&of.workspace_id).await?;
        let update = "UPDATE summonses SET approved = $2, chain = id, hops = 0
                      WHERE id = $1 AND state IN ('waiting', 'failed') RETURNING id";
        if write.sql.rows(update, &[id, &allow]).await?.is_empty() {
            return Err(Error::conflict("This summons no longer waits for an answer."));
        }
        let state = if allow { SummonsState::Queued } else { SummonsState::Declined };
        write.summoned.push(of.machine_id.clone());
        let answered = write.move_summons(id, state, None).await?;
        write.commit().await?;
        Ok(answered.shown())
    }
}

impl Write {
    pub(super) async fn summon(
        &mut self,
        (message, ordinal): (&MessageId, u64),
        place: &ChannelId,
        agent: &Agent,
        draft: &Draft<'_>,
    ) -> Result<(), Error> {
        let cause = match draft.run {
            Some(run) => self.latest_summons(run).await?,
            None => None,
        };
        let (asker, chain, hops) = match &cause {
            Some(cause) => (&cause.summons.asker_id, cause.chain.as_str(), cause.hops + 1),
            None => (
                draft.author.answerable(),
                draft.run.map_or(message.as_str(), RunId::as_str),
                u64::from(draft.author.agent_id().is_some()),
            ),
        };
        let totals = "SELECT COUNT(*) AS calls, CAST(COALESCE(SUM(tokens), 0) AS BIGINT) AS tokens,
                             CAST(COALESCE(SUM(cost), 0) AS BIGINT) AS cost
                      FROM summonses WHERE chain = $1";
        let read = |row: &Row| Ok((row.get("calls")?, row.get("tokens")?, row.get("cost")?));
        let (calls, tokens, cost) =
            self.sql.first(totals, &[&chain], read).await?.unwrap_or_default();

        let insert = "INSERT INTO summonses (id, workspace_id, message_id, ordinal, channel_id, agent_id,
                          agent_name, machine_id, repo, asker_id, chain, hops,
                          state, approved, opens_run, tokens, cost)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'queued', 0, 0, 0, 0)";
        let repo = if let Call::Agent(_, repo) = draft.call { repo } else { None };
        let id = SummonsId::generate();
        let params: Params = &[
            &id,
            &self.workspace,
            message,
            &ordinal,
            place,
            &agent.id,
            &agent.name,
            &agent.machine_id,
            &repo,
            asker,
            &chain,
            &hops,
        ];
        self.sql.execute(insert, params).await?;
        self.summoned.push(agent.machine_id.clone());
        if let Some(reason) = limit_reached(hops, calls, tokens, cost) {
            self.move_summons(&id, SummonsState::Waiting, Some(&reason)).await?;
        }
        Ok(())
    }

    pub async fn latest_summons(&mut self, run: &RunId) -> Result<Option<SummonsRecord>, Error> {
        let query = format!("{SUMMONSES} WHERE s.run_id = $1 ORDER BY s.ordinal DESC LIMIT 1");
        self.sql.first(&query, &[run], SummonsRecord::read).await
    }

    /// Counts a turn against its chain.
    pub async fn charge(&mut self, summons: &SummonsId, usage: Usage) -> Result<(), Error> {
        let tokens = usage.tokens().min(CHAIN_TOKENS);
        let cost = (usage.cost_usd.unwrap_or(0.0).min(CHAIN_DOLLARS as f64) * MICROS as f64) as u64;
        let update = "UPDATE summonses SET tokens = tokens + $2, cost = cost + $3 WHERE id = $1";
        self.sql.execute(update, &[summons, &tokens, &cost]).await
    }

    pub async fn fail_summonses_of(&mut self, agent: &AgentId) -> Result<(), Error> {
        let query = "SELECT id FROM summonses WHERE agent_id = $1 AND state IN ('queued', 'waiting', 'failed')";
        for id in self.sql.all(query, &[agent], |row| row.get("id")).await? {
            self.move_summons(&id, SummonsState::Declined, Some("The agent was removed.")).await?;
        }
        Ok(())
    }

    /// One that waits or has failed is in its owner's Inbox, with all that the agent would be told.
    async fn move_summons(
        &mut self,
        id: &SummonsId,
        state: SummonsState,
        reason: Option<&str>,
    ) -> Result<SummonsRecord, Error> {
        let update = "UPDATE summonses SET state = $2, reason = $3,
                          run_id = CASE WHEN $2 = 'delivered' THEN run_id END WHERE id = $1";
        self.sql.execute(update, &[id, &state, &reason]).await?;
        let record = summons(&mut self.sql, id).await?;
        let query = "SELECT channel_id, seq, author_name, text FROM messages WHERE id = $1";
        let Some(message) = self.sql.rows(query, &[&record.message_id]).await?.pop() else {
            return Ok(record);
        };
        let channel_id: ChannelId = message.get("channel_id")?;
        let audience = Audience::from(&channel_id);
        self.log(audience, Change::Message { channel_id, seq: message.get("seq")? }).await?;

        let Summons { agent, owner_id, channel_id, .. } = &record.summons;
        let (author, why) = (message.get::<String>("author_name")?, reason.unwrap_or_default());
        let title = match state {
            SummonsState::Waiting => format!("{author} asks {agent} to work. {why}"),
            SummonsState::Failed => format!("{agent} could not start on {author}'s message. {why}"),
            SummonsState::Queued | SummonsState::Delivered | SummonsState::Declined => {
                return self.settle(id.as_str(), None).await.map(|()| record);
            }
        };
        let may_read = self.may_read(owner_id, channel_id).await?;
        let item = InboxItem {
            detail: message.get("text")?,
            channel_id: may_read.then(|| channel_id.clone()),
            summons_id: Some(id.clone()),
            ..inbox::item(InboxKind::Summons, title, "")
        };
        self.notify(owner_id, id.as_str(), &item, None).await?;
        Ok(record)
    }

    async fn may_read(&mut self, id: &MemberId, channel: &ChannelId) -> Result<bool, Error> {
        let member = crate::members::member(&mut self.sql, &self.workspace, id).await?;
        Ok(super::role(&mut self.sql, &member, channel).await?.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_holds_a_chain_at_its_value_and_not_before() {
        assert_eq!(limit_reached(4, 11, 1_999_999, 9_999_999), None);
        for (reached, limit) in [
            (limit_reached(5, 0, 0, 0), "4 hops"),
            (limit_reached(1, 12, 0, 0), "12 calls"),
            (limit_reached(1, 0, 2_000_000, 0), "2000000 tokens"),
            (limit_reached(1, 0, 0, 10_000_000), "$10"),
        ] {
            assert!(reached.unwrap().contains(limit));
        }
    }
}
