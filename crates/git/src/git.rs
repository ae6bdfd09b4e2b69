//! The installed git, and the way from a folder to its repository.

use std::{fs, path::Path, sync::Arc};

use muster_process::Programs;
use tokio::sync::OnceCell;

use crate::{
    Repository,
    command::{Call, Site},
    error::{At, GitError, Result},
    folder::{path_from, temporary_folder_in},
    lock::FolderLocks,
    oid::ObjectFormat,
};

const OLDEST_VERSION: (u32, u32) = (2, 38);

/// Make one and clone it: clones take turns on a worktree.
#[derive(Clone, Debug)]
pub struct Git {
    programs: Programs,
    version: Arc<OnceCell<String>>,
    pub(crate) folder_locks: FolderLocks,
}

impl Git {
    pub fn new(programs: Programs) -> Self {
        Self { programs, version: Arc::default(), folder_locks: FolderLocks::default() }
    }

    /// Such as `2.47.3`. A git that is missing or too old is an error.
    pub async fn version(&self) -> Result<String> {
        let ask = || async {
            supported_version(
                &Call::new(&self.programs, Path::new("/"), &["version"]).line().await?,
            )
        };
        self.version.get_or_try_init(ask).await.cloned()
    }

    /// Makes a repository with one empty commit at `folder`, unless something is there already.
    pub async fn ensure_repository(&self, folder: &Path) -> Result<()> {
        let _turn = self.folder_locks.lock(folder).await;
        if folder.exists() {
            return Ok(());
        }
        // Made under another name, so that a crash leaves no repository without a commit.
        let parent = folder.parent().unwrap_or(folder);
        fs::create_dir_all(parent).at(parent)?;
        let draft = temporary_folder_in(parent, "new-")?;
        let init = ["init", "--quiet", "--template=", "--initial-branch=main"];
        Call::new(&self.programs, draft.path(), &init).run().await?;
        let site = self.open(draft.path()).await?.site;
        let first = site.write_commit(site.format.empty_tree(), &[], "Begin").await?;
        site.git(&["update-ref", "HEAD", first.id.as_str()]).run().await?;
        fs::rename(draft.path(), folder).at(folder)
    }

    /// Opens the repository that `folder` lies in.
    pub async fn open(&self, folder: &Path) -> Result<Repository> {
        if folder.is_file() {
            return Err(GitError::NotRepository { path: folder.to_owned() });
        }
        let questions =
            ["--show-object-format", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let locate = Call::new(&self.programs, folder, &["rev-parse", "--path-format=absolute"]);
        let (version, answer) = tokio::join!(self.version(), locate.args(questions).run());
        version?;
        let answer = answer.map_err(|error| error.explained(|detail| refusal(folder, detail)))?;
        let lines: Vec<_> = answer.split(|byte| *byte == b'\n').collect();
        let [format, root, git_dir, common_dir, b""] = lines[..] else {
            return Err(GitError::invalid(
                "name for a repository's folder",
                folder.to_string_lossy(),
            ));
        };
        let site = Site {
            programs: self.programs.clone(),
            folder: path_from(root),
            git_dir: path_from(git_dir),
            format: if format == b"sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 },
            env: Vec::new(),
            settings: Vec::new(),
        };
        Ok(Repository { git: self.clone(), site, common_dir: path_from(common_dir) })
    }
}

fn refusal(folder: &Path, detail: String) -> GitError {
    let path = folder.to_owned();
    if detail.contains("dubious ownership") {
        GitError::DubiousOwnership { path }
    } else if detail.contains("not a git repository") {
        GitError::NotRepository { path }
    } else if detail.contains("must be run in a work tree") || detail.contains("bare repository") {
        GitError::Bare { path }
    } else {
        GitError::Failed { command: "rev-parse".to_owned(), detail }
    }
}

fn supported_version(printed: &str) -> Result<String> {
    let version = printed.split_whitespace().nth(2).unwrap_or(printed).to_owned();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    let found = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    if found >= OLDEST_VERSION { Ok(version) } else { Err(GitError::TooOld { version }) }
}

#[cfg(test)]
mod tests {
    use super::supported_version;

    #[test]
    fn versions_are_compared_as_numbers() {
        for good in ["2.38.0", "2.39.5 (Apple Git-154)", "2.100.1", "3.0.0", "2.45.1.windows.1"] {
            assert!(supported_version(&format!("git version {good}")).is_ok(), "{good}");
        }
        let old = supported_version("git version 2.9.5").unwrap_err();
        assert_eq!(old.to_string(), "Muster needs git 2.38 or newer, and found 2.9.5.");
        assert!(supported_version("").is_err());
    }
}
