//! uv, Poetry, and pip with a virtual environment of the checkout's own.

use toml_edit::DocumentMut;

use super::{Detected, Root, item_at};
use crate::text::pattern;

/// What an extra or a dependency group for tests is called, the likeliest first.
const GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];

struct Project<'a> {
    root: &'a Root<'a>,
    pyproject: DocumentMut,
    /// The text of every file that may name a tool.
    settings: String,
}

pub(super) fn detect(root: &Root) -> Option<Detected> {
    let files = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt"];
    let settings = files.into_iter().chain(root.makefile()).map(|name| root.text(name) + "\n");
    let pyproject = root.text("pyproject.toml").parse().unwrap_or_default();
    let project = Project { root, pyproject, settings: settings.collect() };

    let (source, prefix, setup) = if root.has("uv.lock") {
        let choice = project.choice("--extra", "--group", "dependency-groups");
        (
            "uv.lock",
            "uv run --no-sync python",
            Some(format!("uv sync --frozen --all-packages{choice}")),
        )
    } else if root.has("poetry.lock") || project.has("tool.poetry") {
        let choice = project.choice("--extras", "--with", "tool.poetry.group");
        // Otherwise Poetry uses the active environment, or leaves one in its cache for each path.
        let setup =
            format!("python3 -m venv .venv && . .venv/bin/activate && poetry install{choice}");
        (root.first(&["poetry.lock", "pyproject.toml"])?, ".venv/bin/python", Some(setup))
    } else {
        let is_test = |name: &String| name.starts_with("test_") && name.ends_with(".py");
        let has_tests =
            root.has("tests") || root.has("test") || project.settings.contains("pytest");
        let source = (root.first(&["pytest.ini", "pytest.toml", "conftest.py"]))
            .or_else(|| root.first(&files).filter(|_| has_tests))
            .or_else(|| root.names.iter().any(is_test).then_some("test_*.py"))?;
        let setup = project.pip_setup();
        (source, if setup.is_some() { ".venv/bin/python" } else { "python3" }, setup)
    };
    let test = project.unittest().unwrap_or_else(|| "pytest".to_owned());
    let extras = [("lint", "ruff", "ruff check ."), ("types", "mypy", "mypy .")].into_iter();
    let extras = extras.filter(|(_, tool, _)| project.has(&format!("tool.{tool}")));
    let extras =
        extras.map(|(id, _, call)| (id.to_owned(), format!("{prefix} -m {call}"))).collect();
    Some(Detected { extras, ..Detected::new(source, format!("{prefix} -m {test}"), setup) })
}

impl Project<'_> {
    fn has(&self, path: &str) -> bool {
        item_at(&self.pyproject, path).is_some()
    }

    fn group_in(&self, table: &str) -> Option<&'static str> {
        GROUPS.into_iter().find(|group| self.has(&format!("{table}.{group}")))
    }

    fn extra(&self) -> Option<&'static str> {
        let older = self.root.text("setup.cfg") + &self.root.text("setup.py");
        let older = older.split_once("extras_require").unwrap_or_default().1;
        let is_listed = |name: &&str| {
            let forms = [format!("\n{name} ="), format!("\"{name}\":"), format!("'{name}':")];
            forms.iter().any(|form| older.contains(form))
        };
        self.group_in("project.optional-dependencies").or(GROUPS.into_iter().find(is_listed))
    }

    /// The flags that add the tests' extra and dependency group to an install.
    fn choice(&self, extra_flag: &str, group_flag: &str, groups: &str) -> String {
        let chosen = [(extra_flag, self.extra()), (group_flag, self.group_in(groups))];
        chosen.iter().filter_map(|(flag, name)| Some(format!(" {flag} {}", (*name)?))).collect()
    }

    /// The call of unittest, for a project that names it and not pytest. Where neither is named,
    /// pytest is the safer guess, since it runs both kinds of test.
    fn unittest(&self) -> Option<String> {
        let marks = ["pytest.ini", "pytest.toml", "conftest.py"];
        if self.settings.contains("pytest") || self.root.first(&marks).is_some() {
            return None;
        }
        let call = pattern!(r"(?m)-m (unittest[ \w./-]*?) *\r?$").captures(&self.settings);
        let is_named = self.settings.contains("unittest") || self.settings.contains("test_suite");
        call.map(|call| call[1].to_owned()).or(is_named.then(|| "unittest discover".to_owned()))
    }

    fn pip_setup(&self) -> Option<String> {
        let is_list = |name: &&String| {
            pattern!(r"^((dev|tests?)[-_])?requirements([-_](dev|tests?|testing))?\.txt$")
                .is_match(name)
        };
        let lists = self.root.names.iter().filter(is_list);
        let mut wanted: Vec<_> = lists.map(|name| format!("-r {name}")).collect();
        let group = self.group_in("dependency-groups");
        wanted.extend(group.map(|group| format!("--group {group}")));

        let dependencies = item_at(&self.pyproject, "project.dependencies");
        let is_package =
            self.has("project") || self.has("build-system") || self.root.has("setup.py");
        let needs_install =
            dependencies.and_then(|it| it.as_array()).is_some_and(|it| !it.is_empty())
                || self.settings.contains("install_requires")
                || (self.root.has("src") && !self.settings.contains("pythonpath"));
        match self.extra() {
            Some(extra) => wanted.push(format!("-e '.[{extra}]'")),
            None if is_package && needs_install => wanted.push("-e .".to_owned()),
            None if wanted.is_empty() => return None,
            None => {}
        }
        wanted.extend(self.unittest().is_none().then(|| "pytest".to_owned()));
        let install = ".venv/bin/python -m pip install --quiet";
        // The first version that knows dependency groups.
        let upgrade = group.map(|_| format!("{install} 'pip>=25.1' && ")).unwrap_or_default();
        Some(format!("python3 -m venv .venv && {upgrade}{install} {}", wanted.join(" ")))
    }
}
