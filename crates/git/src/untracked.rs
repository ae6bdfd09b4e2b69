//! Finds untracked files by pattern. An ignored folder is searched only when a pattern names it
//! or a path inside it, so `.env` never costs a walk of `node_modules`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{
    RepoPath, Repository,
    error::{GitError, Result},
    folder::{blocking, files_under, is_folder},
    status::Status,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Untracked {
    pub path: RepoPath,
    pub ignored: bool,
}

impl Repository {
    /// Files and links that git does not track and that match gitignore-style `patterns`.
    pub async fn untracked_matching(&self, patterns: &[String]) -> Result<Vec<Untracked>> {
        let patterns: Vec<_> = patterns.iter().map(|pattern| normalized(pattern)).collect();
        if !patterns.iter().any(|pattern| may_match(self.root(), pattern)) {
            return Ok(Vec::new());
        }
        let wanted = matcher(&patterns)?;
        let on_the_way: Vec<_> = patterns.iter().flat_map(|pattern| folders_of(pattern)).collect();
        let on_the_way = matcher(&on_the_way)?;
        let options = ["--ignored=matching", "--ignore-submodules=all"];
        let status = Status::read_with(&self.site, &options).await?;
        let root = self.root().to_owned();
        blocking(move || select(&root, status, &wanted, &on_the_way)).await
    }
}

fn select(
    root: &Path,
    status: Status,
    wanted: &Gitignore,
    on_the_way: &Gitignore,
) -> Result<Vec<Untracked>> {
    let is_wanted = |path: &RepoPath, is_folder| {
        wanted.matched_path_or_any_parents(path, is_folder).is_ignore()
    };
    let mut found: Vec<_> =
        status.untracked.into_iter().map(|path| Untracked { path, ignored: false }).collect();
    for path in status.ignored {
        if !is_folder(&root.join(&path))
            || is_wanted(&path, true)
            || on_the_way.matched(&path, true).is_ignore()
        {
            let files = files_under(root, &path)?.into_iter();
            found.extend(files.map(|path| Untracked { path, ignored: true }));
        }
    }
    found.retain(|file| is_wanted(&file.path, false));
    found.sort();
    Ok(found)
}

/// A pattern that is a plain path needs no search to rule it out.
fn may_match(root: &Path, pattern: &str) -> bool {
    let is_path = pattern.trim_end_matches('/').contains('/')
        && !pattern.contains(['*', '?', '[', '{', '\\']);
    !is_path || root.join(pattern.trim_end().trim_matches('/')).symlink_metadata().is_ok()
}

/// People write `./.env` for the one at the top.
fn normalized(pattern: &str) -> String {
    pattern.strip_prefix("./").map_or_else(|| pattern.to_owned(), |rest| format!("/{rest}"))
}

/// For `a/b/c`, patterns that match `a` and `a/b`.
fn folders_of(pattern: &str) -> Vec<String> {
    if pattern.starts_with(['!', '#']) {
        return Vec::new();
    }
    let pattern = pattern.trim_matches('/');
    let folders = pattern.match_indices('/').map(|(end, _)| &pattern[..end]);
    folders.filter(|folder| !folder.ends_with("**")).map(|folder| format!("/{folder}")).collect()
}

fn matcher(patterns: &[String]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        builder.add_line(None, pattern).map_err(|_| GitError::invalid("pattern", pattern))?;
    }
    builder.build().map_err(|_| GitError::invalid("list of patterns", patterns.join(" ")))
}
