//! Listing and searching runs. A page walks the index of its rarest term from the cursor and stops
//! when it is full, so its cost does not grow with the number of runs.

mod terms;
mod words;

use std::collections::BTreeMap;

use muster_protocol::{Error, Run, RunList, RunQuery, limit::RUN_PAGE_ROWS};

use crate::{
    Member, Store,
    database::Sql,
    events::Write,
    projects::VISIBLE,
    value::{Param, Row},
};

const DEFAULT_PAGE_ROWS: u32 = 50;
const QUERY_BYTES: usize = 1024;

impl Store {
    /// A page of the runs that `reader` may see, newest first.
    pub async fn runs(&self, reader: &Member, query: &RunQuery) -> Result<RunList, Error> {
        if query.query.as_ref().is_some_and(|text| text.len() > QUERY_BYTES) {
            return Err(Error::invalid(format!("A search may have at most {QUERY_BYTES} bytes.")));
        }
        let limit = match query.limit.unwrap_or(DEFAULT_PAGE_ROWS) {
            0 => return Err(Error::invalid("The limit must be at least 1.")),
            limit => limit.min(RUN_PAGE_ROWS),
        };
        let before = query.cursor.as_deref().map_or(Ok(i64::MAX), str::parse).map_err(|_| {
            Error::invalid("The cursor is not one that this list gave out.")
                .with_hint("Pass the nextCursor of the page before, or none for the first page.")
        })?;

        let mut found = BTreeMap::new();
        for terms in terms::wanted(&reader.workspace_id, query) {
            let terms = self.rarest_first(terms, before).await?;
            for row in self.matches(reader, &terms, before, i64::from(limit) + 1).await? {
                found.insert(row.get::<i64>("ordinal")?, row);
            }
        }
        let page: Vec<_> = found.iter().rev().take(limit as usize).collect();
        let last = page.last().filter(|_| found.len() > page.len());
        Ok(RunList {
            next_cursor: last.map(|(ordinal, _)| ordinal.to_string()),
            runs: page.iter().map(|(_, row)| row.json("summary")).collect::<Result<_, _>>()?,
        })
    }

    /// The further back a term's 64th run lies, the rarer it is; without one it is rarest.
    async fn rarest_first(&self, terms: Vec<i64>, before: i64) -> Result<Vec<i64>, Error> {
        if terms.len() == 1 {
            return Ok(terms);
        }
        let query = "SELECT ordinal FROM run_terms WHERE term = $1 AND ordinal < $2
                     ORDER BY ordinal DESC LIMIT 1 OFFSET 63";
        let mut ranked = Vec::new();
        for term in terms {
            let read = |row: &Row| row.get::<i64>("ordinal");
            ranked.push((self.database.first(query, &[&term, &before], read).await?, term));
        }
        ranked.sort_unstable();
        Ok(ranked.into_iter().map(|(_, term)| term).collect())
    }

    async fn matches(
        &self,
        reader: &Member,
        terms: &[i64],
        before: i64,
        limit: i64,
    ) -> Result<Vec<Row>, Error> {
        // Subqueries that give one value stay lookups; a join would let the planner scan instead.
        let run = "FROM runs WHERE workspace_id = $1 AND ordinal = t.ordinal";
        let others = (1..terms.len()).map(|index| {
            let term = 6 + index;
            format!(
                "(SELECT 1 FROM run_terms WHERE term = ${term} AND ordinal = t.ordinal) = 1 AND "
            )
        });
        let query = format!(
            "SELECT t.ordinal, (SELECT summary {run}) AS summary FROM run_terms t
             WHERE t.term = $6 AND t.ordinal < $4 AND {}(SELECT 1 {run} AND {VISIBLE}) = 1
             ORDER BY t.ordinal DESC LIMIT $5",
            String::from_iter(others)
        );
        let sees_all = i64::from(reader.role.administers());
        let mut params: Vec<&dyn Param> =
            vec![&reader.workspace_id, &reader.id, &sees_all, &before, &limit];
        params.extend(terms.iter().map(|term| term as &dyn Param));
        self.database.rows(&query, &params).await
    }
}

impl Write {
    /// Brings the index in line with `run`, which replaces `old`.
    pub async fn index_run(
        &mut self,
        ordinal: i64,
        old: Option<&Run>,
        run: &Run,
    ) -> Result<(), Error> {
        let had = old.map(|old| terms::changing(&self.workspace, old)).unwrap_or_default();
        let has = terms::changing(&self.workspace, run);
        for term in had.difference(&has) {
            let delete = "DELETE FROM run_terms WHERE term = $1 AND ordinal = $2";
            self.sql.execute(delete, &[term, &ordinal]).await?;
        }
        let mut added = &has - &had;
        if old.is_none() {
            added.extend(terms::lasting(&self.workspace, run));
        }
        if added.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> = added.iter().map(|term| format!("({term},{ordinal})")).collect();
        let rows = rows.join(",");
        let insert = "INSERT INTO run_terms (term, ordinal) VALUES";
        self.sql.script(format!("{insert} {rows} ON CONFLICT DO NOTHING")).await
    }
}
