//! Finds or builds the web app, and names its folder in `MUSTER_WEB_BUNDLE` for embedding.
//!
//! The source tree is never written to: npm works in a copy under `OUT_DIR`.

#![expect(clippy::disallowed_methods, reason = "a build script cannot use the workspace's crates")]

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// What lies in `web/` without being a source of the bundle.
const NOT_SOURCES: [&str; 4] = ["node_modules", "dist", "test-results", "playwright-report"];
const NEEDS_NODE: &str = "Muster's web app is built with Node.js 20.19 or newer, and npm was not \
    found on PATH. Install Node.js (https://nodejs.org) and build again, or set MUSTER_WEB_DIST \
    to a bundle that `npm run build` made in web/ on another machine.";

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=MUSTER_WEB_DIST");
    let variable = |name| PathBuf::from(env::var_os(name).unwrap_or_default());
    let root: PathBuf = variable("CARGO_MANIFEST_DIR").ancestors().skip(2).take(1).collect();
    let supplied = variable("MUSTER_WEB_DIST");
    let bundle = if supplied.as_os_str().is_empty() {
        build(&root.join("web"), &variable("OUT_DIR").join("web"))
    } else {
        accept(root.join(supplied))
    };
    match bundle {
        Ok(bundle) => {
            println!("cargo::rustc-env=MUSTER_WEB_BUNDLE={}", bundle.display());
            ExitCode::SUCCESS
        }
        Err(error) => {
            println!("cargo::error={error}");
            ExitCode::FAILURE
        }
    }
}

fn accept(bundle: PathBuf) -> io::Result<PathBuf> {
    if !bundle.join("index.html").is_file() {
        return Err(io::Error::other(format!(
            "MUSTER_WEB_DIST names {}, which holds no index.html. Run `npm run build` in web/, \
             or unset the variable.",
            bundle.display()
        )));
    }
    // A debug binary reads the bundle from disk, so a new bundle needs no new binary.
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed={}", bundle.display());
    }
    bundle.canonicalize()
}

fn build(source: &Path, copy: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(copy)?;
    for entry in fs::read_dir(copy)? {
        let path = entry?.path();
        if !path.ends_with("node_modules") {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
    }
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        if !NOT_SOURCES.iter().any(|name| entry.file_name() == *name) {
            println!("cargo::rerun-if-changed={}", entry.path().display());
            copy_tree(&entry.path(), &copy.join(entry.file_name()))?;
        }
    }

    let lockfile = fs::read(copy.join("package-lock.json"))?;
    let installed = copy.join("node_modules/.installed-lockfile");
    if fs::read(&installed).ok().as_ref() != Some(&lockfile) {
        npm(copy, &["ci", "--include=dev", "--no-audit", "--no-fund"])?;
        fs::write(installed, lockfile)?;
    }
    npm(copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        copy_tree(&entry.path(), &to.join(entry.file_name()))
    })
}

fn npm(folder: &Path, args: &[&str]) -> io::Result<()> {
    // Cargo reads instructions from standard output, so npm must not print there.
    match Command::new("npm").args(args).current_dir(folder).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!(
            "`npm {}` failed ({status}); its output follows. The web app needs Node.js 20.19 or \
             newer, and a way to reach the npm registry.",
            args.join(" ")
        ))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other(NEEDS_NODE)),
        Err(error) => Err(error),
    }
}
