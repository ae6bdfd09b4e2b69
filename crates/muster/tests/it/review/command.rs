//! `muster review`.

use super::*;
use crate::fixture::{assert_holds, failure, landing_page};

fn review_args<'a>(extra: &[&'a str]) -> Vec<&'a str> {
    [&["review", "--no-open", "--json", "--listen", "0"], extra].concat()
}

#[test]
fn it_keeps_serving_and_a_second_one_joins_it_and_ends() {
    let repo = branched();
    repo.write("src/a & b.txt", "new\n");
    repo.commit("Add");
    let muster = muster().current_dir(repo.path().join("src"));
    let server = Server::ready(muster.spawn(&review_args(&[])));
    let line = server.process.wait_for_stdout("\n");
    let id = serde_json::from_str::<Value>(&line).unwrap()["reviewId"].clone();
    let review = Review::new(&server, &id);
    assert_eq!(landing_page(&server, &line), format!("/reviews/{}", review.id));
    assert_eq!(review.changes(""), ["added src/a & b.txt +1 -0"]);

    let args = review_args(&["a & b.txt", "--base", "work", "--head", "main", "--direct"]);
    let second = muster.cli(&args).expect_code(0);
    assert_eq!(second.json()["reviewId"], id);
    assert_eq!(
        landing_page(&server, &second.stdout),
        format!("/reviews/{}?file=src%2Fa+%26+b.txt", review.id)
    );
    assert_eq!(review.changes(""), ["deleted src/a & b.txt +0 -1"]);

    let plain = muster.cli(&review_args(&["--folder"])).expect_code(0).json();
    let tree = ok(Review::new(&server, &plain["reviewId"]).get("tree"));
    assert_eq!(tree["entries"][0]["name"], "a & b.txt");
    repo.write("src/add/sum.txt", "");
    let named_like_a_command =
        muster.cli(&review_args(&["./add", "--folder"])).expect_code(0).json();
    let tree = ok(Review::new(&server, &named_like_a_command["reviewId"]).get("tree"));
    assert_eq!(tree["entries"][0]["name"], "sum.txt");
    assert_holds(&muster.cli(&["review", "--no-open"]).expect_code(0).stdout, &["/sign-in?"]);
    assert_eq!(server.terminate().expect_code(0).stdout, line);
}

#[test]
fn bad_input_is_named_and_leaves_no_hub() {
    let repo = branched();
    repo.git(&["switch", "--quiet", "--orphan", "apart"]);
    repo.commit("Unrelated");
    let muster = muster().current_dir(repo.path());
    let (home, plain) = (muster.user_home(), muster.scratch());
    for (args, code, words) in [
        (&["absent"][..], "invalid_target", "absent"),
        (&[path_text(&home)], "invalid_target", "home"),
        (&["--base", "nowhere"], "unknown_ref", "nowhere"),
        (&["--head", "nowhere"], "unknown_ref", "nowhere"),
        (&["--base", "main"], "no_merge_base", "main"),
        (&[path_text(&plain), "--base", "main"], "not_git", "repository"),
        (&["--folder", "--base", "main"], "invalid_request", "--folder"),
    ] {
        assert_holds(&failure(muster.cli(&review_args(args)), 2, code), &[words]);
        assert!(!muster.home().join("hub.sock").exists(), "{args:?}");
    }
    assert_eq!(muster.cli(&["api", "GET", "W/reviews"]).json()["reviews"], json!([]));
}
