//! One run of one command line, from its environment to its report.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::cargo::{self, Libtest, Nextest};
use crate::diagnosis::Diagnosis;
use crate::excerpt::{EXCERPT_BYTES, Excerpt};
use crate::instruments::{EVENTS, Instruments, PYTEST_XML};
use crate::lines::Lines;
use crate::refusal::idle_make;
use crate::survey::{Survey, entries};
use crate::tally::Tally;
use crate::tap::Tap;
use crate::text::{clip, plain};
use crate::{Planted, Report, files, go, hook_events, junit};

/// Of output beyond either limit, only the end is kept.
const MOST_LINES: usize = 1_000_000;
const MOST_BYTES: usize = 256 << 20;

pub struct Setting<'a> {
    /// Canonical.
    pub checkout: &'a Path,
    /// Empty, writable, outside the checkout, and new for each run.
    pub scratch: &'a Path,
    /// Other checkouts of this repository, whose code must not be what is tested.
    pub others: &'a [PathBuf],
    /// The PATH that the command would get.
    pub search_path: &'a [PathBuf],
    /// Run as little as possible beside this test.
    pub only: Option<&'a Planted>,
}

pub struct Probe {
    checkout: PathBuf,
    others: Vec<PathBuf>,
    before: Survey,
    instruments: Instruments,
    lines: Lines,
    line_count: usize,
    byte_count: usize,
    /// The end of the output that came after the limit.
    overflow: String,
    /// Whether the shim made nextest quote the tests that pass. Known once it has run one.
    is_nextest_loud: Option<bool>,
    libtest: Libtest,
    nextest: Nextest,
    tap: Tap,
    diagnosis: Diagnosis,
    excerpt: Excerpt,
}

impl Probe {
    /// Call this once the checkout is as the command will find it.
    pub fn new(setting: &Setting) -> io::Result<Self> {
        let before = Survey::of(setting.checkout);
        Ok(Self {
            checkout: setting.checkout.to_owned(),
            others: setting.others.to_vec(),
            instruments: Instruments::write(setting, before.may_have_stale_bytecode())?,
            before,
            lines: Lines::default(),
            line_count: 0,
            byte_count: 0,
            overflow: String::new(),
            is_nextest_loud: None,
            libtest: Libtest::default(),
            nextest: Nextest::default(),
            tap: Tap::default(),
            diagnosis: Diagnosis::default(),
            excerpt: Excerpt::default(),
        })
    }

    /// The variables to set for a command that otherwise inherits this process's.
    pub fn env(&self) -> Vec<(OsString, OsString)> {
        self.env_over(&|name| std::env::var_os(name))
    }

    /// The variables to set for a command that otherwise gets those of `inherited`.
    pub fn env_over(
        &self,
        inherited: &dyn Fn(&str) -> Option<OsString>,
    ) -> Vec<(OsString, OsString)> {
        self.instruments.env(inherited)
    }

    /// Takes the next chunk of stdout and stderr, which must share one pipe to keep their order.
    /// Returns what a person is shown.
    pub fn hear(&mut self, output: &str) -> String {
        if self.line_count > MOST_LINES || self.byte_count > MOST_BYTES {
            self.overflow.push_str(end_of(output));
            self.overflow = end_of(&self.overflow).to_owned();
            return output.to_owned();
        }
        self.byte_count += output.len();
        let mut shown = String::with_capacity(output.len());
        for piece in output.split_inclusive('\n') {
            let was_hiding = self.is_hiding();
            if !was_hiding {
                shown.push_str(piece);
            }
            let Some(line) = self.lines.push(piece) else { continue };
            let is_own_line = self.nextest.hear(&line);
            if was_hiding && is_own_line {
                shown.extend([&line, "\n"]);
            }
            if !was_hiding || is_own_line {
                self.hear_line(&line);
            }
        }
        shown
    }

    fn is_hiding(&mut self) -> bool {
        let is_loud = || self.instruments.scratch().join("nextest-is-loud").exists();
        self.nextest.is_quoting_a_pass() && *self.is_nextest_loud.get_or_insert_with(is_loud)
    }

    fn hear_line(&mut self, line: &str) {
        self.line_count += 1;
        self.libtest.hear(line);
        self.tap.hear(line);
        self.diagnosis.hear(line);
        self.excerpt.hear(line);
    }

    /// Call this after the command has ended, however it ended.
    pub fn report(mut self) -> Report {
        let last = self.lines.take();
        self.hear_line(&last);
        if !self.overflow.is_empty() {
            self.excerpt.skip();
            plain(&self.overflow).lines().for_each(|line| self.excerpt.hear(line));
        }
        let (scratch, after) = (self.instruments.scratch(), Survey::of(&self.checkout));
        let mut tally = Tally::new(&self.checkout);
        read_events(scratch, &after, &self.diagnosis, &mut tally);
        let is_all_from_files =
            !tally.runners.is_empty() && !scratch.join("cargo-folders").exists();
        if !self.overflow.is_empty() && !is_all_from_files {
            tally.complain("The output is too long to read all test results from it.");
        }
        cargo::read((self.libtest, self.nextest), scratch, &after, &self.diagnosis, &mut tally);

        let is_fresh = |(path, stamp): &(_, _)| self.before.xml_files.get(*path) != Some(*stamp);
        let written =
            after.xml_files.iter().filter(is_fresh).map(|(path, _)| PathBuf::as_path(path));
        let fallback = Some(scratch.join(PYTEST_XML)).filter(|path| path.exists());
        junit::read(written.chain(fallback.as_deref()), &mut tally);
        // Beside another runner, TAP is that runner's own output, or that of one of its tests.
        if tally.runners.is_empty() {
            self.tap.finish(&mut tally);
        }
        if tally.is_empty() {
            self.diagnosis
                .unloaded()
                .iter()
                .for_each(|it| tally.add_unloaded(&it.unit, &it.message));
        }

        let has_ended_early = tally.has_ended_early;
        let has_failed = tally.has_failure() || tally.runners.is_empty() || has_ended_early;
        let excerpt = tally.relative(&self.excerpt.finish(has_failed));
        let mut report = tally.into_report();
        report.excerpt = clip(&excerpt, EXCERPT_BYTES).to_owned();
        report.missing = self.diagnosis.missing(&report, &after, has_ended_early);
        report.idle = idle_make(&report.excerpt);
        let link = after.foreign_package(&self.checkout, &self.others);
        let link = link.map(|path| hook_events::foreign(&path.to_string_lossy()));
        report.foreign = report.foreign.or(link);
        report
    }
}

/// Reads what the hooks and the `go` shim wrote.
fn read_events(scratch: &Path, survey: &Survey, diagnosis: &Diagnosis, tally: &mut Tally) {
    let mut go_runs: Vec<_> = entries(&scratch.join("go")).map(|entry| entry.path()).collect();
    go_runs.retain(|path| path.extension().is_none());
    go_runs.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    let mut room = files::REPORT_BYTES;
    for path in go_runs.into_iter().chain([scratch.join(EVENTS)]) {
        let Some((file, size)) = files::open(&path, room) else {
            return tally.complain("The file of test results was removed or replaced.");
        };
        if size > room {
            tally.complain("There are more test results than can be read.");
        }
        room -= file.limit();
        if path.ends_with(EVENTS) {
            hook_events::read(file, tally);
        } else {
            go::read(file, survey, diagnosis, tally);
        }
    }
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(EXCERPT_BYTES))..]
}
