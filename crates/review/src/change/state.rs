//! One state of a change. It names every version by content, so its list and its diffs agree
//! however the files move on. Its fingerprint costs no reading; the rest is made when first asked.

use std::sync::Arc;

use muster_protocol::Error;
use tokio::sync::OnceCell;

use super::{
    listing::Listing,
    rows::{ROW_BYTES, Row},
    store::Store,
};
use crate::{digest::digest, tasks::to_the_end};

pub(crate) struct State {
    pub fingerprint: String,
    pub store: Arc<Store>,
    pub ignore_whitespace: bool,
    pub(super) rows: Vec<Row>,
    /// The rows come from a listing, which has found the renames.
    pub(super) has_renames: bool,
    listing: OnceCell<Arc<Listing>>,
}

impl State {
    pub fn new(store: Arc<Store>, rows: Vec<Row>, ignore_whitespace: bool) -> Self {
        let fingerprint = digest(&(&rows, ignore_whitespace));
        let listing = OnceCell::new();
        Self { fingerprint, store, ignore_whitespace, rows, has_renames: false, listing }
    }

    /// Some of the files of this state, perhaps with other old sides.
    pub fn part(&self, rows: Vec<Row>) -> Self {
        let part = Self::new(self.store.clone(), rows, self.ignore_whitespace);
        let fingerprint = digest(&(&self.fingerprint, &part.fingerprint));
        Self { fingerprint, has_renames: true, ..part }
    }

    pub async fn listing(self: &Arc<Self>) -> Result<Arc<Listing>, Error> {
        if let Some(listing) = self.listing.get() {
            return Ok(listing.clone());
        }
        let state = self.clone();
        to_the_end(async move {
            let read = || async { Listing::read(&state).await.map(Arc::new) };
            state.listing.get_or_try_init(read).await.cloned()
        })
        .await
    }

    /// Not while it lacks an object, which a fetch may bring without any ref moving.
    pub fn is_final(&self) -> bool {
        self.listing.get().is_none_or(|listing| !listing.lacks_objects())
    }

    /// With its listing.
    pub fn weight(&self) -> usize {
        (self.rows.len() + 20) * ROW_BYTES * 3
    }
}
