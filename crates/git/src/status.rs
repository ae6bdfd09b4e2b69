//! How a checkout differs from its HEAD. Reading it takes no lock and writes nothing.

use crate::{
    Oid, RepoPath,
    change::Entry,
    command::Site,
    error::{GitError, Result},
    path::records,
};

const UNREADABLE: GitError = GitError::Unreadable { what: "a status" };

#[derive(Debug, Default)]
pub(crate) struct Status {
    /// Absent on a branch with no commits.
    pub(crate) head: Option<Oid>,
    pub(crate) branch: Option<String>,
    pub(crate) tracked: Vec<Tracked>,
    pub(crate) untracked: Vec<RepoPath>,
    /// Untracked folders that are repositories of their own.
    pub(crate) repositories: Vec<RepoPath>,
    /// Files and folders that an ignore rule names, when they were asked for.
    pub(crate) ignored: Vec<RepoPath>,
    /// What git said about each folder that it could not look into.
    pub(crate) blind_spots: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Tracked {
    pub(crate) path: RepoPath,
    pub(crate) in_head: Option<Entry>,
    pub(crate) in_index: Option<Entry>,
    pub(crate) on_disk: bool,
    pub(crate) staged: bool,
    pub(crate) unstaged: bool,
    pub(crate) conflicted: bool,
    /// A submodule with uncommitted files of its own.
    pub(crate) dirty_inside: bool,
}

impl Status {
    /// Notices a submodule at another commit, without running git inside it.
    pub(crate) async fn read(site: &Site) -> Result<Self> {
        Self::read_with(site, &[]).await
    }

    pub(crate) async fn read_into_submodules(site: &Site) -> Result<Self> {
        Self::read_with(site, &["--ignore-submodules=none"]).await
    }

    /// `options` override the usual ones.
    pub(crate) async fn read_with(site: &Site, options: &[&str]) -> Result<Self> {
        Self::read_within(site, options, &[]).await
    }

    /// Looks only at and under `paths`, unless there are none.
    pub(crate) async fn read_within(
        site: &Site,
        options: &[&str],
        paths: &[RepoPath],
    ) -> Result<Self> {
        let call = site
            .git(&["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"])
            .args(["--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"])
            .args(options)
            .arg("--")
            .args(paths.iter().map(RepoPath::as_path));
        let output = call.output().await?;
        let blind_spots = output.stderr.lines().filter(|line| line.contains("could not open dir"));
        let blind_spots = blind_spots.map(str::to_owned).collect();
        Ok(Self { blind_spots, ..Self::parse(&call.accept(output)?)? })
    }

    fn parse(output: &[u8]) -> Result<Self> {
        let mut status = Self::default();
        for record in records(output) {
            match record.split_at_checked(2).ok_or(UNREADABLE)? {
                (b"# ", header) => status.read_header(header),
                (b"1 ", fields) => status.tracked.push(Tracked::parse(fields, false)?),
                (b"u ", fields) => status.tracked.push(Tracked::parse(fields, true)?),
                (b"? ", path @ [.., b'/']) => status.repositories.push(RepoPath::from_bytes(path)?),
                (b"? ", path) => status.untracked.push(RepoPath::from_bytes(path)?),
                (b"! ", path) => status.ignored.push(RepoPath::from_bytes(path)?),
                _ => return Err(UNREADABLE),
            }
        }
        Ok(status)
    }

    fn read_header(&mut self, header: &[u8]) {
        if let Some(id) = header.strip_prefix(b"branch.oid ") {
            self.head = Oid::read(id).ok();
        } else if let Some(name) = header.strip_prefix(b"branch.head ") {
            self.branch = (name != b"(detached)").then(|| String::from_utf8_lossy(name).into());
        }
    }
}

impl Tracked {
    fn parse(record: &[u8], conflicted: bool) -> Result<Self> {
        let count = if conflicted { 10 } else { 8 };
        let fields: Vec<_> = record.splitn(count, |byte| *byte == b' ').collect();
        let (in_head, in_index, disk_mode) = match fields[..] {
            [_, _, _, _, _, disk_mode, _, _, _, _] => (None, None, disk_mode),
            [_, _, head_mode, index_mode, disk_mode, head_id, index_id, _] if !conflicted => {
                (Entry::read(head_mode, head_id)?, Entry::read(index_mode, index_id)?, disk_mode)
            }
            _ => return Err(UNREADABLE),
        };
        let [&[index, disk], submodule, .., path] = fields[..] else { return Err(UNREADABLE) };
        Ok(Self {
            path: RepoPath::from_bytes(path)?,
            in_head,
            in_index,
            on_disk: disk_mode != b"000000",
            // `git add -N` shows as an addition on the disk's side.
            staged: index != b'.' || disk == b'A',
            unstaged: disk != b'.',
            conflicted,
            dirty_inside: submodule.contains(&b'M') || submodule.contains(&b'U'),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Status;

    proptest! {
        #[test]
        fn any_name_survives_every_kind_of_record(name in "[ a#?!u1\n\t\"\\\\é]{1,12}") {
            let (id, mode) = ("b".repeat(64), "100644");
            let output = format!(
                "# branch.oid {id}\x001 .M N... {mode} {mode} {mode} {id} {id} {name}\0\
                 u UU N... {mode} {mode} {mode} {mode} {id} {id} {id} {name}\0? {name}\0? {name}/\0"
            );
            let status = Status::parse(output.as_bytes()).unwrap();
            let tracked = status.tracked.iter().map(|file| &file.path);
            let all = tracked.chain(&status.untracked).chain(&status.repositories);
            prop_assert_eq!(all.map(ToString::to_string).collect::<Vec<_>>(), vec![name; 4]);
            prop_assert!(!status.tracked[0].conflicted && status.tracked[1].conflicted);
        }

        #[test]
        fn garbage_never_panics(output in "([1u?!#] [ .MA0-9a/]{0,40}\0){0,4}") {
            let _ = Status::parse(output.as_bytes());
        }
    }
}
