//! Names made from a task's words.

use muster_protocol::RunId;

const TITLE_CHARACTERS: usize = 72;
const SLUG_BYTES: usize = 32;
const SUFFIX_BYTES: usize = 5;

/// The task's first line, cut at a word.
pub(crate) fn title(task: &str) -> String {
    let line = task.trim_start_matches('\u{feff}').trim().lines().next().unwrap_or_default();
    let line = line
        .strip_prefix('#')
        .map(|rest| rest.trim_start_matches('#'))
        .filter(|rest| rest.starts_with(' '))
        .unwrap_or(line);
    let line = line.replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let Some((end, _)) = line.char_indices().nth(TITLE_CHARACTERS) else { return line };
    let kept = &line[..line.floor_char_boundary(end - 1)];
    format!(
        "{}…",
        kept.rsplit_once(' ')
            .map(|(words, _)| words)
            .filter(|words| words.len() > end / 2)
            .unwrap_or(kept)
    )
}

/// The end of the run's id keeps two runs of one task apart, even when they start together.
pub(crate) fn branch(title: &str, run: &RunId) -> String {
    let mut name = String::new();
    for word in title
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        if name.len() + word.len() > SLUG_BYTES {
            break;
        }
        name.push_str(&word.to_ascii_lowercase());
        name.push('-');
    }
    let id = run.as_str();
    format!("muster/{name}{}", &id[id.len().saturating_sub(SUFFIX_BYTES)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_short_line_in_any_script() {
        assert_eq!(title("\u{feff}\r\n## Fix\tthe  rounding\r\nMore."), "Fix the rounding");
        assert_eq!(title("#12 fails \u{1b}[2J"), "#12 fails [2J");
        assert_eq!(title(&"word ".repeat(30)), format!("{}…", ["word"; 14].join(" ")));
        assert_eq!(title(&"語".repeat(99)), format!("{}…", "語".repeat(71)));
    }

    #[test]
    fn a_branch_name_is_always_valid() {
        let run = "run_0123456789".parse().unwrap();
        assert_eq!(
            branch("Fix `total()`.lock: it's off by one cent, sometimes", &run),
            "muster/fix-total-lock-it-s-off-by-one-56789"
        );
        assert_eq!(branch("丸めを直す", &run), "muster/56789");
    }
}
