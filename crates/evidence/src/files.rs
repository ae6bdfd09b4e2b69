//! Files below a folder that a repository or an agent controls. No link is ever followed, since
//! one could point at the person's credentials.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Read},
    path::Path,
};

/// What is at `path` below `root`, or an error if it, or a folder on the way, is a link.
pub fn inspect(root: &Path, path: &Path) -> io::Result<Metadata> {
    let mut reached = root.to_owned();
    let mut found = fs::metadata(root)?;
    for part in path {
        reached.push(part);
        found = fs::symlink_metadata(&reached)?;
        if found.is_symlink() {
            return Err(io::Error::other("it is a link, or lies behind one"));
        }
    }
    Ok(found)
}

fn open(root: &Path, path: &Path) -> io::Result<File> {
    if !inspect(root, path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(root.join(path))
}

pub fn read(root: &Path, path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(root, path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > max_bytes {
        let limit = format!("it is larger than the limit of {} MiB", max_bytes >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, limit));
    }
    Ok(bytes)
}

/// An empty file at `path` below `root`, in place of any file or link that was there.
pub fn create(root: &Path, path: &Path) -> io::Result<File> {
    let mut folders: Vec<_> = path.ancestors().skip(1).collect();
    while let Some(folder) = folders.pop() {
        match inspect(root, folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir(root.join(folder))?,
            Err(error) => return Err(error),
            Ok(_) => {}
        }
    }
    match fs::remove_file(root.join(path)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => File::create_new(root.join(path)),
    }
}

/// Copies `path` from one root to the same place below another, with its permissions.
pub fn copy(from: &Path, to: &Path, path: &Path) -> io::Result<()> {
    let mut source = open(from, path)?;
    let mut target = create(to, path)?;
    target.set_permissions(source.metadata()?.permissions())?;
    io::copy(&mut source, &mut target).map(drop)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_not_read_or_written_through() {
        let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (root, secret) = (root.path(), outside.path().join("secret"));
        fs::write(&secret, "key").unwrap();
        symlink(&secret, root.join("file")).unwrap();
        symlink(outside.path(), root.join("folder")).unwrap();

        assert!(read(root, "file".as_ref(), 9).is_err());
        assert!(read(root, "folder/secret".as_ref(), 9).is_err());
        assert!(create(root, "folder/secret".as_ref()).is_err());
        create(root, "file".as_ref()).unwrap();
        assert_eq!(fs::read_to_string(&secret).unwrap(), "key");

        copy(outside.path(), root, "secret".as_ref()).unwrap();
        assert_eq!(read(root, "secret".as_ref(), 3).unwrap(), b"key");
        assert_eq!(read(root, "secret".as_ref(), 2).unwrap_err().kind(), ErrorKind::FileTooLarge);
    }
}
