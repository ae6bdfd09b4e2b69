//! Comments on reviews. The store keeps where each was written; only the machine can say where
//! that is now.

use std::collections::HashMap;

use muster_protocol::{
    Anchor, Change, Comment, CommentChange, CommentId, Error, ErrorCode, MemberId, Remark,
    Timestamp, limit::REVIEW_REMARKS,
};

use crate::{
    Actor, Member, ReviewRecord, Store,
    database::{Params, Sql},
    events::Write,
    value::{Row, json},
};

/// A comment or a reply.
#[derive(Clone, Debug, PartialEq)]
pub struct RemarkRecord {
    pub id: CommentId,
    /// Its own id, or that of the comment that it answers.
    pub comment_id: CommentId,
    /// For an agent's reply, its owner.
    pub author_id: MemberId,
    pub is_by_agent: bool,
}

impl RemarkRecord {
    pub fn is_reply(&self) -> bool {
        self.id != self.comment_id
    }
}

/// A remark, the comment that it belongs to, and that comment if the remark is its first.
fn read_listed(row: &Row) -> Result<(Remark, CommentId, Option<Comment>), Error> {
    let remark = Remark {
        id: row.get("id")?,
        author_id: row.get("author_id")?,
        agent_id: row.optional("agent_id")?,
        author: row.get("author")?,
        text: row.get("text")?,
        created_at: row.get("created_at")?,
        edited_at: row.optional("edited_at")?,
        sent_at: row.optional("sent_at")?,
    };
    let id: CommentId = row.get("comment_id")?;
    if id != remark.id {
        return Ok((remark, id, None));
    }
    let (anchor, resolved) = (row.json("anchor")?, row.get::<i64>("resolved")? == 1);
    let comment = Comment { id: id.clone(), anchor, place: None, resolved, remarks: Vec::new() };
    Ok((remark, id, Some(comment)))
}

async fn remark(
    sql: impl Sql,
    review: &ReviewRecord,
    id: &CommentId,
) -> Result<RemarkRecord, Error> {
    let query = "SELECT * FROM remarks WHERE review_id = $1 AND id = $2";
    let found = sql
        .first(query, &[&review.id, id], |row| {
            Ok(RemarkRecord {
                id: row.get("id")?,
                comment_id: row.get("comment_id")?,
                author_id: row.get("author_id")?,
                is_by_agent: row.optional::<String>("agent_id")?.is_some(),
            })
        })
        .await?;
    found.ok_or_else(|| Error::not_found("There is no such comment. It may have been deleted."))
}

impl Store {
    /// Oldest first, and not yet placed.
    pub async fn comments(&self, review: &ReviewRecord) -> Result<Vec<Comment>, Error> {
        let query = "SELECT r.*, COALESCE(r.agent_name, m.name) AS author FROM remarks r
                     JOIN members m ON m.id = r.author_id
                     WHERE r.review_id = $1 ORDER BY r.seq";
        let (mut comments, mut positions) = (Vec::new(), HashMap::new());
        for (remark, id, opened) in self.database.all(query, &[&review.id], read_listed).await? {
            let position = *positions.entry(id).or_insert(comments.len());
            comments.extend(opened);
            if let Some(comment) = comments.get_mut(position) {
                comment.remarks.push(remark);
            }
        }
        Ok(comments)
    }

    pub async fn remark(
        &self,
        review: &ReviewRecord,
        id: &CommentId,
    ) -> Result<RemarkRecord, Error> {
        remark(&self.database, review, id).await
    }

    pub async fn add_comment(
        &self,
        review: &ReviewRecord,
        author: &Member,
        anchor: Anchor,
        text: String,
    ) -> Result<Comment, Error> {
        let mut write = self.write(&review.workspace_id).await?;
        let author = Actor::Member(author.clone());
        let first =
            write.insert_remark(review, &author, Under::Anchor(&anchor), text, None).await?;
        write.commit_comments(review).await?;
        Ok(Comment {
            id: first.id.clone(),
            anchor,
            place: None,
            resolved: false,
            remarks: vec![first],
        })
    }

    /// `to` is the comment or any of its replies. A reply whose `key` is known is not added again.
    pub async fn add_reply(
        &self,
        review: &ReviewRecord,
        author: &Actor,
        to: &CommentId,
        text: String,
        key: Option<&str>,
    ) -> Result<Remark, Error> {
        let mut write = self.write(&review.workspace_id).await?;
        let comment = remark(&mut write.sql, review, to).await?.comment_id;
        let known = "SELECT *, agent_name AS author FROM remarks
                     WHERE review_id = $1 AND agent_id = $2 AND retry_key = $3";
        if let Some((reply, ..)) =
            write.sql.first(known, &[&review.id, &author.id(), &key], read_listed).await?
        {
            return Ok(reply);
        }
        let reply =
            write.insert_remark(review, author, Under::Comment(&comment), text, key).await?;
        write.commit_comments(review).await?;
        Ok(reply)
    }

    pub async fn change_remark(
        &self,
        review: &ReviewRecord,
        id: &CommentId,
        change: &CommentChange,
    ) -> Result<(), Error> {
        let mut write = self.write(&review.workspace_id).await?;
        remark(&mut write.sql, review, id).await?;
        if let Some(text) = &change.text {
            let edit = "UPDATE remarks SET text = $2, edited_at = $3, sent_at = NULL
                        WHERE id = $1 AND text <> $2";
            write.sql.execute(edit, &[id, text, &Timestamp::now()]).await?;
        }
        if let Some(resolved) = change.resolved {
            let resolve = "UPDATE remarks SET resolved = $2 WHERE id = $1";
            write.sql.execute(resolve, &[id, &i64::from(resolved)]).await?;
        }
        write.commit_comments(review).await
    }

    /// A comment takes its replies along. With `only_by`, it stays if anybody else wrote one.
    pub async fn delete_remark(
        &self,
        review: &ReviewRecord,
        id: &CommentId,
        only_by: Option<&MemberId>,
    ) -> Result<(), Error> {
        let mut write = self.write(&review.workspace_id).await?;
        let delete = "DELETE FROM remarks WHERE review_id = $1 AND (id = $2 OR comment_id = $2)
                      RETURNING author_id";
        let authors: Vec<MemberId> =
            write.sql.all(delete, &[&review.id, id], |row| row.get("author_id")).await?;
        if only_by.is_some_and(|member| authors.iter().any(|author| author != member)) {
            return Err(Error::conflict(
                "Deleting this comment would delete other people's replies.",
            )
            .with_hint("Edit or resolve it instead, or ask a maintainer to delete it."));
        }
        write.commit_comments(review).await
    }

    /// A remark that was edited after it was read stays unsent: the agent has its old text.
    pub async fn mark_sent(&self, review: &ReviewRecord, sent: &[Comment]) -> Result<(), Error> {
        let mut write = self.write(&review.workspace_id).await?;
        let now = Timestamp::now();
        for Remark { id, text, .. } in sent.iter().flat_map(|comment| &comment.remarks) {
            let mark = "UPDATE remarks SET sent_at = $3 WHERE id = $1 AND text = $2";
            write.sql.execute(mark, &[id, text, &now]).await?;
        }
        write.commit_comments(review).await
    }
}

enum Under<'a> {
    Anchor(&'a Anchor),
    Comment(&'a CommentId),
}

impl Write {
    async fn insert_remark(
        &mut self,
        review: &ReviewRecord,
        author: &Actor,
        under: Under<'_>,
        text: String,
        key: Option<&str>,
    ) -> Result<Remark, Error> {
        let count = "SELECT COUNT(*) AS remarks FROM remarks WHERE review_id = $1";
        if self.sql.first(count, &[&review.id], |row| row.get("remarks")).await?
            >= Some(REVIEW_REMARKS)
        {
            let message = format!("A review holds at most {REVIEW_REMARKS} comments and replies.");
            return Err(Error::new(ErrorCode::TooLarge, message)
                .with_hint("Delete some that are resolved."));
        }
        let (id, created_at) = (CommentId::generate(), Timestamp::now());
        let (comment, anchor) = match under {
            Under::Anchor(anchor) => (&id, Some(json(anchor)?)),
            Under::Comment(comment) => (comment, None),
        };
        let insert = "INSERT INTO remarks (id, review_id, comment_id, author_id, agent_id, agent_name,
                                           retry_key, text, anchor, created_at, resolved, sent_at, seq)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 0, $11,
                              (SELECT COALESCE(MAX(seq), 0) + 1 FROM remarks WHERE review_id = $2))";
        let (author_id, agent_id) = (author.answerable().clone(), author.agent_id().cloned());
        // An agent has its own words already.
        let sent_at = agent_id.as_ref().map(|_| created_at);
        let params: Params = &[
            &id,
            &review.id,
            comment,
            &author_id,
            &agent_id.as_ref(),
            &agent_id.as_ref().map(|_| author.name()),
            &key,
            &text,
            &anchor.as_deref(),
            &created_at,
            &sent_at,
        ];
        self.sql.execute(insert, params).await?;
        let author = author.name().to_owned();
        Ok(Remark { id, author_id, agent_id, author, text, created_at, edited_at: None, sent_at })
    }

    async fn commit_comments(mut self, review: &ReviewRecord) -> Result<(), Error> {
        let change = Change::Comments { review_id: review.id.clone() };
        self.log(review.audience.clone(), change).await?;
        self.commit().await
    }
}
