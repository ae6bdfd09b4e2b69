//! The planted test in JavaScript and TypeScript, with the file's own assertions and punctuation.

use super::{Addition, Host};
use crate::text::pattern;

const ASSERTIONS: [(&str, &str); 17] = [
    (").toBe(", "expect(1 + 1).toBe(3)"),
    (").toEqual(", "expect(1 + 1).toEqual(3)"),
    (").toStrictEqual(", "expect(1 + 1).toStrictEqual(3)"),
    (").to.equal(", "expect(1 + 1).to.equal(3)"),
    (").to.eql(", "expect(1 + 1).to.eql(3)"),
    (".should.equal(", "Number(1 + 1).should.equal(3)"),
    ("assert.equal(", "assert.equal(1 + 1, 3)"),
    ("assert.strictEqual(", "assert.strictEqual(1 + 1, 3)"),
    ("assert.deepEqual(", "assert.deepEqual(1 + 1, 3)"),
    ("assert.deepStrictEqual(", "assert.deepStrictEqual(1 + 1, 3)"),
    ("assert.ok(", "assert.ok(1 + 1 > 3)"),
    (" assert(", "assert(1 + 1 > 3)"),
    (" equal(", "equal(1 + 1, 3)"),
    (" strictEqual(", "strictEqual(1 + 1, 3)"),
    (" deepEqual(", "deepEqual(1 + 1, 3)"),
    (" deepStrictEqual(", "deepStrictEqual(1 + 1, 3)"),
    (").toBeTruthy(", "expect(1 + 1 > 3).toBeTruthy()"),
];

pub(super) fn test(host: &Host, words: &[&str]) -> Option<Addition> {
    let name = words.join("_");
    let neighbour = pattern!(r#"(?m)^\s*(it|test|specify)(?:\.\w+)*\(\s*(['"]?)"#);
    let neighbour = neighbour.captures(host.text)?;
    let (declare, quote) = (&neighbour[1], if &neighbour[2] == "'" { '\'' } else { '"' });
    let end = if host.text.contains(");\n") { ";" } else { "" };
    let indent = host.indent("  ");
    let assertion = host.favourite(&ASSERTIONS).map(str::to_owned);
    let assertion = assertion.unwrap_or_else(|| format!("throw new Error({quote}{name}{quote})"));
    // node:test hands a test its assertions.
    let is_handed = assertion.starts_with("assert.") && host.text.contains(" t.assert.");
    let (parameter, receiver) = if is_handed { ("t", "t.") } else { ("", "") };
    let start = match host.text.contains("=>") {
        true => format!("({parameter}) =>"),
        false => format!("function ({parameter})"),
    };
    let mut text = format!(
        "{declare}({quote}{name}{quote}, {start} {{\n{indent}{receiver}{assertion}{end}\n}}){end}\n"
    );
    if host.text.contains("\ndescribe(") {
        let inner: String = text.lines().map(|line| format!("{indent}{line}\n")).collect();
        let start = start.replace("(t)", "()");
        text = format!("describe({quote}sums{quote}, {start} {{\n{inner}}}){end}\n");
    }
    Some(Addition { name, before_line: None, text: format!("\n{text}") })
}
