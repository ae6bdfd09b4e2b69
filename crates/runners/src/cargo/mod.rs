//! The results of `cargo test` and nextest, which are read from their output.

mod libtest;
mod nextest;
mod targets;

use std::path::Path;

pub(crate) use libtest::Libtest;
pub(crate) use nextest::Nextest;
use targets::Targets;

use crate::diagnosis::Diagnosis;
use crate::survey::Survey;
use crate::tally::Tally;
use crate::{Outcome, Test, files};

/// The test in the stand-in that `hooks/shell/rustc.sh` builds.
const STAND_IN: &str = "this_target_does_not_compile";

/// A test binary, as the output names it.
enum Target {
    Executable { path: String, source: String },
    Doctests,
    Nextest { id: String },
}

/// What one test binary reported.
struct Binary {
    target: Target,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    outcome: Outcome,
    message: String,
}

pub(crate) fn read(
    (libtest, nextest): (Libtest, Nextest),
    scratch: &Path,
    survey: &Survey,
    diagnosis: &Diagnosis,
    tally: &mut Tally,
) {
    let folders = files::text(&scratch.join("cargo-folders"));
    // Without the shim's word, this is cargo by its full path, or what another runner's test printed.
    if folders.is_empty() && !tally.runners.is_empty() {
        return;
    }
    let ran = [("cargo test", libtest.finish(tally)), ("nextest", nextest.finish(tally))];
    let mut targets = Targets::new(tally.checkout, &folders, survey);
    for (runner, binaries) in ran {
        for Binary { target, cases } in binaries {
            tally.runners.insert(runner.to_owned());
            let root = targets.root(&target);
            for Case { name, outcome, message } in
                cases.into_iter().filter(|it| it.name != STAND_IN)
            {
                let test = Test { message, ..Test::new(outcome) };
                let (identity, test) = match &root {
                    Some(root) => targets.place(root, &name, test),
                    None => targets.place_doctest(&name, test),
                };
                tally.add(&identity, test);
            }
        }
    }
    for source in files::text(&scratch.join("cargo-unbuilt")).lines() {
        if let Some(unit) = tally.inside(source) {
            tally.add_unloaded(&unit, diagnosis.rust_error(&unit));
        }
    }
}
