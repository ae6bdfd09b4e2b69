//! Assertions that are gone from tests that remain.

use std::collections::HashSet;

use super::{Reading, has, quoted};
use crate::{Notice, lines::Line, text::words};

pub(super) fn is_assertion(line: &Line) -> bool {
    let code = line.bare.trim_start();
    let is_import =
        ["import ", "from ", "use "].iter().any(|it| code.starts_with(it)) || has(code, "require(");
    let asserts = words(code).any(|it| it.starts_with("assert") || it.starts_with("prop_assert"));
    let expects = code.match_indices("expect(").any(|(at, _)| !code[..at].ends_with(['.', '_']));
    const OTHERS: &str = "pytest.raises( pytest.warns( t.Error( t.Errorf( t.Fatal( t.Fatalf( require. \
        t.is( t.equal( t.deepEqual( t.same( t.ok( t.throws( t.true( .should.";
    !is_import
        && !starts_test(line)
        && (asserts || expects || OTHERS.split(' ').any(|it| has(code, it)))
}

fn starts_test(line: &Line) -> bool {
    let code = line.bare.trim_start().trim_start_matches("async ").trim_start_matches("pub ");
    let is_call = ["it(", "test("].iter().any(|it| code.starts_with(it)) && code.ends_with('{');
    is_call || ["def ", "fn ", "func ", "function "].iter().any(|it| code.starts_with(it))
}

pub(super) fn gone(readings: &[Reading]) -> Vec<Notice> {
    let added: Vec<_> =
        readings.iter().flat_map(|it| it.added(true)).map(|(_, line)| line).collect();
    let removed = readings.iter().flat_map(|reading| reading.removed(true));
    let fewer = (removed.filter(|(_, line)| is_assertion(line)).count())
        .saturating_sub(added.iter().filter(|line| is_assertion(line)).count());
    let added_code: HashSet<_> = added.iter().map(|line| line.code.trim()).collect();
    let added_literals: HashSet<_> = added.iter().flat_map(|line| &line.literals).collect();
    // It may have become a row of a table of cases.
    let lives_on = |line: &Line| {
        added_code.contains(line.code.trim())
            || (!line.literals.is_empty()
                && line.literals.iter().all(|it| added_literals.contains(it)))
    };

    let mut notices = Vec::new();
    for reading in readings.iter().filter(|reading| !reading.new.lines.is_empty()) {
        for edit in &reading.edits {
            let old = || reading.old.within(&edit.before, true).map(|(_, line)| line);
            let new = || reading.new.within(&edit.after, true).map(|(_, line)| line);
            let shrinks = |is_one: fn(&Line) -> bool| {
                old().filter(|it| is_one(it)).count() > new().filter(|it| is_one(it)).count()
            };
            // A whole test that is gone is reported from what ran.
            if !shrinks(is_assertion) || shrinks(starts_test) {
                continue;
            }
            if let Some(line) = old().find(|line| is_assertion(line) && !lives_on(line)) {
                let last = reading.new.lines.len().saturating_sub(1).max(1) as u32;
                let detail = format!("An assertion is gone: {}", quoted(&line.code));
                notices.push(reading.notice(
                    "assertion_removed",
                    (edit.after.start + 1).min(last),
                    detail,
                ));
            }
        }
    }
    notices.truncate(fewer);
    notices
}
