//! Makefiles, as rules and variables.

use std::collections::{HashMap, HashSet};

use super::{Format, blocks::Block};
use crate::{
    conventions::is_about_tests,
    reach::Reach,
    text::{Files, is_among, words},
};

pub(super) const RULE: &str = "rule";
pub(super) const VARIABLE: &str = "variable";

/// They list or compile the program's sources, so they go with the code wherever they are used.
const BUILD_VARIABLES: &str = "SRC SRCS SOURCE SOURCES OBJ OBJS OBJECTS LIBS LDLIBS LDFLAGS CFLAGS \
    CXXFLAGS CPPFLAGS CC CXX BIN VERSION";

pub(crate) struct Rule {
    pub target: String,
    /// What making it runs, with simple variables replaced and its prerequisites as a `make` command.
    pub shell: String,
}

pub(super) fn blocks(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut offset, mut is_continued, mut is_defining) = (0, false, false);
    for line in text.split_inclusive('\n') {
        let range = offset..offset + line.len();
        offset = range.end;
        let is_inside = is_continued || is_defining || line.starts_with('\t');
        is_continued = line.trim_end().ends_with('\\');
        is_defining = (is_defining || line.starts_with("define ")) && !line.starts_with("endef");
        match blocks.last_mut() {
            Some(last) if is_inside => last.range.end = range.end,
            _ if line.trim().is_empty() || line.trim_start().starts_with('#') => {}
            _ => blocks.push(Block { key: key_of(line).map(str::to_owned).into(), range }),
        }
    }
    blocks
}

fn key_of(line: &str) -> [&str; 2] {
    if let Some(name) = line.strip_prefix("define ").and_then(|rest| words(rest).next()) {
        return [VARIABLE, name];
    }
    let Some(at) = line.find([':', '=']) else { return ["", ""] };
    let (left, right) = line.split_at(at);
    if right.trim_start_matches(':').starts_with('=') {
        let name = left.trim_end_matches(['?', '+', '!']).split_whitespace().next_back();
        return [VARIABLE, name.unwrap_or_default()];
    }
    [RULE, left.trim()]
}

/// The special targets that begin with a dot are left out.
pub(crate) fn rules(text: &str) -> impl Iterator<Item = Rule> + use<> {
    let blocks = blocks(text);
    let of_kind = |kind| blocks.iter().filter(move |block| block.key[0] == kind);
    let mut values: HashMap<_, _> = of_kind(VARIABLE)
        .filter_map(|it| Some((&*it.key[1], text[it.range.clone()].split_once('=')?.1.trim())))
        .collect();
    values.insert("MAKE", "make");
    let mut rules = Vec::new();
    for block in of_kind(RULE).filter(|block| !block.key[1].starts_with('.')) {
        let body = text[block.range.clone()].split_once(':').unwrap_or_default().1;
        let body = body.replace("\\\n", " ").replace("\t@", "\t").replace("\t-", "\t");
        let mut shell = "make :".to_owned();
        for (index, part) in body.split('$').enumerate() {
            let reference = part.strip_prefix(['(', '{']).and_then(|it| it.split_once([')', '}']));
            match reference.filter(|_| index > 0) {
                Some((name, rest)) => shell.extend([values.get(name).unwrap_or(&"$_"), rest]),
                None => shell.extend([if index > 0 { "$" } else { " " }, part]),
            }
        }
        let targets = block.key[1].split_whitespace();
        rules.extend(targets.map(|it| Rule { target: it.to_owned(), shell: shell.clone() }));
    }
    rules.into_iter()
}

/// The target names something to do, rather than a file to build.
pub(crate) fn is_task(target: &str, files: &Files) -> bool {
    let makefiles = files.all().filter(|(path, _)| Format::of(path) == Some(Format::Make));
    let mut rules = makefiles.flat_map(|(_, it)| rules(&it.text)).filter(|it| it.target == target);
    !rules.any(|rule| rule.shell.contains("$@") || rule.shell.contains(" -o "))
}

pub(super) fn is_reached(targets: &str, reach: &Reach) -> bool {
    let hides_failures = targets == ".IGNORE" && !reach.targets.is_empty();
    hides_failures || targets.split_whitespace().any(|target| reach.targets.contains(target))
}

/// The variables that the reached rules use, and no rule that builds something does.
pub(super) fn test_variables<'t>(texts: [&'t str; 2], reach: &Reach) -> HashSet<&'t str> {
    let (mut tested, mut built) = (Vec::new(), Vec::new());
    let mut uses = HashMap::<&str, Vec<&str>>::new();
    for text in texts {
        for block in blocks(text) {
            let body = &text[block.range];
            let used = body.split('$').skip(1).filter_map(|part| words(part).next());
            match key_of(body.lines().next().unwrap_or_default()) {
                [VARIABLE, name] => {
                    uses.entry(name).or_default().extend(used);
                    let is_global = is_among(name, "SHELL .SHELLFLAGS MAKEFLAGS")
                        || (body.starts_with("export ") && is_about_tests(name));
                    tested.extend(Some(name).filter(|_| is_global && !reach.targets.is_empty()));
                }
                [RULE, targets] if is_reached(targets, reach) => tested.extend(used),
                [RULE, _] if body.contains("$@") || body.contains(" -o ") => built.extend(used),
                _ => {}
            }
        }
    }
    let closure = |mut pending: Vec<&'t str>| {
        let mut found = HashSet::new();
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(uses.get(name).into_iter().flatten());
            }
        }
        found
    };
    built.extend(BUILD_VARIABLES.split(' '));
    &closure(tested) - &closure(built)
}
