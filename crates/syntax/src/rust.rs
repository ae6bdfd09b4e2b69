//! The items of a Rust file.

use std::ops::Range;

use tree_sitter::Node;

use crate::{Source, children};

/// Modules that are nested deeper are not looked into.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Module,
    /// An `impl` or a trait.
    Block,
    Function,
    Use,
    MacroCall,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// An `impl` is named by its header, and a `use` by its argument, without spaces.
    pub name: String,
    /// Outer and inner ones, without spaces or brackets, such as `cfg(test)`.
    pub attributes: Vec<String>,
    /// With its attributes, and the comments just above it.
    pub range: Range<usize>,
    /// Between the braces of a module or block.
    pub body: Option<Range<usize>>,
    /// An earlier item. The first item is the file itself, and has none.
    pub parent: Option<usize>,
}

impl Source<'_> {
    /// Siblings are adjacent, in the order of the text. Functions are not looked into.
    pub fn items(&self) -> Vec<Item> {
        let whole = 0..self.text.len();
        let mut items = vec![Item {
            kind: ItemKind::Module,
            name: String::new(),
            attributes: Vec::new(),
            range: whole.clone(),
            body: Some(whole),
            parent: None,
        }];
        let mut bodies = vec![(0, self.tree.root_node(), 0)];
        while let Some((parent, body, depth)) = bodies.pop() {
            let mut attributes = Vec::new();
            // The attributes and comments that may belong to the next item.
            let mut lead: Option<Range<usize>> = None;
            let mut is_attached = false;
            for node in children(body) {
                let text = self.text_of(node);
                let range = node.start_byte()..node.start_byte() + text.trim_end().len();
                let is_apart = |lead: &Range<usize>| {
                    self.text[lead.end..range.start].matches('\n').nth(1).is_some()
                };
                let earlier = lead.take().filter(|lead| is_attached || !is_apart(lead));
                let start = earlier.as_ref().map_or(range.start, |lead| lead.start);
                match node.kind() {
                    "inner_attribute_item" => items[parent].attributes.push(attribute(text)),
                    "attribute_item" => {
                        attributes.push(attribute(text));
                        (lead, is_attached) = (Some(start..range.end), true);
                    }
                    "line_comment" | "block_comment" => {
                        let before = self.text[..range.start].trim_end_matches([' ', '\t']);
                        let is_alone = before.is_empty() || before.ends_with('\n');
                        let is_inner = text.starts_with("//!") || text.starts_with("/*!");
                        is_attached |= text.starts_with("/**")
                            || (text.starts_with("///") && !text.starts_with("////"));
                        lead = (is_attached || (is_alone && !is_inner)).then_some(start..range.end);
                    }
                    "empty_statement" => {
                        let last = items.last_mut().filter(|last| last.parent == Some(parent));
                        last.into_iter().for_each(|last| last.range.end = range.end);
                    }
                    _ => {
                        let (kind, name) = self.identify(node);
                        let has_items = matches!(kind, ItemKind::Module | ItemKind::Block);
                        let body = node.child_by_field_name("body").filter(|_| has_items);
                        if let Some(body) = body.filter(|_| depth < MAX_DEPTH) {
                            bodies.push((items.len(), body, depth + 1));
                        }
                        items.push(Item {
                            kind,
                            name,
                            attributes: std::mem::take(&mut attributes),
                            range: start..range.end,
                            body: body.map(|body| body.start_byte() + 1..body.end_byte() - 1),
                            parent: Some(parent),
                        });
                        is_attached = false;
                    }
                }
            }
        }
        items
    }

    fn identify(&self, node: Node) -> (ItemKind, String) {
        let node = match node.kind() {
            "expression_statement" => node.named_child(0).unwrap_or(node),
            _ => node,
        };
        let field = |name| node.child_by_field_name(name).map_or("", |it| self.text_of(it));
        let (kind, name) = match node.kind() {
            "mod_item" => (ItemKind::Module, field("name")),
            "trait_item" => (ItemKind::Block, field("name")),
            "impl_item" => (
                ItemKind::Block,
                self.text_of(node).strip_suffix(field("body")).unwrap_or_default(),
            ),
            "function_item" => (ItemKind::Function, field("name")),
            "use_declaration" => (ItemKind::Use, field("argument")),
            "macro_invocation" => (ItemKind::MacroCall, field("macro")),
            _ => (ItemKind::Other, field("name")),
        };
        (kind, name.split_whitespace().collect())
    }
}

fn attribute(text: &str) -> String {
    let packed: String = text.split_whitespace().collect();
    let inside = packed.trim_start_matches(['#', '!']).strip_prefix('[');
    inside.and_then(|inside| inside.strip_suffix(']')).unwrap_or_default().to_owned()
}
