//! Comments on reviews. The store keeps where each was written; only the machine can say where
//! that is now.

use std::collections::HashMap;

use muster_protocol::{
    Anchor, Change, Comment, CommentChange, CommentId, Error, ErrorCode, MemberId, Remark,
    Timestamp, limit::REVIEW_REMARKS,
};

use crate::{
    Member, ReviewRecord, Store,
    database::Sql,
    events::Write,
    value::{Row, json},
};

/// A comment or a reply.
#[derive(Clone, Debug, PartialEq)]
pub struct RemarkRecord {
    pub id: CommentId,
    /// Its own id, or that of the comment that it answers.
    pub comment_id: CommentId,
    pub author_id: MemberId,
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
    let query = "SELECT id, comment_id, author_id FROM remarks WHERE review_id = $1 AND id = $2";
    let found = sql
        .first(query, &[&review.id, id], |row| {
            Ok(RemarkRecord {
                id: row.get("id")?,
                comment_id: row.get("comment_id")?,
                author_id: row.get("author_id")?,
            })
        })
        .await?;
    found.ok_or_else(|| Error::not_found("There is no such comment. It may have been deleted."))
}

impl Store {
    /// Oldest first, and not yet placed.
    pub async fn comments(&self, review: &ReviewRecord) -> Result<Vec<Comment>, Error> {
        let query =
            "SELECT r.*, m.name AS author FROM remarks r JOIN members m ON m.id = r.author_id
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
        let first = write.insert_remark(review, author, Under::Anchor(&anchor), text).await?;
        write.commit_comments(review).await?;
        Ok(Comment {
            id: first.id.clone(),
            anchor,
            place: None,
            resolved: false,
            remarks: vec![first],
        })
    }

    /// `to` is the comment or any of its replies.
    pub async fn add_reply(
        &self,
        review: &ReviewRecord,
        author: &Member,
        to: &CommentId,
        text: String,
    ) -> Result<Remark, Error> {
        let mut write = self.write(&review.workspace_id).await?;
        let comment = remark(&mut write.sql, review, to).await?.comment_id;
        let reply = write.insert_remark(review, author, Under::Comment(&comment), text).await?;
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
        author: &Member,
        under: Under<'_>,
        text: String,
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
        let insert = "INSERT INTO remarks (id, review_id, comment_id, author_id, text, anchor, created_at, resolved, seq)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, 0,
                              (SELECT COALESCE(MAX(seq), 0) + 1 FROM remarks WHERE review_id = $2))";
        self.sql
            .execute(
                insert,
                &[&id, &review.id, comment, &author.id, &text, &anchor.as_deref(), &created_at],
            )
            .await?;
        let (author_id, author) = (author.id.clone(), author.name.clone());
        Ok(Remark { id, author_id, author, text, created_at, edited_at: None, sent_at: None })
    }

    async fn commit_comments(mut self, review: &ReviewRecord) -> Result<(), Error> {
        let change = Change::Comments { review_id: review.id.clone() };
        self.log(review.audience.clone(), change).await?;
        self.commit().await
    }
}
