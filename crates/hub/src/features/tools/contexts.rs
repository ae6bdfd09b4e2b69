//! The tools for review contexts. The conversation is settled before the folder is looked at, so a
//! refused target is never blamed on a path.

use muster_protocol::{
    ClearThreadContext, Error, NewReviewContext, PageQuery, Purpose, ReviewAdd, ReviewKind,
    ReviewListing, SetDirectory, SetGitContext, SetThreadContext, TaskScope,
};
use muster_store::{ChannelRecord, Target};
use serde_json::{Value, json};

use super::Session;
use crate::features::contexts::{page_for_agent, set};

/// The fields that three tools have under the same names.
macro_rules! new_context {
    ($from:ident, $kind:expr, $root:expr) => {
        NewReviewContext {
            kind: $kind,
            root_path: $root,
            display_name: $from.display_name,
            base_ref: $from.base_ref,
            head_ref: $from.head_ref,
            comparison_mode: $from.comparison_mode,
            pr_url: $from.pr_url,
        }
    };
}

impl Session<'_> {
    async fn set(&self, subject: &ChannelRecord, new: NewReviewContext) -> Result<Value, Error> {
        Ok(json!(set(self.hub, self.acting.slot(Some(subject)), &self.acting.actor(), new).await?))
    }

    async fn subject(
        &self,
        thread: Option<&str>,
        scope: Option<&TaskScope>,
        purpose: Purpose,
    ) -> Result<ChannelRecord, Error> {
        let target = match (thread.map(str::parse).transpose()?, scope) {
            (
                Some(target @ (Target::Dm { .. } | Target::Channel { thread: Some(_), .. })),
                None,
            ) => target,
            (None, Some(scope)) => Target::Task(scope.scope_id.parse()?),
            _ => {
                return Err(Error::invalid("Give exactly one reply thread, DM or task.")
                    .with_hint(
                        "Either `thread` in full, such as `#all:0000012e`, or \
                     `taskScope: {kind: \"task\", scopeId: \"tsk_…\"}`.",
                    ));
            }
        };
        self.acting.resolve(self.hub, &target, purpose).await
    }

    pub(super) async fn get_context(&self) -> Result<Value, Error> {
        let (store, current) = (&self.hub.store, self.current(Purpose::Message).await?);
        let context = match &current {
            Some(channel) => store.context(self.acting.slot(Some(channel))).await?,
            None => None,
        };
        let (subject_type, subject_id) = current.map(|channel| channel.subject()).unzip();
        Ok(json!({
            "outputTarget": store.context(self.acting.slot(None)).await?,
            "subjectType": subject_type,
            "subjectId": subject_id,
            "context": context,
        }))
    }

    pub(super) async fn clear_context(&self) -> Result<Value, Error> {
        let (store, current) = (&self.hub.store, self.current(Purpose::Message).await?);
        let mut cleared = Vec::from_iter(store.clear_context(self.acting.slot(None)).await?);
        if let Some(channel) = &current {
            cleared.extend(store.clear_context(self.acting.slot(Some(channel))).await?);
        }
        Ok(json!({ "cleared": cleared }))
    }

    pub(super) async fn set_git_context(&self, given: SetGitContext) -> Result<Value, Error> {
        let subject = self.place(given.target.as_deref(), Purpose::ReviewContext).await?;
        self.set(&subject, new_context!(given, ReviewKind::GitRepo, given.worktree_root)).await
    }

    pub(super) async fn set_directory(&self, given: SetDirectory) -> Result<Value, Error> {
        let subject = self.place(given.target.as_deref(), Purpose::ReviewContext).await?;
        let plain = SetGitContext { display_name: given.display_name, ..SetGitContext::default() };
        self.set(&subject, new_context!(plain, ReviewKind::Directory, given.path)).await
    }

    pub(super) async fn set_thread_context(&self, given: SetThreadContext) -> Result<Value, Error> {
        let thread =
            self.acting.enter_thread(self.hub, &given.thread_id, Purpose::ReviewContext).await?;
        self.set(&thread, new_context!(given, given.target_kind, given.root_path)).await
    }

    pub(super) async fn clear_thread_context(
        &self,
        given: ClearThreadContext,
    ) -> Result<Value, Error> {
        let thread =
            self.acting.enter_thread(self.hub, &given.thread_id, Purpose::ReviewContext).await?;
        let cleared = self.hub.store.clear_context(self.acting.slot(Some(&thread))).await?;
        Ok(json!({ "cleared": Vec::from_iter(cleared) }))
    }

    pub(super) async fn add_review(&self, given: ReviewAdd) -> Result<Value, Error> {
        let (thread, scope) = (given.thread.as_deref(), given.task_scope.as_ref());
        let subject = self.subject(thread, scope, Purpose::ReviewContext).await?;
        let kind = given.kind.unwrap_or(ReviewKind::GitRepo);
        self.set(&subject, new_context!(given, kind, given.root_path)).await
    }

    pub(super) async fn list_reviews(&self, given: ReviewListing) -> Result<Value, Error> {
        let (thread, scope) = (given.thread.as_deref(), given.task_scope.as_ref());
        let subject = self.subject(thread, scope, Purpose::Message).await?;
        let query = PageQuery { cursor: given.cursor, limit: given.limit };
        Ok(json!(page_for_agent(self.hub, self.acting, &subject, &query).await?))
    }
}
