//! The stretches of a file that are not plain code: comments and literals.

use std::{collections::HashSet, ops::Range};

use tree_sitter::Node;

use crate::{Language, Source, children, walk};

/// Comments that a compiler, a type checker, a linter or a runner obeys.
const DIRECTIVES: &str = "#! //go: //export //line +build //nolint <reference @ts- @jsx @flow \
    @type @param{ @returns{ @template @satisfies @import @jest- @vitest- @vite- eslint biome-ignore \
    prettier-ignore istanbul c8ignore v8ignore webpack __PURE__ sourceMappingURL #type: noqa pragma \
    pylint: mypy: pyright: ruff: #fmt: coding: coding= #///";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    /// Prose, which no tool acts on. Python's docstrings count.
    Comment,
    /// A comment that a runner may execute.
    Doctest,
    String,
    Number,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: SpanKind,
    pub range: Range<usize>,
}

impl Source<'_> {
    /// In order, without overlaps. A comment that is a directive counts as code.
    pub fn spans(&self) -> Vec<Span> {
        let is_python = self.language == Language::Python;
        let has_docstrings = is_python && !self.text.contains("__doc__");
        let has_c_in_comments = self.language == Language::Go && self.text.contains("import \"C\"");
        let mut docstrings = HashSet::new();
        let mut is_fenced = false;
        let mut spans = Vec::new();
        walk(self.tree.root_node(), |node| {
            if has_docstrings {
                docstrings.extend(docstring_of(node).map(|string| string.id()));
            }
            let text = self.text_of(node);
            let kind = match node.kind() {
                _ if !node.is_named() => return false,
                "line_comment" | "block_comment" => Some(rust_comment(text, &mut is_fenced)),
                "comment" => {
                    (!has_c_in_comments && !is_directive(text)).then_some(SpanKind::Comment)
                }
                "string" if docstrings.contains(&node.id()) => {
                    Some(if text.contains(">>>") { SpanKind::Doctest } else { SpanKind::Comment })
                }
                "string"
                | "string_literal"
                | "raw_string_literal"
                | "interpreted_string_literal"
                | "template_string"
                | "char_literal"
                | "rune_literal"
                | "regex"
                | "jsx_text" => Some(SpanKind::String),
                "number" | "integer" | "float" | "integer_literal" | "int_literal"
                | "float_literal" => Some(SpanKind::Number),
                _ => return true,
            };
            let range = node.start_byte()..node.start_byte() + text.trim_end().len();
            spans.extend(kind.map(|kind| Span { kind, range }));
            false
        });
        spans
    }
}

fn docstring_of(node: Node) -> Option<Node> {
    let body = match node.kind() {
        "module" => node,
        "function_definition" | "class_definition" => node.child_by_field_name("body")?,
        _ => return None,
    };
    let first = children(body).into_iter().find(|child| child.kind() != "comment")?;
    let is_lone = first.kind() == "expression_statement" && first.child_count() == 1;
    first.child(0).filter(|string| is_lone && string.kind() == "string")
}

fn is_directive(comment: &str) -> bool {
    let packed: String = comment.split_whitespace().collect();
    DIRECTIVES.split_whitespace().any(|directive| packed.contains(directive))
}

fn rust_comment(text: &str, is_fenced: &mut bool) -> SpanKind {
    let has_fence = text.contains("```") || text.contains("~~~");
    let is_example = match text.strip_prefix("///").or_else(|| text.strip_prefix("//!")) {
        Some(line) => {
            *is_fenced ^= has_fence;
            *is_fenced || has_fence || line.starts_with("     ")
        }
        None => has_fence && (text.starts_with("/**") || text.starts_with("/*!")),
    };
    if is_example { SpanKind::Doctest } else { SpanKind::Comment }
}
