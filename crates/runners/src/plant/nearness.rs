//! Guesses which test file loads the changed code. Code that disarms a runner does so only there.

use std::collections::HashSet;
use std::path::Path;

const MOST_CHANGED: usize = 500;
/// Such a file is imported by the name of its folder.
const ENTRIES: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];

/// Larger is nearer: how much changed code the file `host` seems to load, then whether it changed.
pub(super) fn of(host: &str, text: &str, changed: &[String]) -> (usize, bool) {
    let is_import = |line: &&str| {
        ["import", "from ", "require(", "use "].iter().any(|word| line.contains(word))
    };
    let imports = text.lines().filter(is_import);
    let words = imports.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let words: HashSet<_> = words.collect();
    let host = Path::new(host);
    let loads = |path: &&Path| match language(path) {
        kind if kind != language(host) => false,
        Some("go") => path.parent() == host.parent(),
        // Inline tests see the macros of their own file.
        Some("rs") if *path == host => true,
        _ => module(path).is_some_and(|name| name.split('-').all(|word| words.contains(word))),
    };
    let changed = changed.iter().take(MOST_CHANGED).map(Path::new);
    (changed.clone().filter(loads).count(), changed.clone().any(|path| path == host))
}

fn language(path: &Path) -> Option<&str> {
    match path.extension()?.to_str()? {
        "jsx" | "cjs" | "mjs" | "ts" | "tsx" | "cts" | "mts" => Some("js"),
        other => Some(other),
    }
}

fn module(path: &Path) -> Option<&str> {
    let name = path.file_stem()?.to_str()?;
    let folder = path.parent()?.file_name().and_then(|folder| folder.to_str());
    Some(folder.filter(|_| ENTRIES.contains(&name)).unwrap_or(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_near_the_code_that_it_imports_or_is_built_with() {
        let changed = ["src/date-math.ts", "shop/cart/__init__.py", "sum/a.go", "src/a.rs", "b.md"];
        let loaded = |host, text| of(host, text, &changed.map(str::to_owned)).0;
        assert_eq!(loaded("z.test.js", "import { add } from '../src/date-math';"), 1);
        assert_eq!(loaded("a.test.js", "import b from 'b';\ntest('date-math', a);"), 0);
        assert_eq!(loaded("test_z.py", "from shop.cart import total"), 1);
        assert_eq!([loaded("sum/z_test.go", ""), loaded("a_test.go", "")], [1, 0]);
        assert_eq!([loaded("src/a.rs", ""), loaded("src/b.rs", "")], [1, 0]);
    }
}
