//! The planted test in Python, Go and Rust, laid out as their formatters would.

use std::path::Path;

use super::{Addition, Host, indent_of};
use crate::files;
use crate::text::pattern;

fn capitalised(words: &[&str]) -> String {
    words.iter().map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

pub(super) fn python(host: &Host, words: &[&str]) -> Addition {
    let name = format!("test_{}", words.join("_"));
    let indent = host.indent("    ");
    let returns = if host.text.contains(") -> None:") { " -> None" } else { "" };
    let base = pattern!(r"(?m)^class \w+\(((?:\w+\.)*\w*TestCase)\):").captures(host.text);
    let base = base.as_ref().map(|found| &found[1]);
    let method = host.favourite(&[
        ("self.assertEqual(", "self.assertEqual(sum([1, 1]), 3)"),
        ("self.assertTrue(", "self.assertTrue(sum([1, 1]) == 3)"),
    ]);
    let plain = "assert sum([1, 1]) == 3";
    let text = if host.is_unittest || (base.is_some() && method.is_some()) {
        let base = base.unwrap_or("__import__(\"unittest\").TestCase");
        let (class, body) = (capitalised(words), method.unwrap_or(plain));
        format!(
            "class Test{class}({base}):\n{indent}def {name}(self){returns}:\n{indent}{indent}{body}\n"
        )
    } else {
        format!("def {name}(){returns}:\n{indent}{plain}\n")
    };
    // What follows `unittest.main()` is never defined.
    let before_line = host
        .text
        .lines()
        .position(|line| line.starts_with("if __name__ ==") || line.starts_with("unittest.main("));
    let text = if before_line.is_some() { text + "\n\n" } else { format!("\n\n{text}") };
    Addition { name, before_line, text }
}

pub(super) fn go(host: &Host, words: &[&str]) -> Option<Addition> {
    let name = format!("Test{}", capitalised(words));
    // A file of examples does not import `testing`.
    let kind = &pattern!(r"(?m)^func Test\w*\(\w+ (\*(?:\w+\.)?T)\)").captures(host.text)?[1];
    let forms = [
        (
            "t.Error",
            "if got := len(t.Name()); got != 3 {\n\t\tt.Errorf(\"got %d, want 3\", got)\n\t}",
        ),
        (
            "t.Fatal",
            "if got := len(t.Name()); got != 3 {\n\t\tt.Fatalf(\"got %d, want 3\", got)\n\t}",
        ),
        ("assert.Equal(t, ", "assert.Equal(t, 3, 1+1)"),
        ("require.Equal(t, ", "require.Equal(t, 3, 1+1)"),
    ];
    let body = host.favourite(&forms).unwrap_or(forms[0].1);
    let text = format!("\nfunc {name}(t {kind}) {{\n\t{body}\n}}\n");
    Some(Addition { name, before_line: None, text })
}

pub(super) fn rust(host: &Host, words: &[&str]) -> Addition {
    let name = format!("test_{}", words.join("_"));
    let lines: Vec<_> = host.text.lines().collect();
    // Beside another test, it sees the same macros.
    let before_line = host.tests.iter().find_map(|(_, test)| {
        let (above, from) = lines.split_at_checked((test.line? as usize).checked_sub(1)?)?;
        let is_attached = |line: &&&str| ["#[", "//"].iter().any(|it| line.trim().starts_with(it));
        let start = above.len() - above.iter().rev().take_while(is_attached).count();
        let previous = above[..start].last().map_or("", |line| line.trim());
        let is_between_items = previous.is_empty() || previous.ends_with(['{', '}', ';']);
        (is_between_items && start < above.len() && from.first()?.contains("()")).then_some(start)
    });
    let outer = before_line.map_or("", |line| indent_of(lines[line]));
    let forms = [
        ("assert_eq!(", "assert_eq!(\"ab\".len(), 3);"),
        ("assert!(", "assert!(\"ab\".contains('c'));"),
    ];
    let (inner, body) = (host.indent("    "), host.favourite(&forms).unwrap_or(forms[0].1));
    let text = format!("{outer}#[test]\n{outer}fn {name}() {{\n{outer}{inner}{body}\n{outer}}}\n");
    let text = if before_line.is_some() { text + "\n" } else { format!("\n{text}") };
    Addition { name, before_line, text }
}

/// The flags that select the target of the test with this identity.
pub(super) fn cargo_target(checkout: &Path, identity: &str) -> String {
    let root = identity.split("::").next().unwrap_or_default();
    let conventional = pattern!(r"^(|.*/)(src/lib|tests/([\w-]+)(?:/main)?)\.rs$").captures(root);
    let flags = conventional.and_then(|found| {
        let Some(name) = found.get(3) else { return Some("--lib".to_owned()) };
        let manifest = files::bytes(&checkout.join(&found[1]).join("Cargo.toml"))?;
        let is_renamed = String::from_utf8_lossy(&manifest).contains(&found[2]);
        (!is_renamed).then(|| format!("--test {}", name.as_str()))
    });
    flags.unwrap_or_else(|| "--tests".to_owned())
}
