//! The web app, as the binary serves it.

use crate::fixture::muster;

#[test]
fn pages_are_never_cached_and_hashed_files_always() {
    let muster = muster();
    let server = muster.serve(&[]);
    let get = |path| server.request("GET", path, &[], "");

    let index = get("/").text();
    for path in ["/", "/runs/run_abc/review", "/settings"] {
        let page = get(path);
        assert_eq!((page.status, page.text()), (200, index.clone()));
        assert_eq!(page.header("content-type"), Some("text/html; charset=utf-8"));
        assert_eq!(page.header("cache-control"), Some("no-cache"));
    }
    for (ending, content_type) in [(".js", "text/javascript"), (".css", "text/css")] {
        let mut linked = index.split('"').filter(|part| part.starts_with("/assets/"));
        let file = get(linked.find(|part| part.ends_with(ending)).unwrap());
        assert!(file.header("content-type").unwrap().starts_with(content_type), "{file:?}");
        assert!(file.header("cache-control").unwrap().contains("immutable"));
    }
    for path in ["/assets/gone.js", "/assets/gone", "/robots.txt", "/../package.json"] {
        assert_eq!(get(path).status, 404, "{path}");
    }
}
