//! One state of a change. It names every version by content, so its list and its diffs agree
//! however the files move on. Its fingerprint costs no reading; the rest is made when first asked.

use std::sync::Arc;

use muster_git::is_secret_name;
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
    /// How many files a guest is not shown.
    pub omitted: u64,
    pub(super) rows: Vec<Row>,
    /// The rows come from a listing, which has found the renames.
    pub(super) has_renames: bool,
    listing: OnceCell<Arc<Listing>>,
    /// Absent inside when this state has nothing to keep from a guest.
    for_guests: OnceCell<Option<Arc<State>>>,
}

impl State {
    pub fn new(store: Arc<Store>, rows: Vec<Row>, ignore_whitespace: bool) -> Self {
        let fingerprint = digest(&(&rows, ignore_whitespace));
        let (listing, for_guests) = Default::default();
        Self {
            fingerprint,
            store,
            ignore_whitespace,
            omitted: 0,
            rows,
            has_renames: false,
            listing,
            for_guests,
        }
    }

    /// Some of the files of this state, perhaps with other old sides.
    pub fn part(&self, rows: Vec<Row>) -> Self {
        let part = Self::new(self.store.clone(), rows, self.ignore_whitespace);
        let fingerprint = digest(&(&self.fingerprint, &part.fingerprint));
        Self { fingerprint, omitted: self.omitted, has_renames: true, ..part }
    }

    /// This state less the files that are or were named like secrets. Its fingerprint says nothing
    /// of what they hold, and its list is cut from this one's.
    pub async fn without_secrets(self: Arc<Self>) -> Result<Arc<Self>, Error> {
        let root = self.store.reader.repository().root();
        let is_secret = |row: &Row| {
            [&row.pair.path, row.pair.old_path()]
                .iter()
                .any(|path| is_secret_name(&root.join(path)))
        };
        let cut = async || {
            if !self.rows.iter().any(is_secret) {
                return Ok::<_, Error>(None);
            }
            let all = self.listing().await?;
            let listing = all.without(is_secret);
            let omitted = all.totals.files - listing.totals.files;
            let rows = listing.files.iter().map(|file| file.row.clone()).collect();
            let part = Self::new(self.store.clone(), rows, self.ignore_whitespace);
            let (fingerprint, listing) =
                (digest(&(&part.fingerprint, omitted)), Arc::new(listing).into());
            Ok(Some(Arc::new(Self { fingerprint, omitted, has_renames: true, listing, ..part })))
        };
        let part = self.for_guests.get_or_try_init(cut).await?.clone();
        Ok(part.unwrap_or(self))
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
