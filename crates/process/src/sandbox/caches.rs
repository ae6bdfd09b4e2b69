//! Points package managers and compilers at caches of the sandbox's own. A confined program that
//! could write the person's caches would choose the code that their next build runs.

use std::{ffi::OsString, fs, io, os::unix::fs::symlink, path::Path};

use super::{Variables, folder_of};

/// A variable, and the folder that it gets.
const CACHES: [(&str, &str); 15] = [
    ("XDG_CACHE_HOME", "xdg"),
    ("npm_config_cache", "npm"),
    ("NPM_CONFIG_CACHE", "npm"),
    ("PNPM_HOME", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn/cache"),
    ("YARN_GLOBAL_FOLDER", "yarn/global"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("POETRY_CACHE_DIR", "poetry"),
    ("GOCACHE", "go-build"),
    ("CCACHE_DIR", "ccache"),
    ("GRADLE_USER_HOME", "gradle"),
    ("NUGET_PACKAGES", "nuget"),
    ("DOTNET_CLI_HOME", "dotnet"),
];
/// Programs that were installed into the person's cache: a variable, and their place in it.
const INSTALLED: [(&str, &str); 2] =
    [("PLAYWRIGHT_BROWSERS_PATH", "ms-playwright"), ("CYPRESS_CACHE_FOLDER", "Cypress")];

pub(super) fn redirect(caches: &Path, network: bool, variables: &mut Variables) -> io::Result<()> {
    fs::create_dir_all(caches)?;
    let caches = caches.canonicalize()?;
    if let Some(own) = folder_of(variables, "XDG_CACHE_HOME", ".cache") {
        for (name, place) in INSTALLED.iter().filter(|(_, place)| own.join(place).is_dir()) {
            variables.entry(name.into()).or_insert_with(|| own.join(place).into());
        }
    }
    let mut moved = CACHES.to_vec();
    // Offline, an empty store could never be filled, while the person's can still be read.
    let is_of_use = |store: &str| network || caches.join(store).exists();
    if is_of_use("cargo/registry") || is_of_use("cargo/git") {
        if let Some(own) = folder_of(variables, "CARGO_HOME", ".cargo") {
            share_cargo_settings(&own, &caches.join("cargo"));
        }
        moved.push(("CARGO_HOME", "cargo"));
    }
    if is_of_use("go/pkg/mod") {
        moved.extend([("GOPATH", "go"), ("GOMODCACHE", "go/pkg/mod")]);
    }
    if is_of_use("maven") {
        let options = variables.entry("MAVEN_OPTS".into()).or_default();
        options.extend([OsString::from(" -Dmaven.repo.local="), caches.join("maven").into()]);
    }
    variables.extend(moved.iter().map(|(name, place)| (name.into(), caches.join(place).into())));
    Ok(())
}

/// They may name a mirror or a linker.
fn share_cargo_settings(own: &Path, moved: &Path) {
    let settings = own.join("config.toml");
    let _ = fs::create_dir(moved);
    // A confined program may have put a link in the folder's place.
    if settings.is_file() && moved.symlink_metadata().is_ok_and(|folder| folder.is_dir()) {
        let _ = symlink(settings, moved.join("config.toml"));
    }
}
