//! One reader's requests to one review.

use std::{path::Path, sync::Arc};

use muster_protocol::{
    Anchor, Comparison, Error, ErrorCode, FileList, NewMarks, ReviewChoices, ReviewFingerprint,
    ReviewId, ReviewSnapshot, ReviewView, Scope, Spot, ViewQuery, ViewedMarks,
    link::{Places, Reading, ReviewTarget},
};

use crate::{
    Compared, Directory, Reviews, Source,
    change::{compared::parse_cursor, question::Question},
    live::checkout::Checkout,
    memory::marks::MarksFile,
    tasks::to_the_end,
};

/// Names a state that a reader has been shown.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Shown {
    review: ReviewId,
    /// The fingerprint included.
    comparison: Comparison,
    /// A guest is never handed the owner's state, nor one from before the review's refs changed.
    guests_bounds: Option<[Option<String>; 2]>,
}

impl Shown {
    fn new(reading: &Reading, comparison: Comparison) -> Self {
        let guests_bounds = reading.is_guest.then(|| match &reading.target {
            ReviewTarget::Folder(folder) => {
                [folder.defaults.base_ref.clone(), folder.defaults.head_ref.clone()]
            }
            ReviewTarget::Result { .. } | ReviewTarget::Workdir { .. } => [None, None],
        });
        Self { review: reading.review.clone(), comparison, guests_bounds }
    }
}

/// A review as one request sees it.
pub struct Opened<'a> {
    reviews: &'a Reviews,
    reading: &'a Reading,
    subject: Subject,
}

enum Subject {
    /// With its checkout, unless it is a state from earlier.
    Change(Box<Compared>, Option<Arc<Checkout>>),
    Directory(Arc<Directory>),
}

impl Reviews {
    /// Checks the refs of `source`, and starts on its list while the reader's browser opens.
    pub async fn warm(&self, source: &Source) -> Result<(), Error> {
        let checkout = self.checkout(source).await?;
        // The commits come first, as every scope that a reader may start with needs them.
        let commits = Comparison { scope: Some(Scope::Branch), ..Comparison::default() };
        let commits = compare(&checkout, Question::new(source, &commits)).await?;
        let usual = Question::new(source, &Comparison::default());
        tokio::spawn(async move {
            commits.state.listing().await?;
            compare(&checkout, usual).await?.state.listing().await
        });
        Ok(())
    }

    /// `source` is awaited only when the reader does not ask for a state that is still kept.
    pub async fn open_change<'a>(
        &'a self,
        reading: &'a Reading,
        source: impl Future<Output = Result<Source, Error>>,
    ) -> Result<Opened<'a>, Error> {
        let Reading { review, comparison, .. } = reading;
        let opened = |compared, checkout| {
            let subject = Subject::Change(Box::new(compared), checkout);
            Opened { reviews: self, reading, subject }
        };
        if let Some(shown) = self.shown.get(&Shown::new(reading, comparison.clone())) {
            return Ok(opened(shown, None));
        }
        let source = source.await?;
        let checkout = self.checkout(&source).await?;
        self.nudges.expect(review, checkout.root());
        let question = Question::of_reader(&source, comparison, reading.is_guest);
        let mut compared = compare(&checkout, question).await?;
        if comparison.since_viewed == Some(true) {
            compared = compared.since(&self.marks_file(reading).read()?).await?;
        }
        let opened = opened(compared.clone(), Some(checkout));
        match &comparison.fingerprint {
            Some(asked) if *asked != compared.fingerprint() => {
                return Err(Error::conflict(
                    "The files have changed, and that state is no longer kept.",
                )
                .with_hint("Refresh to see them as they are now."));
            }
            Some(_) => opened.remember(&compared),
            None => {}
        }
        Ok(opened)
    }

    pub async fn open_directory<'a>(
        &'a self,
        reading: &'a Reading,
        root: &Path,
    ) -> Result<Opened<'a>, Error> {
        let subject = Subject::Directory(self.directory(root).await?);
        self.nudges.expect(&reading.review, root);
        Ok(Opened { reviews: self, reading, subject })
    }

    /// Works even when the comparison does not, since choosing other refs is the remedy.
    pub async fn choices(
        &self,
        source: &Source,
        reading: &Reading,
    ) -> Result<ReviewChoices, Error> {
        let checkout = self.checkout(source).await?;
        let ends = async |asked: Comparison| {
            let branch = Comparison { scope: Some(Scope::Branch), commit: None, ..asked };
            let question = Question::of_reader(source, &branch, reading.is_guest);
            compare(&checkout, question).await.ok().map(|compared| compared.ends)
        };
        let mut choices =
            checkout.choices(ends(reading.comparison.clone()).await.as_deref()).await?;
        if reading.is_guest {
            let own = ends(Comparison::default()).await;
            for names in [&mut choices.branches, &mut choices.remote_branches, &mut choices.tags] {
                names.retain(|name| {
                    own.iter().any(|own| own.base_name == *name || own.head_name == *name)
                });
            }
        }
        Ok(choices)
    }

    fn marks_file(&self, reading: &Reading) -> MarksFile {
        MarksFile(self.folders.marks.join(format!("{}-{}.json", reading.review, reading.reader)))
    }
}

async fn compare(checkout: &Arc<Checkout>, question: Question) -> Result<Compared, Error> {
    let checkout = checkout.clone();
    to_the_end(async move { checkout.compare(&question).await }).await
}

/// Makes `comparison` read on in the state in which the list of `cursor` was begun.
pub fn follow_cursor(comparison: &mut Comparison, cursor: Option<&str>) -> Result<(), Error> {
    if let Some(cursor) = cursor {
        comparison.fingerprint = Some(parse_cursor(cursor)?.0.to_owned());
    }
    Ok(())
}

pub fn not_a_repository() -> Error {
    Error::new(ErrorCode::UnsupportedTarget, "This review is of a folder, which has no changes.")
        .with_hint("Browse it with `tree` and `read`.")
}

impl Opened<'_> {
    pub fn compared(&self) -> Result<&Compared, Error> {
        match &self.subject {
            Subject::Change(compared, _) => Ok(compared),
            Subject::Directory(_) => Err(not_a_repository()),
        }
    }

    pub async fn fingerprint(&self) -> Result<ReviewFingerprint, Error> {
        let fingerprint = match &self.subject {
            Subject::Change(compared, _) => compared.fingerprint(),
            Subject::Directory(_) => self.snapshot().await?.fingerprint,
        };
        Ok(ReviewFingerprint { fingerprint })
    }

    pub async fn snapshot(&self) -> Result<ReviewSnapshot, Error> {
        match &self.subject {
            Subject::Change(compared, Some(checkout)) if compared.is_dirty.is_none() => {
                let (checkout, question) = (checkout.clone(), compared.question.clone());
                let dirty = to_the_end(async move { checkout.is_dirty(&question).await });
                let (snapshot, dirty) = tokio::try_join!(compared.snapshot(), dirty)?;
                Ok(ReviewSnapshot { dirty, ..snapshot })
            }
            Subject::Change(compared, _) => compared.snapshot().await,
            Subject::Directory(directory) => {
                let (directory, is_guest) = (directory.clone(), self.reading.is_guest);
                to_the_end(async move { directory.snapshot(is_guest).await }).await
            }
        }
    }

    pub async fn view(&self, query: &ViewQuery) -> Result<ReviewView, Error> {
        let snapshot = self.snapshot().await?;
        let Subject::Change(compared, _) = &self.subject else {
            let (files, diffs, marks) = Default::default();
            return Ok(ReviewView { snapshot, files, next_cursor: None, marks, diffs });
        };
        let compared = Compared { is_dirty: Some(snapshot.dirty), ..Compared::clone(compared) };
        self.remember(&compared);
        let FileList { files, next_cursor, .. } = compared.files(None).await?;
        let marks = self.marks().await?;
        let diffs = compared.first_diffs(query, &marks).await?;
        Ok(ReviewView { snapshot, files, next_cursor, marks, diffs })
    }

    pub async fn files(&self, cursor: Option<&str>) -> Result<FileList, Error> {
        let compared = self.compared()?;
        let after = cursor.map(parse_cursor).transpose()?.map(|(_, path)| path);
        self.remember(compared);
        compared.files(after.as_ref()).await
    }

    pub async fn marks(&self) -> Result<ViewedMarks, Error> {
        self.compared()?.viewed(&self.reviews.marks_file(self.reading).read()?).await
    }

    pub async fn mark(&self, new: &NewMarks) -> Result<ViewedMarks, Error> {
        let (compared, file) = (self.compared()?, self.reviews.marks_file(self.reading));
        let _turn = self.reviews.marking.lock().await;
        let mut marks = file.read()?;
        compared.mark(&mut marks, new).await?;
        file.write(&marks)?;
        compared.viewed(&marks).await
    }

    pub async fn anchor(&self, spot: Spot) -> Result<Anchor, Error> {
        match &self.subject {
            Subject::Change(compared, _) => compared.anchor(spot).await,
            Subject::Directory(directory) => directory.anchor(spot, self.reading.is_guest).await,
        }
    }

    pub async fn places(&self, anchors: &[Anchor]) -> Result<Places, Error> {
        let ReviewFingerprint { fingerprint } = self.fingerprint().await?;
        let places = match &self.subject {
            Subject::Change(compared, _) => compared.places(anchors).await?,
            Subject::Directory(directory) => {
                directory.places(anchors, self.reading.is_guest).await?
            }
        };
        Ok(Places { fingerprint, places })
    }

    /// Keeps a state whose list a reader has, so that its diffs can be read after files move on.
    fn remember(&self, compared: &Compared) {
        let fingerprint = Some(compared.fingerprint());
        let comparison = Comparison { fingerprint, ..self.reading.comparison.clone() };
        let key = Shown::new(self.reading, comparison);
        self.reviews.shown.put(key, compared.clone(), compared.whole().weight());
    }
}
