use muster_runners::{DETECTED_FROM, Detected, detect};

const TESTED: &str = r#"{"scripts": {"test": "vitest"}, "devDependencies": {}}"#;
const UNTESTED: &str = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
const PIP: &str = "python3 -m venv .venv && .venv/bin/python -m pip install --quiet";

/// The first of `names` holds `text`.
fn detected(names: &str, text: &str) -> Option<Detected> {
    let names: Vec<_> = names.split(' ').map(str::to_owned).collect();
    detect(&names, &|name| {
        assert!(DETECTED_FROM.contains(&name), "{name}");
        if name == names[0] { text.to_owned() } else { String::new() }
    })
}

#[test]
fn each_kind_of_project_gets_its_commands() {
    let berry = r#"{"scripts": {"test": "jest"}, "packageManager": "yarn@4.1.0"}"#;
    let extra = "[project.optional-dependencies]\ntest = ['pytest']";
    let group = "[dependency-groups]\ntests = ['pytest']";
    let bun = "bun test --reporter=junit --reporter-outfile=junit.xml";
    let in_venv = ".venv/bin/python -m pytest";
    for (names, text, check, setup) in [
        ("package.json package-lock.json", TESTED, "npm test", "npm ci"),
        ("package.json", TESTED, "npm test", "npm install --no-package-lock"),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#, "npm test", ""),
        ("package.json pnpm-lock.yaml", TESTED, "pnpm test", "pnpm install --frozen-lockfile"),
        ("package.json yarn.lock", TESTED, "yarn test", "yarn install --frozen-lockfile"),
        ("package.json yarn.lock", berry, "yarn test", "yarn install --immutable"),
        ("package.json bun.lock", TESTED, "bun run test", "bun install --frozen-lockfile"),
        ("package.json bun.lock", "{}", bun, "bun install --frozen-lockfile"),
        ("package.json Cargo.toml", UNTESTED, "cargo test --workspace", ""),
        ("package.json go.mod", "not json", "go test ./...", ""),
        ("pom.xml mvnw", "", "./mvnw --batch-mode --fail-at-end test", ""),
        ("gradlew", "", "./gradlew --no-daemon --no-build-cache --continue cleanTest test", ""),
        (
            "pyproject.toml uv.lock",
            group,
            "uv run --no-sync python -m pytest",
            "uv sync --frozen --all-packages --group tests",
        ),
        (
            "pyproject.toml poetry.lock",
            "",
            in_venv,
            "python3 -m venv .venv && . .venv/bin/activate && poetry install",
        ),
        ("pyproject.toml", extra, in_venv, &format!("{PIP} -e '.[test]' pytest")),
        ("pyproject.toml src tests", "[project]", in_venv, &format!("{PIP} -e . pytest")),
        (
            "pyproject.toml",
            group,
            in_venv,
            &format!(
                "{PIP} 'pip>=25.1' && .venv/bin/python -m pip install --quiet --group tests pytest"
            ),
        ),
        (
            "requirements.txt requirements-docs.txt requirements-dev.txt tests",
            "",
            in_venv,
            &format!("{PIP} -r requirements.txt -r requirements-dev.txt pytest"),
        ),
        ("pyproject.toml tests", "[project]\ndependencies = []", "python3 -m pytest", ""),
        ("test_sum.py", "", "python3 -m pytest", ""),
        (
            "tox.ini tests",
            "commands = python -m unittest discover -s tests\n",
            "python3 -m unittest discover -s tests",
            "",
        ),
        ("Makefile", ".PHONY: test\nlint check: all\n", "make check", ""),
    ] {
        let found = detected(names, text).unwrap();
        assert_eq!((&*found.check, &*found.setup.unwrap_or_default()), (check, setup), "{names}");
    }
    assert_eq!(detected("Makefile pyproject.toml", "test := 1\n# test: later\n"), None);
}

#[test]
fn extras_come_from_scripts_tools_and_make() {
    let extras = |names, text| -> Vec<_> {
        detected(names, text).unwrap().extras.iter().map(|(id, it)| format!("{id}: {it}")).collect()
    };
    let scripts = r#"{"scripts": {"test": "x", "typecheck": "x", "test:a11y": "x"}}"#;
    assert_eq!(
        extras("package.json", scripts),
        ["types: npm run typecheck", "a11y: npm run test:a11y"]
    );
    assert_eq!(
        extras("pyproject.toml tests", "[tool.ruff.lint]"),
        ["lint: python3 -m ruff check ."]
    );
    let makefile = "lint:\nmutation:\n";
    assert_eq!(
        extras("Makefile go.mod", makefile),
        ["lint: go vet ./...", "mutation: make mutation"]
    );
}
