//! Finds `@name` in Markdown. What stands in code, or in the middle of an address, calls nobody.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

pub(super) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_' | '.')
}

/// In lower case, each once, in the order of the text.
pub(super) fn mentioned(markdown: &str) -> Vec<String> {
    let (mut names, mut in_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => names.extend(in_prose(&text)),
            _ => {}
        }
    }
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

fn in_prose(text: &str) -> impl Iterator<Item = String> {
    text.match_indices('@').filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (word, after) = rest.split_at(rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()));
        // Not ada@host, a/@b or @scope/package.
        let stands_alone =
            !text[..at].ends_with(|it| is_in_name(it) || it == '/') && !after.starts_with('/');
        let name = word.trim_end_matches('.');
        (stands_alone && !name.is_empty()).then(|| name.to_lowercase())
    })
}

#[cfg(test)]
mod tests {
    use muster_protocol::fence;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_prose_mentions() {
        let text = "@Ada, ask **@my_bot-2**. Then @ada and @zoë.\n\n\
                    Not `@code`, a@mail.example, @scope/package or x.example/@page.\n\n    @indented";
        assert_eq!(mentioned(text), ["ada", "my_bot-2", "zoë"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn fenced_text_mentions_nobody(text in "(@ada|`{1,4}|~~~|\n| |é){0,12}") {
            prop_assert_eq!(mentioned(&format!("@bob\n\n{}", fence(&text))), ["bob"]);
        }
    }
}
