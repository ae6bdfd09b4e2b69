//! Prompts are template files. Text from outside goes through the `fence` filter, which marks it as
//! data in a block that it cannot close.

use minijinja::{Environment, UndefinedBehavior, syntax::SyntaxConfig, value::Serde};
use muster_protocol::{Error, fence};
use serde::Serialize;

pub fn render(template: &str, values: &impl Serialize) -> Result<String, Error> {
    let failed = |cause: minijinja::Error| {
        Error::internal(format!("A prompt could not be written: {cause}."))
    };
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build().map_err(failed)?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("fence", |text: String| fence(&text));
    Ok(environment.render_str(template, Serde(values)).map_err(failed)?.trim().to_owned())
}

/// The reason in an answer whose last line starts with `BLOCKED:`, in plain or bold type.
pub(crate) fn blocked_reason(answer: &str) -> Option<&str> {
    let last_line = answer.trim_end().lines().next_back()?;
    let reason = last_line.trim_start_matches([' ', '*', '`']).strip_prefix("BLOCKED:")?;
    Some(reason.trim_matches([' ', '*']))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_the_last_line_can_block() {
        assert_eq!(blocked_reason("I looked.\r\nBLOCKED: no key\r\n\r\n"), Some("no key"));
        assert_eq!(blocked_reason("**BLOCKED:** no key"), Some("no key"));
        assert_eq!(blocked_reason("BLOCKED: at first\nThen it worked."), None);
        assert_eq!(blocked_reason("I was not BLOCKED: it works"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn fenced_text_stays_whole_and_inside(text in r"(`{1,6}|\n|\{\{ x \}\}|<a>){0,12}\.") {
            let rendered = render("{{ text | fence }}", &serde_json::json!({ "text": text })).unwrap();
            let bar = rendered.lines().next_back().unwrap();
            prop_assert!(!text.contains(bar));
            prop_assert_eq!(&rendered, &format!("{bar}text\n{text}\n{bar}"));
        }
    }
}
