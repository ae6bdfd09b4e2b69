//! One reader's viewed marks on one review, in a JSON file.

use std::{collections::BTreeMap, fs, io::ErrorKind, iter::successors, path::PathBuf};

use muster_git::{Entry, Pair, RepoPath, replace_file};
use muster_protocol::Error;
use serde::{Deserialize, Serialize};

/// A file can be viewed against several bases, such as in each commit that touches it.
const MARKS_A_FILE: usize = 16;

/// The two versions that were looked at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// The branch that was being reviewed.
    pub head: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// Newest last.
    files: BTreeMap<RepoPath, Vec<Mark>>,
}

pub(crate) struct MarksFile(pub PathBuf);

impl MarksFile {
    pub fn read(&self) -> Result<Marks, Error> {
        match fs::read(&self.0) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| {
                Error::internal(format!("{} cannot be read: {cause}.", self.0.display()))
                    .with_hint("Move it away to start without viewed marks.")
            }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Marks::default()),
            Err(cause) => Err(Error::io("read the viewed marks", &cause)),
        }
    }

    pub fn write(&self, marks: &Marks) -> Result<(), Error> {
        let written = serde_json::to_vec(marks).map_err(Into::into);
        let written = written.and_then(|json| replace_file(&self.0, &json));
        written.map_err(|cause| Error::io("save the viewed marks", &cause))
    }
}

impl Marks {
    pub fn set(&mut self, pair: &Pair, head: &str) {
        let marks = self.files.entry(pair.path.clone()).or_default();
        marks.retain(|mark| mark.old != pair.old);
        marks.push(Mark { old: pair.old.clone(), new: pair.new.clone(), head: head.to_owned() });
        marks.drain(..marks.len().saturating_sub(MARKS_A_FILE));
    }

    pub fn clear(&mut self, path: &RepoPath) {
        self.files.remove(path);
    }

    /// The mark that says most about `pair`: one on these very versions, else one that joins the
    /// steps viewed from its old side on, such as commit after commit, else the newest.
    pub fn best(&self, pair: &Pair) -> Option<Mark> {
        let marks = self.files.get(&pair.path)?;
        let step_from = |version: &Option<Entry>| marks.iter().find(|mark| mark.old == *version);
        let Some(first) = step_from(&pair.old) else { return marks.last().cloned() };
        let steps =
            successors(Some(first), |step| step_from(&step.new).filter(|_| step.new != pair.new));
        let last = steps.take(marks.len()).last()?;
        Some(Mark { old: pair.old.clone(), ..last.clone() })
    }

    pub fn newest(&self) -> impl Iterator<Item = (&RepoPath, &Mark)> {
        self.files.iter().filter_map(|(path, marks)| Some((path, marks.last()?)))
    }
}
