//! Reads files that a check wrote, and so may be links, pipes or endless.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Take};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use nix::fcntl::OFlag;

const LARGEST_SOURCE: u64 = 4 << 20;
const LONGEST_LINE: u64 = 64 << 10;
/// For all the report files of one kind.
pub(crate) const REPORT_BYTES: u64 = 256 << 20;

/// The start of a regular file, and its whole size.
pub(crate) fn open(path: &Path, limit: u64) -> Option<(Take<File>, u64)> {
    let flags = OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK;
    let file = File::options().read(true).custom_flags(flags.bits()).open(path).ok()?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    Some((file.take(limit.min(size)), size))
}

/// The whole of a file that is small enough to be source code.
pub(crate) fn bytes(path: &Path) -> Option<Vec<u8>> {
    let (mut file, _) = open(path, LARGEST_SOURCE).filter(|(_, size)| *size <= LARGEST_SOURCE)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub(crate) fn text(path: &Path) -> String {
    String::from_utf8_lossy(&bytes(path).unwrap_or_default()).into_owned()
}

/// A line that is too long comes in pieces.
pub(crate) fn lines(reader: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(reader);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    })
}

/// The name of `path` in the checkout, if it is inside. A relative path counts from the checkout.
pub(crate) fn inside(checkout: &Path, path: &Path) -> Option<String> {
    let mut whole = PathBuf::new();
    for part in checkout.join(path).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    Some(whole.strip_prefix(checkout).ok()?.to_string_lossy().into_owned())
}

/// Where each function of a Rust or Go file is, counting from 1. `keyword` ends with a space.
pub(crate) fn functions<'a>(
    source: &'a str,
    keyword: &'a str,
) -> impl Iterator<Item = (&'a str, u32)> {
    source.lines().zip(1..).filter_map(move |(line, number)| {
        let line = line.trim_start().trim_start_matches("pub ").trim_start_matches("async ");
        Some((line.strip_prefix(keyword)?.split_once('(')?.0, number))
    })
}
