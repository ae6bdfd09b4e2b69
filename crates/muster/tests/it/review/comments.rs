//! Comments, as their code moves.

use super::*;
use crate::fixture::assert_holds;

#[test]
fn a_comment_follows_its_code_or_says_that_it_is_outdated() {
    let (hub, repo) = (Hub::new(), branched());
    edit(&repo, "a.txt", "line 10", "ten\nand a half");
    let review = hub.open(repo.path());
    for spot in
        [json!({ "line": 10, "endLine": 11 }), json!({ "line": 10, "side": "old" }), json!({})]
    {
        let mut comment = json!({ "path": "a.txt", "text": "Why?" });
        comment.as_object_mut().unwrap().extend(spot.as_object().unwrap().clone());
        ok(review.post("comments", comment));
    }
    edit(&repo, "a.txt", "line 1", "above\nline 1");
    assert_eq!(review.places(""), ["current a.txt:11-12", "current a.txt:10-10", "current a.txt"]);

    repo.commit("Ours");
    on_main(&repo, || edit(&repo, "a.txt", "line 5", "theirs\nline 5"));
    repo.git(&["rebase", "--quiet", "main"]);
    repo.git(&["mv", "a.txt", "z.txt"]);
    let hub = hub.crash();
    let review = hub.open(repo.path());
    assert_eq!(review.places(""), ["current z.txt:12-13", "current z.txt:11-11", "current z.txt"]);

    edit(&repo, "z.txt", "and a half", "and a quarter");
    assert_eq!(review.places("")[0], "outdated z.txt:12-12");
    let prompt = ok(review.post("prompt", json!({})));
    assert_holds(
        text(&prompt["text"]),
        &["`z.txt:12`\n\nOutdated", "ten\nand a half\n", "removed lines"],
    );
    assert_eq!(review.places("headRef=main")[0], "elsewhere a.txt:10-11");
}

#[test]
fn a_comment_is_answered_resolved_and_kept_when_its_folder_leaves_the_list() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("b.txt", "edited\n");
    let review = hub.open(repo.path());
    let on_line =
        |line| review.post("comments", json!({ "path": "b.txt", "line": line, "text": "Why?" }));
    refused(on_line(2), "invalid_request", "it has 1");
    let comment = format!("comments/{}", text(&ok(on_line(1))["id"]));
    ok(review.post(&format!("{comment}/replies"), json!({ "text": "Speed" })));
    let resolve = ["api", "PATCH", &review.path(&comment), "--data", r#"{"resolved": true}"#];
    hub.muster.cli(&resolve).expect_code(0);
    assert_eq!(ok(review.post("prompt", json!({})))["comments"], 0);

    ok(hub.server.delete(&format!("W/reviews/{}", review.id)));
    let kept = &ok(hub.open(repo.path()).get("comments?baseRef=gone"))["comments"][0];
    assert_eq!(
        json!([kept["resolved"], kept["place"], kept["remarks"][1]["text"]]),
        json!([true, null, "Speed"])
    );
}
