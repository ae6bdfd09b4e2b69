use super::*;

#[test]
fn the_terminal_gets_sentences_and_progress_goes_to_standard_error() {
    let output = Scene::fixed().cli(&["--hunks"]).expect_code(0);
    let expected = "
Verified. The checks pass, and they need this change.
  ✓ 2 tests pass in `sh test.sh`.
  ✓ `adds` fails without this change.
  ✓ The original test still passes.

Hunks
  ✓ sum.sh:1  a test needs it
";
    assert_eq!(output.stdout, expected);
    assert_holds(&output.stderr, &["Comparing the working tree with main", "Testing the base."]);
}

#[test]
fn markdown_shows_the_failing_part_of_a_long_log_and_keeps_names_as_text() {
    let noise = ("tests/zz-noise", "seq 20000\n");
    let scene = Scene::new().with(&[("tests/<b>`x`", "echo 'Error: wrong sum'; false\n"), noise]);
    let markdown = scene.cli(&["--markdown"]).expect_code(1).stdout;
    assert_holds(
        &markdown,
        &["### Muster: Failed", "- ✗ `<b>'x'` fails.", "<details>", "Error: wrong sum"],
    );
    assert!(markdown.len() < 12_000);
}
