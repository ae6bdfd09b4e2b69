use muster_protocol::{
    Anchor, Change, Comment, CommentChange, ErrorCode, ReviewKind, Side, Spot, WorkspaceRole,
    limit::REVIEW_REMARKS, link::ReviewedFolder,
};
use muster_store::{Actor, Audience, Backlog, ReviewRecord};
use muster_testkit::{TestDatabase, on_both_databases};
use tokio::task::JoinSet;

use crate::{Fixture, open};

on_both_databases!(
    a_folder_that_is_opened_by_many_at_once_has_one_id,
    a_folders_events_are_replayed_for_its_owner_alone,
    comments_come_back_whole_and_in_order,
    a_remark_edited_on_its_way_to_the_agent_stays_unsent,
    a_review_holds_a_bounded_number_of_remarks,
);

fn folder() -> ReviewedFolder {
    let (path, name) = ("/code/notes".to_owned(), "notes".to_owned());
    ReviewedFolder { path, name, kind: ReviewKind::GitRepo, defaults: Default::default() }
}

impl Fixture {
    async fn review(&self) -> ReviewRecord {
        self.store.open_folder(&self.machine, folder()).await.unwrap()
    }

    async fn comment(&self, review: &ReviewRecord, text: &str) -> Comment {
        let spot = Spot { path: "a".to_owned(), side: Side::New, line: None, end_line: None };
        let [version, excerpt, head_ref] = ["v", "nul \0 here", "work"].map(str::to_owned);
        let anchor = Anchor { spot, version, excerpt, head_ref };
        self.store.add_comment(review, &self.owner, anchor, text.to_owned()).await.unwrap()
    }
}

async fn a_folder_that_is_opened_by_many_at_once_has_one_id(database: &TestDatabase) {
    let Fixture { store, owner, machine } = Fixture::new(database).await;
    let stores = [store.clone(), open(&database.url()).await.unwrap()];
    let mut openers = JoinSet::new();
    for store in stores.iter().cycle().take(10) {
        let (store, machine) = (store.clone(), machine.clone());
        openers.spawn(async move { store.open_folder(&machine, folder()).await.unwrap() });
    }
    let mut opened = openers.join_all().await;
    opened.dedup();
    assert_eq!(opened.len(), 1);
    assert_eq!(store.listed_folders(&owner.id).await.unwrap(), opened);
}

async fn a_folders_events_are_replayed_for_its_owner_alone(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let review = fixture.review().await;
    fixture.comment(&review, "Why?").await;
    let Ok(Backlog::Events(events)) = fixture.store.events_after(&review.workspace_id, 0).await
    else {
        panic!("the log is lost");
    };
    let owner = Audience::Member(fixture.owner.id);
    assert_eq!(
        Vec::from_iter(events.into_iter().map(|event| (event.audience, event.change))),
        [(owner.clone(), Change::Reviews), (owner, Change::Comments { review_id: review.id })]
    );
}

async fn comments_come_back_whole_and_in_order(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let (review, Fixture { store, owner, .. }) = (fixture.review().await, &fixture);
    let other =
        store.add_member(&owner.workspace_id, "other", WorkspaceRole::Member).await.unwrap();
    let mut first = fixture.comment(&review, "'; DROP TABLE remarks; \0 é").await;
    let second = fixture.comment(&review, "Second").await;
    first.remarks.push(
        store
            .add_reply(&review, &Actor::Member(other), &first.id, "No".to_owned(), None)
            .await
            .unwrap(),
    );

    let refusal = store.delete_remark(&review, &first.id, Some(&owner.id)).await.unwrap_err();
    assert_eq!(refusal.code, ErrorCode::Conflict);
    store.unlist_folder(&review).await.unwrap();
    assert_eq!(
        store.comments(&fixture.review().await).await.unwrap(),
        [first.clone(), second.clone()]
    );

    store.delete_remark(&review, &first.id, None).await.unwrap();
    assert_eq!(store.comments(&review).await.unwrap(), [second]);
    assert!(store.remark(&review, &first.remarks[1].id).await.is_err());
}

async fn a_remark_edited_on_its_way_to_the_agent_stays_unsent(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let (review, store) = (fixture.review().await, &fixture.store);
    let read = [fixture.comment(&review, "Kept").await, fixture.comment(&review, "Old").await];
    let edit = CommentChange { text: Some("New".to_owned()), resolved: None };
    store.change_remark(&review, &read[1].id, &edit).await.unwrap();
    store.mark_sent(&review, &read).await.unwrap();
    let comments = store.comments(&review).await.unwrap();
    let sent = comments.iter().map(|comment| comment.remarks[0].sent_at.is_some());
    assert_eq!(Vec::from_iter(sent), [true, false]);
}

async fn a_review_holds_a_bounded_number_of_remarks(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let review = fixture.review().await;
    let comment = fixture.comment(&review, "First").await;
    let author = Actor::Member(fixture.owner.clone());
    let reply = || fixture.store.add_reply(&review, &author, &comment.id, "More".to_owned(), None);
    let last = reply().await.unwrap();
    for _ in 2..REVIEW_REMARKS {
        reply().await.unwrap();
    }
    assert_eq!(reply().await.unwrap_err().code, ErrorCode::TooLarge);
    fixture.store.delete_remark(&review, &last.id, None).await.unwrap();
    reply().await.unwrap();
}
