//! A checkout that is being reviewed. All its reviews and readers share one of these, and while
//! nothing changes a question is answered from memory.

use std::{
    fs, mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use muster_git::{Oid, Pair, Reader, RepoPath};
use muster_protocol::{Error, ReviewChoices};
use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use super::{
    known_refs::KnownRefs,
    nudges::Nudges,
    refs::Ends,
    stale::Stale,
    watch::{Touch, Watch},
    working::Working,
};
use crate::{
    Folders,
    cache::Cache,
    change::{compared::Compared, question::Question, rows, state::State, store::Store},
    digest::digest,
    tasks::blocking,
};

const CACHE_BYTES: usize = 8 << 20;
/// How often HEAD may move in the middle of one read.
const TRIES: usize = 5;

pub(crate) struct Checkout {
    pub store: Arc<Store>,
    pub(super) watch: Watch,
    pub(super) stale: Arc<Mutex<Stale>>,
    /// Absent until it is first needed, and after a failure.
    pub(super) working: AsyncMutex<Option<Arc<Working>>>,
    /// Muster's own state, should it lie in this checkout.
    pub(super) closed: Option<RepoPath>,
    /// Emptied whenever a ref moves.
    refs: AsyncMutex<KnownRefs>,
    /// Held while a state is made, so that readers who come together share it.
    composing: AsyncMutex<()>,
    committed: Cache<(Oid, Oid), Arc<Vec<Pair>>>,
    answers: Cache<Question, Answer>,
    /// By fingerprint, since two questions often have one answer.
    states: Cache<String, Arc<State>>,
    nudges: Arc<Nudges>,
}

/// The last state for a question, and what it was made from.
#[derive(Clone)]
struct Answer {
    ends: Arc<Ends>,
    working: Option<Arc<Working>>,
    state: Arc<State>,
}

impl Checkout {
    pub fn new(reader: Reader, folders: &Folders, nudges: Arc<Nudges>) -> Self {
        let root = reader.repository().root().to_owned();
        let git_folders = reader.git_folders();
        let stale = Stale { root: root.clone(), git_folders, refs: true, ..Stale::default() };
        let stale = Arc::new(Mutex::new(stale));
        let (noted, told, folder) = (stale.clone(), nudges.clone(), root.clone());
        let watch = Watch::new(&root, &folders.scratch, move |touch| {
            // The reader who is told to doubt is reading already.
            let is_news = !matches!(touch, Touch::Doubt);
            if noted.lock().note(touch) && is_news {
                told.touch_folder(&folder);
            }
        });
        Self {
            closed: RepoPath::within(&root, &folders.home),
            store: Arc::new(Store::new(reader, folders.kept.clone())),
            watch,
            stale,
            working: AsyncMutex::default(),
            refs: AsyncMutex::default(),
            composing: AsyncMutex::default(),
            committed: Cache::new(CACHE_BYTES),
            answers: Cache::new(CACHE_BYTES),
            states: Cache::new(CACHE_BYTES),
            nudges,
        }
    }

    pub fn root(&self) -> &Path {
        self.store.reader.repository().root()
    }

    /// The answer to `question` as things stand now. Not to be cancelled.
    pub async fn compare(self: &Arc<Self>, question: &Question) -> Result<Compared, Error> {
        let started = Instant::now();
        let compared = self.compare_now(question).await;
        if self.watch.is_polling() {
            self.nudges.poll(self.root(), started.elapsed());
        }
        compared
    }

    async fn compare_now(self: &Arc<Self>, question: &Question) -> Result<Compared, Error> {
        for _ in 0..TRIES {
            self.watch.catch_up().await;
            let (head, ends) = self.ends(question).await?;
            let mut working = None;
            if ends.checked_out && question.reads_working_tree() {
                let now = working.insert(self.working(head.as_ref()).await?);
                if now.head != head {
                    self.stale.lock().refs = true;
                    continue;
                }
            }
            let is_dirty = working.as_ref().map(|working| rows::is_dirty(working, question));
            let state = self.state(question, &ends, working).await?;
            return Ok(Compared {
                is_dirty,
                state: if question.bounds.is_some() {
                    state.without_secrets().await?
                } else {
                    state
                },
                is_polling: self.watch.is_polling(),
                question: question.clone(),
                whole: None,
                ends,
            });
        }
        Err(Error::conflict("The checkout keeps moving to other commits.")
            .with_hint("Try again when git has finished."))
    }

    /// For a comparison that did not need to look at the working tree. Not to be cancelled.
    pub async fn is_dirty(self: &Arc<Self>, question: &Question) -> Result<bool, Error> {
        let (head, ends) = self.ends(question).await?;
        Ok(ends.checked_out && rows::is_dirty(&*self.working(head.as_ref()).await?, question))
    }

    /// Every branch and tag, and the commits of `ends`, as they were at the last comparison.
    pub async fn choices(&self, ends: Option<&Ends>) -> Result<ReviewChoices, Error> {
        Ok(self.refs.lock().await.choices(&self.store.reader, ends).await?)
    }

    /// The commit at HEAD, and the ends of the comparison.
    async fn ends(
        self: &Arc<Self>,
        question: &Question,
    ) -> Result<(Option<Oid>, Arc<Ends>), Error> {
        let mut refs = self.refs.lock().await;
        if mem::take(&mut self.stale.lock().refs) || refs.is_full() {
            *refs = KnownRefs::default();
            let checkout = self.clone();
            blocking(move || checkout.watch_git_folders()).await?;
        }
        let reader = &self.store.reader;
        let head = refs.head(reader).await?.commit.map(|commit| commit.id);
        Ok((head, refs.ends(reader, question).await?))
    }

    /// Blocks.
    fn watch_git_folders(&self) {
        let tops = self.store.reader.git_folders();
        if mem::take(&mut self.stale.lock().lost_git_folders) {
            self.watch.forget(&tops, &[]);
        }
        let inner = |top: &PathBuf| ["info", "refs", "reftable"].map(|name| top.join(name));
        let mut level: Vec<_> = tops.iter().flat_map(inner).filter(|it| it.is_dir()).collect();
        // Git removes a folder of refs when it empties, and may make it again.
        self.watch.forget(&level, &[]);
        self.watch.add(&tops);
        while !level.is_empty() {
            self.watch.add(&level);
            let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
            level = folders.map(|entry| entry.path()).collect();
        }
    }

    async fn state(
        &self,
        question: &Question,
        ends: &Arc<Ends>,
        working: Option<Arc<Working>>,
    ) -> Result<Arc<State>, Error> {
        let last = self.answers.get(question);
        let address = |working: &Option<Arc<Working>>| working.as_ref().map(Arc::as_ptr);
        let is_same = |last: &&Answer| {
            (&last.ends.from, &last.ends.tip) == (&ends.from, &ends.tip)
                && address(&last.working) == address(&working)
        };
        if let Some(last) = last.as_ref().filter(is_same).filter(|last| last.state.is_final()) {
            return Ok(last.state.clone());
        }
        let _turn = self.composing.lock().await;
        let committed = self.committed(ends).await?;
        let rows = rows::compose(&committed, working.as_deref(), question);
        let fresh = State::new(self.store.clone(), rows, question.ignore_whitespace);
        let same = self.states.get(&fresh.fingerprint).filter(|state| state.is_final());
        let state = same.unwrap_or_else(|| Arc::new(fresh));
        self.states.put(state.fingerprint.clone(), state.clone(), state.weight());
        let answer = Answer { ends: ends.clone(), working, state: state.clone() };
        self.answers.put(question.clone(), answer, state.weight());
        Ok(state)
    }

    async fn committed(&self, ends: &Ends) -> Result<Arc<Vec<Pair>>, Error> {
        let reader = &self.store.reader;
        let tree = |commit: &Option<Oid>| commit.clone().unwrap_or_else(|| reader.empty_tree());
        let trees = (tree(&ends.from), tree(&ends.tip));
        if let Some(known) = self.committed.get(&trees) {
            return Ok(known);
        }
        let pairs = Arc::new(reader.pairs(&trees.0, &trees.1).await?);
        let loose: Vec<_> =
            pairs.iter().filter(|it| it.old.is_some() != it.new.is_some()).collect();
        self.store.rename_commits.put(digest(&loose), trees.clone().into(), 0);
        self.committed.put(trees, pairs.clone(), pairs.len() * rows::ROW_BYTES);
        Ok(pairs)
    }
}
