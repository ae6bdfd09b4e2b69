//! Whom each key of a shared settings file serves.

use std::collections::HashSet;

use super::{Format, Key, blocks, make};
use crate::{reach::Reach, text::is_among};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Code,
    Test,
    /// One package that is depended on, or a list of them.
    Dependency,
    /// It steers how dependencies are resolved.
    Resolution,
    /// It describes the package itself, and a lockfile repeats it.
    Identity,
}

impl Role {
    pub fn is_in_proof(self) -> bool {
        matches!(self, Self::Test | Self::Dependency | Self::Resolution)
    }
}

const NPM_DEPENDENCIES: &str = "dependencies devDependencies optionalDependencies peerDependencies";
const CARGO_DEPENDENCIES: &str =
    "dependencies dev-dependencies build-dependencies dev_dependencies build_dependencies";

pub(super) fn of(format: Format, key: &Key, reach: &Reach, variables: &HashSet<&str>) -> Role {
    let key: Vec<_> = key.iter().map(String::as_str).collect();
    match format {
        Format::Package => package(&key, reach),
        Format::Cargo => cargo(&key),
        Format::Pyproject => pyproject(&key),
        Format::SetupCfg => match key[..] {
            [section, ..] if is_among(section, "tool:pytest pytest tox:tox nosetests") => {
                Role::Test
            }
            [section, ..] if section.starts_with("coverage:") => Role::Test,
            [section, ..] if section.starts_with("testenv") => Role::Test,
            ["options.extras_require"] => Role::Resolution,
            _ => Role::Code,
        },
        Format::Make => match key[..] {
            [make::VARIABLE, name] if variables.contains(name) => Role::Test,
            [make::RULE, targets] if make::is_reached(targets, reach) => Role::Test,
            _ => Role::Code,
        },
        Format::Vite if key == [blocks::VITE_TESTS] => Role::Test,
        Format::Vite => Role::Code,
    }
}

fn package(key: &[&str], reach: &Reach) -> Role {
    match *key {
        ["scripts", script] if reach.has_script(script) => Role::Test,
        ["jest" | "vitest" | "mocha" | "ava" | "tap" | "c8" | "nyc", ..] => Role::Test,
        [section, ..] if is_among(section, NPM_DEPENDENCIES) => Role::Dependency,
        ["overrides" | "resolutions" | "pnpm" | "packageManager" | "peerDependenciesMeta", ..] => {
            Role::Resolution
        }
        ["name" | "version" | "workspaces", ..] => Role::Identity,
        _ => Role::Code,
    }
}

fn cargo(key: &[&str]) -> Role {
    match *key {
        ["test" | "bench", ..]
        | ["profile", "test", ..]
        | ["package", "autotests" | "autobenches"]
        | ["lib", "test" | "doctest" | "harness"]
        | ["bin" | "example", _, "test" | "harness"] => Role::Test,
        [section, ..] | ["workspace", section, ..] | ["target", _, section, ..]
            if is_among(section, CARGO_DEPENDENCIES) =>
        {
            Role::Dependency
        }
        ["features" | "patch" | "replace", ..] => Role::Resolution,
        ["package", "name" | "version", ..] | ["workspace", "package", "version"] => Role::Identity,
        _ => Role::Code,
    }
}

fn pyproject(key: &[&str]) -> Role {
    match *key {
        ["tool", "pytest" | "pytest_env" | "coverage" | "tox", ..]
        | ["tool", "hatch", "envs", "test" | "hatch-test", ..] => Role::Test,
        ["project", "dependencies" | "optional-dependencies", ..]
        | ["dependency-groups", ..]
        | ["tool", "uv" | "pdm", "dev-dependencies", ..]
        | ["tool", "poetry", "dependencies" | "dev-dependencies" | "group", ..] => Role::Dependency,
        ["tool", "uv", "build-backend", ..] => Role::Code,
        ["tool", "uv", ..] | ["tool", "poetry", "extras" | "source", ..] => Role::Resolution,
        ["project", "name" | "version" | "dynamic" | "requires-python"] => Role::Identity,
        _ => Role::Code,
    }
}
