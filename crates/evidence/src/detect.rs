//! Guesses a repository's check and setup from the files at its root.

/// The root of a tree.
pub(crate) struct Root<'a> {
    pub names: &'a [String],
    pub package_json: &'a str,
    pub pyproject: &'a str,
    pub makefile: &'a str,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Detected {
    pub source: &'static str,
    pub check: &'static str,
    pub setup: Option<&'static str>,
}

pub(crate) fn detect(root: &Root<'_>) -> Option<Detected> {
    node(root).or_else(|| build_tool(root)).or_else(|| python(root)).or_else(|| make(root))
}

impl Root<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|present| present == name)
    }
}

fn node(root: &Root<'_>) -> Option<Detected> {
    let package: serde_json::Value = serde_json::from_str(root.package_json).ok()?;
    // `npm init` writes a script that always fails.
    package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))?;
    let has_packages =
        ["dependencies", "devDependencies", "workspaces"].iter().any(|key| !package[key].is_null());
    let managers = [
        ("pnpm-lock.yaml", "pnpm test", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn test", "yarn install --frozen-lockfile"),
        ("bun.lock", "bun run test", "bun install --frozen-lockfile"),
        ("bun.lockb", "bun run test", "bun install --frozen-lockfile"),
        ("package-lock.json", "npm test", "npm ci"),
    ];
    let (check, setup) = match managers.into_iter().find(|(lockfile, ..)| root.has(lockfile)) {
        Some((_, check, setup)) => (check, Some(setup)),
        None => ("npm test", has_packages.then_some("npm install --no-package-lock")),
    };
    Some(Detected { source: "package.json", check, setup })
}

fn build_tool(root: &Root<'_>) -> Option<Detected> {
    let tools = [
        ("Cargo.toml", "cargo test --workspace"),
        ("go.mod", "go test ./..."),
        ("mvnw", "./mvnw --batch-mode test"),
        ("pom.xml", "mvn --batch-mode test"),
        ("gradlew", "./gradlew test"),
        ("build.gradle", "gradle test"),
        ("build.gradle.kts", "gradle test"),
    ];
    let (source, check) = tools.into_iter().find(|(file, _)| root.has(file))?;
    Some(Detected { source, check, setup: None })
}

fn python(root: &Root<'_>) -> Option<Detected> {
    let lockfiles = [
        ("uv.lock", "uv run --no-sync pytest", "uv sync --all-packages"),
        ("poetry.lock", "poetry run pytest", "poetry install"),
    ];
    if let Some((source, check, setup)) = lockfiles.into_iter().find(|(file, ..)| root.has(file)) {
        return Some(Detected { source, check, setup: Some(setup) });
    }
    let is_test = |name: &String| name.starts_with("test_") && name.ends_with(".py");
    let has_tests = root.has("tests") || root.has("test") || root.pyproject.contains("pytest");
    let first = |files: &[&'static str]| files.iter().copied().find(|file| root.has(file));
    let source = first(&["pytest.ini", "conftest.py"])
        .or_else(|| {
            first(&["pyproject.toml", "setup.py", "requirements.txt"]).filter(|_| has_tests)
        })
        .or_else(|| root.names.iter().any(is_test).then_some("test_*.py"))?;
    Some(Detected { source, check: "python3 -m pytest", setup: None })
}

fn make(root: &Root<'_>) -> Option<Detected> {
    let has_rule = |target: &str| {
        let rules = root.makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
        let mut rules = rules
            .filter_map(|line| line.split_once(':'))
            .filter(|(_, rest)| !rest.starts_with('='));
        rules.any(|(targets, _)| targets.split_whitespace().any(|name| name == target))
    };
    let (_, check) = [("test", "make test"), ("check", "make check")]
        .into_iter()
        .find(|(target, _)| has_rule(target))?;
    Some(Detected { source: "Makefile", check, setup: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TESTED: &str = r#"{"scripts": {"test": "vitest"}, "devDependencies": {}}"#;
    const UNTESTED: &str =
        r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;

    #[test]
    fn each_kind_of_project_gets_its_commands() {
        for (names, package_json, makefile, expected) in [
            ("package-lock.json", TESTED, "", Some(("npm test", Some("npm ci")))),
            (
                "pnpm-lock.yaml",
                TESTED,
                "",
                Some(("pnpm test", Some("pnpm install --frozen-lockfile"))),
            ),
            ("", TESTED, "", Some(("npm test", Some("npm install --no-package-lock")))),
            ("", r#"{"scripts": {"test": "node --test"}}"#, "", Some(("npm test", None))),
            ("Cargo.toml", UNTESTED, "test:", Some(("cargo test --workspace", None))),
            ("go.mod", "not json", "", Some(("go test ./...", None))),
            (
                "pyproject.toml uv.lock",
                "",
                "",
                Some(("uv run --no-sync pytest", Some("uv sync --all-packages"))),
            ),
            ("pyproject.toml tests", "", "", Some(("python3 -m pytest", None))),
            ("test_sum.py", "", "", Some(("python3 -m pytest", None))),
            ("", "", ".PHONY: test\nlint check: all\n", Some(("make check", None))),
            ("pyproject.toml", "", "test := 1\n# test: later\n", None),
        ] {
            let names: Vec<_> = names.split(' ').map(str::to_owned).collect();
            let detected = detect(&Root { names: &names, package_json, pyproject: "", makefile });
            assert_eq!(detected.map(|found| (found.check, found.setup)), expected, "{names:?}");
        }
    }
}
