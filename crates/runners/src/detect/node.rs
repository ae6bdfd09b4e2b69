//! npm, pnpm, Yarn and Bun.

use serde_json::Value;

use super::{Detected, Root, extras};

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

pub(super) fn detect(root: &Root) -> Option<Detected> {
    found(root, |package, manager| {
        // `npm init` writes a script that always fails.
        package["scripts"]["test"].as_str().filter(|it| !it.contains("no test specified"))?;
        // `bun test` is Bun's own runner, not the script.
        Some(if manager == "bun" { "bun run test".to_owned() } else { format!("{manager} test") })
    })
}

/// For a root without a test script, which may be there only for tooling.
pub(super) fn detect_unscripted(root: &Root) -> Option<Detected> {
    found(root, |package, manager| {
        let check = match manager {
            "bun" => "bun test --reporter=junit --reporter-outfile=junit.xml",
            "pnpm" if root.has("pnpm-workspace.yaml") => "pnpm --recursive --no-bail test",
            "npm" if !package["workspaces"].is_null() => "npm test --workspaces --if-present",
            _ => return None,
        };
        Some(check.to_owned())
    })
}

fn found(root: &Root, check: impl Fn(&Value, &str) -> Option<String>) -> Option<Detected> {
    let package: Value = serde_json::from_str(&root.text("package.json")).ok()?;
    let declared = package["packageManager"].as_str().unwrap_or_default();
    let managers = || LOCKFILES.into_iter();
    let manager = (managers().find(|(_, name)| declared.split('@').next() == Some(name)))
        .or_else(|| managers().find(|(lockfile, _)| root.has(lockfile)))
        .map_or(if root.has("pnpm-workspace.yaml") { "pnpm" } else { "npm" }, |(_, name)| name);
    let is_locked = managers().any(|(lockfile, name)| name == manager && root.has(lockfile));
    let is_berry = || {
        root.has(".yarnrc.yml")
            || (declared.starts_with("yarn@") && !declared.starts_with("yarn@1."))
            || root.text("yarn.lock").contains("\n__metadata:")
    };
    let install = match (manager, is_locked) {
        ("npm", true) => "ci",
        ("npm", false) => "install --no-package-lock",
        ("yarn", true) if is_berry() => "install --immutable",
        ("yarn", false) if is_berry() => "install --no-immutable",
        (_, true) => "install --frozen-lockfile",
        ("bun", false) => "install --no-save",
        (_, false) => "install --no-lockfile",
    };
    let kinds = ["dependencies", "devDependencies", "optionalDependencies", "workspaces"];
    let has_packages = is_locked
        || root.has("pnpm-workspace.yaml")
        || kinds.iter().any(|kind| !package[kind].is_null());
    let setup = has_packages.then(|| format!("{manager} {install}"));
    let extras = extras(&format!("{manager} run"), |script| package["scripts"][script].is_string());
    Some(Detected { extras, ..Detected::new("package.json", check(&package, manager)?, setup) })
}
