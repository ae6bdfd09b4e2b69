//! The two versions of a file, and what git says about them. Git is shown trees that hold only the
//! files in question, so no answer costs more in a large repository than in a small one.

use std::collections::HashSet;

use super::Reader;
use crate::{Entry, Oid, RepoPath, change::parse_changes, error::Result};

const PATCH_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    /// Absent where the file does not exist, as is `new`.
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Pair {
    pub fn old_path(&self) -> &RepoPath {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }
}

impl Reader {
    /// Path by path, without reading any file.
    pub async fn pairs(&self, from: &Oid, to: &Oid) -> Result<Vec<Pair>> {
        if from == to {
            return Ok(Vec::new());
        }
        let changes = self.site().changes(from, to).await?.into_iter();
        Ok(changes
            .map(|it| Pair { path: it.path, renamed_from: None, old: it.old, new: it.new })
            .collect())
    }

    /// Among added and deleted files, the old and the new path of each rename. Where they are just
    /// those between two `commits`, git is spared the making of trees.
    pub async fn renames(
        &self,
        pairs: &[&Pair],
        commits: Option<[Oid; 2]>,
    ) -> Result<Vec<(RepoPath, RepoPath)>> {
        let trees = match commits {
            Some(commits) => commits,
            None => self.trees_of(pairs).await?,
        };
        let diff = || self.own.diff().args(["-z", "--raw", "--diff-filter=R"]);
        let output = match diff().args(&trees).run().await {
            Ok(output) => output,
            // Exact renames need no content, which a partial clone may lack.
            Err(_) => diff().arg("--find-renames=100%").args(&trees).run().await?,
        };
        let changes = parse_changes(&output)?.into_iter();
        Ok(changes.filter_map(|change| Some((change.renamed_from?, change.path))).collect())
    }

    /// One file's change as text that `git apply` accepts.
    pub async fn patch(&self, pair: &Pair) -> Result<Vec<u8>> {
        let trees = self.trees_of(&[pair]).await?;
        let diff = self.own.diff().args(["--patch", "--unified=3", "--binary"]);
        diff.args(&trees).limit(PATCH_BYTES).run().await
    }

    async fn trees_of(&self, pairs: &[&Pair]) -> Result<[Oid; 2]> {
        let old = pairs.iter().map(|pair| (pair.old_path(), &pair.old));
        let new = pairs.iter().map(|pair| (&pair.path, &pair.new));
        let (old, new) =
            tokio::try_join!(self.tree_of(old.collect()), self.tree_of(new.collect()))?;
        Ok([old, new])
    }

    async fn tree_of(&self, files: Vec<(&RepoPath, &Option<Entry>)>) -> Result<Oid> {
        let present = files.into_iter().filter(|(_, entry)| entry.is_some());
        let edits: Vec<_> = present.map(|(path, entry)| (path.clone(), entry.clone())).collect();
        if edits.is_empty() {
            return Ok(self.empty_tree());
        }
        let (site, _index) = self.with_empty_index(&self.apart(&self.own))?;
        site.edit_index(&edits).await?;
        site.git(&["write-tree", "--missing-ok"]).oid().await
    }

    /// The paths that the repository's attributes call generated or not worth a diff, and then
    /// those that they call written by hand.
    pub async fn declared_generated(&self, paths: &[&RepoPath]) -> Result<[HashSet<RepoPath>; 2]> {
        let input: Vec<u8> =
            paths.iter().flat_map(|path| [path.as_bytes(), b"\0"].concat()).collect();
        // With an empty index, git reads only the attribute files on disk, and starts sooner.
        let (site, _index) = self.with_empty_index(&self.own.without_personal_attributes())?;
        let ask = site.git(&["check-attr", "-z", "--stdin", "linguist-generated", "diff"]);
        let output = ask.input(input).run().await?;
        let (mut generated, mut by_hand) = (HashSet::new(), HashSet::new());
        let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
        for [path, name, value] in fields.as_chunks().0 {
            match (*name, *value) {
                (b"linguist-generated", b"set" | b"true") | (b"diff", b"unset") => &mut generated,
                (b"linguist-generated", b"unset" | b"false") => &mut by_hand,
                _ => continue,
            }
            .insert(RepoPath::from_bytes(path)?);
        }
        Ok([generated, by_hand])
    }
}
