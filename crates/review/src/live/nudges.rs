//! Tells the readers of a review that it may have changed. A review is nudged once for each read,
//! so nothing is worked out for a page that nobody has open.

use std::{
    collections::HashMap,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use hashlink::LinkedHashSet;
use muster_protocol::ReviewId;
use parking_lot::Mutex;
use tokio::sync::Notify;

/// Lets an editor finish saving, so that a file is not shown empty in between.
const SETTLE: Duration = Duration::from_millis(40);
const POLL_PAUSE: Duration = Duration::from_secs(2);
const RECENT_REVIEWS: usize = 256;

#[derive(Default)]
pub(crate) struct Nudges {
    /// Reviews that have been read since their last nudge, and the folder that each shows.
    waiting: Mutex<HashMap<ReviewId, PathBuf>>,
    due: Mutex<Vec<ReviewId>>,
    /// Those that were read last, oldest first.
    recent: Mutex<LinkedHashSet<ReviewId>>,
    wake: Notify,
}

impl Nudges {
    pub fn expect(&self, review: &ReviewId, root: &Path) {
        self.waiting.lock().insert(review.clone(), root.to_owned());
        let mut recent = self.recent.lock();
        recent.insert(review.clone());
        if recent.len() > RECENT_REVIEWS {
            recent.pop_front();
        }
    }

    pub fn expect_anywhere(&self, review: &ReviewId) {
        self.waiting.lock().entry(review.clone()).or_default();
    }

    pub fn repeat(&self) {
        *self.due.lock() = self.recent.lock().iter().cloned().collect();
        self.wake.notify_one();
    }

    pub fn touch(&self, is_touched: impl Fn(&ReviewId, &Path) -> bool) {
        let mut waiting = self.waiting.lock();
        for (review, _) in waiting.extract_if(|review, root| is_touched(review, root)) {
            self.due.lock().push(review);
            self.wake.notify_one();
        }
    }

    pub fn touch_folder(&self, folder: &Path) {
        self.touch(|_, root| root == folder);
    }

    /// For a folder that cannot be watched. Polling may take a tenth of the time at most.
    pub fn poll(self: &Arc<Self>, folder: &Path, last_read_took: Duration) {
        let (nudges, folder) = (self.clone(), folder.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(POLL_PAUSE.max(last_read_took * 10)).await;
            nudges.touch_folder(&folder);
        });
    }

    pub async fn next(&self) -> Vec<ReviewId> {
        self.wake.notified().await;
        tokio::time::sleep(SETTLE).await;
        mem::take(&mut self.due.lock())
    }
}
