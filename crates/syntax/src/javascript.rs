//! Settings files that are written in JavaScript or TypeScript.

use std::ops::Range;

use tree_sitter::Node;

use crate::{Source, children, walk};

impl Source<'_> {
    /// A property of the exported settings with its comma, or the empty place where it would go.
    /// The settings are the first object that has the property outside any other object, or else
    /// the first object that is exported.
    pub fn exported_property(&self, name: &str) -> Option<Range<usize>> {
        let (mut found, mut exported) = (None, None);
        let mut export = 0..0;
        walk(self.tree.root_node(), |node| {
            let text = self.text_of(node);
            if text.starts_with("export default") || text.starts_with("module.exports") {
                export = node.byte_range();
            }
            if node.kind() != "object" {
                return true;
            }
            if export.contains(&node.start_byte()) {
                exported.get_or_insert(node.start_byte() + 1);
            }
            found = found.or_else(|| children(node).into_iter().find(|it| self.is_key(*it, name)));
            false
        });
        let Some(pair) = found else {
            return exported.map(|at| at..at);
        };
        let rest = self.text[pair.end_byte()..].trim_start().strip_prefix(',');
        let end = rest.map_or(pair.end_byte(), |rest| self.text.len() - rest.len());
        Some(pair.start_byte()..end)
    }

    fn is_key(&self, pair: Node, name: &str) -> bool {
        let key = pair.child_by_field_name("key");
        key.is_some_and(|key| self.text_of(key).trim_matches(['"', '\'']) == name)
    }
}
