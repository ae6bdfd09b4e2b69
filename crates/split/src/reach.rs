//! What a check reaches, on either side: package scripts, make targets, shell scripts and the files
//! that runner settings name. It stops at whatever builds the program, which goes with the code.

use std::collections::HashSet;

use crate::{
    conventions::{is_about_tests, is_runner_settings},
    path::{self, extension, folder, name, stem},
    settings::{Format, make},
    text::{Files, is_among, words},
};

const PACKAGE_MANAGERS: &str =
    "npm pnpm yarn bun turbo lerna nx run-s run-p npm-run-all concurrently --run";
const INTERPRETERS: &str =
    "sh bash dash zsh . source python python3 node tsx ruby perl exec run env time";
const RUNNERS: &str =
    "pytest unittest tox nox jest vitest mocha ava nextest rspec bats prove ctest";
const SETTINGS_FLAGS: &str = "-c --config --config-file --require -r --import --setupFiles --file \
    --setupFilesAfterEnv --globalSetup --reporter --test-reporter";
const SETUP_KEYS: &str = "setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment \
    testRunner testSequencer testResultsProcessor snapshotSerializers snapshotResolver reporters runner";
const BUILD_WORDS: &str = "build prebuild postbuild compile bundle generate gen codegen install \
    prepare dist all clean deps configure setup bootstrap";

#[derive(Default)]
pub(crate) struct Reach {
    /// Names of package scripts, in whichever package. A `*` at the end matches anything.
    scripts: HashSet<String>,
    pub targets: HashSet<String>,
    pub runner_files: HashSet<String>,
    /// Files that the check compares with.
    pub data: HashSet<String>,
    /// Every word of the commands that are reached.
    pub words: HashSet<String>,
    /// Shell text that is yet to be followed, with the folder in which it runs.
    pending: Vec<(String, String)>,
}

impl Reach {
    pub fn of(commands: &[String], files: &Files) -> Self {
        let pending = commands.iter().map(|command| (String::new(), command.clone())).collect();
        let mut reach = Self { pending, ..Self::default() };
        let (mut scripts, mut rules) = (Vec::new(), Vec::new());
        for (path, text) in files.all() {
            let format = Format::of(path);
            match format {
                Some(Format::Package) => {
                    scripts.extend(scripts_of(&text.text).map(|it| (path, it)))
                }
                Some(Format::Make) => rules.extend(make::rules(&text.text).map(|it| (path, it))),
                _ => {}
            }
            if is_runner_settings(path) || matches!(format, Some(Format::Package | Format::Vite)) {
                reach.add_setup_files(path, &text.text, files);
            }
        }
        // The person's own words count even when they name a build.
        let mut is_direct = true;
        while !reach.pending.is_empty() {
            for (folder, shell) in std::mem::take(&mut reach.pending) {
                reach.follow(folder, &shell, is_direct, files);
            }
            is_direct = false;
            let reached: Vec<_> =
                scripts.extract_if(.., |(_, it)| reach.has_script(&it.0)).collect();
            let reached = reached.into_iter().map(|(path, it)| (folder(path).to_owned(), it.1));
            reach.pending.extend(reached);
            for (path, rule) in rules.extract_if(.., |(_, it)| reach.targets.contains(&it.target)) {
                reach.pending.push((folder(path).to_owned(), rule.shell));
            }
        }
        reach
    }

    pub fn has_script(&self, script: &str) -> bool {
        let hooked = script.strip_prefix("pre").or_else(|| script.strip_prefix("post"));
        let is_matched = |it: &String| {
            it.ends_with('*') && script.starts_with(it.trim_end_matches('*')) && !is_build(script)
        };
        self.scripts.contains(script)
            || hooked.is_some_and(|it| self.scripts.contains(it))
            || self.scripts.iter().any(is_matched)
    }

    fn follow(&mut self, mut folder: String, shell: &str, is_direct: bool, files: &Files) {
        self.words.extend(words(shell).map(str::to_owned));
        for statement in statements(shell) {
            if let ["cd", target] = statement[..] {
                folder = path::join(&folder, target);
            }
            let after = |programs: &str| {
                let rest = statement.iter().skip_while(move |it| !is_among(name(it), programs));
                rest.skip(1).filter(|word| !word.starts_with('-')).copied().collect::<Vec<_>>()
            };
            for word in after(PACKAGE_MANAGERS).into_iter().filter(|word| !is_build(word)) {
                let script = word.strip_prefix("npm:").unwrap_or(word);
                self.scripts.insert(if script == "t" { "test" } else { script }.to_owned());
            }
            for target in after("make gmake $MAKE") {
                let is_file = target.contains(['.', '/', '%', '$']);
                if !is_file && !is_build(target) && (is_direct || make::is_task(target, files)) {
                    self.targets.insert(target.to_owned());
                }
            }
            if statement == ["make"] {
                let defaults = files.versions(&path::join(&folder, "Makefile")).into_iter();
                let defaults = defaults.filter_map(|text| make::rules(text).next());
                self.targets.extend(defaults.map(|it| it.target).filter(|it| is_about_tests(it)));
            }
            let mut previous = "";
            for word in &statement {
                let (flag, value) = word.split_once('=').unwrap_or((previous, word));
                self.add_file(&folder, flag, value, files);
                previous = if word.contains('=') && !word.starts_with('-') { "" } else { word };
            }
        }
    }

    fn add_file(&mut self, folder: &str, previous: &str, word: &str, files: &Files) {
        // `$ROOT/scripts/test.sh` is looked for from the root.
        let path = match word.strip_prefix('$').and_then(|it| it.split_once('/')) {
            Some((_, rest)) => path::join("", rest),
            None => path::join(folder, word),
        };
        if !files.paths.contains(&*path) {
            return;
        }
        let texts = files.versions(&path);
        let is_run = previous.is_empty() || is_among(name(previous), INTERPRETERS);
        let starts_tests = is_shell(&path) && texts.iter().any(|text| starts_runner(text));
        let is_script = is_run && !is_build(stem(&path)) && (is_check_name(&path) || starts_tests);
        let is_settings = is_among(previous, SETTINGS_FLAGS)
            && Format::of(&path).is_none()
            && (is_about_tests(&path) || stem(&path).contains("setup"));
        if is_script || is_settings {
            if self.runner_files.insert(path.clone()) {
                for text in texts {
                    if is_settings {
                        self.add_setup_files(&path, text, files);
                    } else if is_shell(&path) {
                        self.pending.push((folder.to_owned(), text.to_owned()));
                    }
                }
            }
        } else if ["expected", "golden"].iter().any(|sign| name(&path).contains(sign)) {
            self.data.insert(path);
        }
    }

    fn add_setup_files(&mut self, settings: &str, text: &str, files: &Files) {
        let is_mocha = name(settings).starts_with(".mocharc");
        let own_keys = if is_mocha { "require file" } else { "" };
        let mut places: Vec<_> = (SETUP_KEYS.split(' ').chain(own_keys.split_whitespace()))
            .flat_map(|key| text.match_indices(key).map(|(at, key)| at + key.len()))
            .collect();
        for section in ["\"mocha\": {", "\"ava\": {"] {
            let key = |at| Some(at + text[at..].find("\"require")? + "\"require".len());
            places.extend(text.find(section).and_then(key));
        }
        for place in places {
            let Some(value) = text[place..].trim_start_matches(['"', '\'']).strip_prefix(':')
            else {
                continue;
            };
            let value = value.trim_start();
            let value = match value.chars().next() {
                Some('[') => value.split(']').next().into_iter().collect(),
                Some('-') => value.lines().take_while(|it| it.trim().starts_with('-')).collect(),
                _ => value.lines().take(1).collect::<Vec<_>>(),
            };
            for word in value.iter().flat_map(|it| it.split(['"', '\'', '`', ' ', ',', '['])) {
                let named = path::join(folder(settings), word.trim_start_matches("<rootDir>"));
                let paths = ["", ".js", ".ts", ".cjs", ".mjs"].map(|it| format!("{named}{it}"));
                self.runner_files.extend(paths.into_iter().find(|it| files.paths.contains(&**it)));
            }
        }
    }
}

/// The words of each simple command, roughly: quotes are dropped rather than obeyed.
pub(crate) fn statements(shell: &str) -> Vec<Vec<&str>> {
    let lines = shell.lines().filter(|line| !line.trim_start().starts_with('#'));
    let statements = lines.flat_map(|line| line.split([';', '&', '|', '(', ')', '`']));
    let split = statements.map(|statement| {
        let words = statement.split([' ', '\t', '"', '\'', '<', '>', '\\']);
        words.filter(|it| !it.is_empty() && !is_among(it, "if then else do ! {")).collect()
    });
    split.collect()
}

pub(crate) fn is_shell(path: &str) -> bool {
    is_among(extension(path), "sh bash ")
}

/// `check.sh` and `run_tests.py` are, but `spell_check.py` is a program.
fn is_check_name(path: &str) -> bool {
    let parts = || stem(path).split(['-', '_']);
    parts().any(|it| is_among(it, "test tests runtests"))
        || (is_about_tests(stem(path))
            && (is_shell(path) || parts().all(|it| it == "run" || is_about_tests(it))))
}

fn starts_runner(shell: &str) -> bool {
    statements(shell).iter().any(|statement| {
        statement.iter().any(|word| is_among(name(word), RUNNERS))
            || statement.windows(2).any(|pair| {
                is_among(pair[0], "cargo go npm pnpm yarn bun make node mvn dotnet")
                    && is_among(pair[1], "test --test check")
            })
    })
}

fn is_build(name: &str) -> bool {
    let first = words(name).flat_map(|word| word.split('_')).next();
    first.is_some_and(|word| is_among(word, BUILD_WORDS))
}

fn scripts_of(package: &str) -> impl Iterator<Item = (String, String)> + use<> {
    let mut package: serde_json::Value = serde_json::from_str(package).unwrap_or_default();
    let scripts = package.get_mut("scripts").and_then(|it| it.as_object_mut()).map(std::mem::take);
    scripts.into_iter().flatten().filter_map(|(name, it)| Some((name, it.as_str()?.to_owned())))
}
