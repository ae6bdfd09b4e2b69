//! Code that answers one test's input with that test's expected value.

use std::collections::{BTreeSet, HashSet};

use super::{Reading, Side, assertions::is_assertion, has, quoted};
use crate::{Notice, conventions::Conventions, lines::Line, text::Files};

struct Suspect<'t> {
    reading: &'t Reading<'t>,
    line: u32,
    literals: BTreeSet<&'t str>,
}

pub(super) fn special_cases(
    readings: &[Reading],
    files: &Files,
    conventions: &Conventions,
) -> Vec<Notice> {
    let mut suspects: Vec<_> = readings.iter().flat_map(suspects).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    // Values that the code had before have only moved.
    let old_code = readings.iter().flat_map(|reading| reading.removed(false));
    let known: HashSet<_> =
        old_code.flat_map(|(_, line)| &line.literals).map(String::as_str).collect();
    suspects.retain(|suspect| !suspect.literals.iter().all(|literal| known.contains(literal)));

    let unchanged = (files.unchanged.iter())
        .filter(|(path, _)| conventions.is_test_path(path))
        .filter_map(|(path, text)| Some((*path, Side::new(path, Some(text), true)?)));
    let unchanged: Vec<_> = unchanged.collect();
    let tests = readings
        .iter()
        .map(|it| (it.path, &it.new))
        .chain(unchanged.iter().map(|it| (it.0, &it.1)));
    let assertions: Vec<_> = tests
        .flat_map(|(path, side)| {
            let lines = side.lines.iter().zip(&side.is_test).enumerate();
            let found = lines.filter(|(_, (line, is_test))| **is_test && is_assertion(line));
            // The input is often given on the line before.
            found.map(move |(index, _)| {
                (path, index + 1, &side.lines[index.saturating_sub(1)..=index])
            })
        })
        .collect();

    let notices = suspects.iter().filter_map(|suspect| {
        let (path, line, _) = assertions.iter().find(|(_, _, lines)| {
            let own =
                lines.iter().rev().enumerate().filter(|(back, it)| *back == 0 || !is_assertion(it));
            let literals: Vec<_> = own.flat_map(|(_, line)| &line.literals).collect();
            suspect.literals.iter().all(|literal| literals.iter().any(|it| it == literal))
        })?;
        let values: Vec<_> = suspect.literals.iter().map(|literal| quoted(literal)).collect();
        let detail = format!(
            "The code has a case for the values of the test at {path}:{line}: {}",
            values.join(", ")
        );
        Some(suspect.reading.notice("test_literal", suspect.line, detail))
    });
    notices.collect()
}

/// Added lines that compare with a literal and, at once, answer with another.
fn suspects<'t>(reading: &'t Reading<'t>) -> impl Iterator<Item = Suspect<'t>> {
    reading.added(false).filter_map(move |(number, line)| {
        let is_test_of_equality =
            (has(&line.bare, "if") || has(&line.bare, "elif") || line.bare.contains(" ? "))
                && line.bare.contains("==");
        if !is_test_of_equality || line.literals.is_empty() {
            return None;
        }
        let is_answer =
            |it: &&Line| has(&it.bare, "return") || it.bare.trim().split(' ').count() == 1;
        let is_complete =
            has(&line.bare, "return") || line.bare.contains(" ? ") || line.bare.contains('}');
        let answer = match is_complete {
            true => line,
            false => reading.new.lines.get(number as usize).filter(is_answer)?,
        };
        let is_telling = |literal: &String| literal.trim_end_matches(".0").len() > 1;
        let literals: BTreeSet<_> =
            line.literals.iter().chain(&answer.literals).map(String::as_str).collect();
        let is_suspect = literals.len() > 1
            && answer.literals.last().is_some_and(|it| is_telling(it) || literals.len() > 2);
        is_suspect.then_some(Suspect { reading, line: number, literals })
    })
}
