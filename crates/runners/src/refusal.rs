//! Package managers and build tools that stop before any test, through no fault of the code's.

use crate::text::pattern;

/// Each picks or fetches a version of itself, or needs a runtime, before it does anything.
const LAUNCHERS: [&str; 16] = [
    "npm", "npx", "pnpm", "yarn", "bun", "uv", "poetry", "python", "python3", "cargo", "mvn",
    "mvnw", "gradle", "gradlew", "bundle", "dotnet",
];

/// If `command` begins with such a tool: a call of it that fails only when it cannot start at all.
pub fn version_call(command: &str) -> Option<String> {
    let start = pattern!(r"^(?:\w+=[\w./:-]* +)*(?:[\w./-]*/)?(\w+)(?: |$)").captures(command)?;
    let question = match &start[1] {
        "go" => "version",
        tool if LAUNCHERS.contains(&tool) => "--version",
        _ => return None,
    };
    Some(format!("{} {question}", start[0].trim_end()))
}

/// The line in which a tool says that it cannot get a dependency, or is too old or new itself.
pub(crate) fn refusal(output: &str) -> Option<String> {
    let refusal = pattern!(
        r#"(?x) ^error:\ failed\ to\ (?:get\ `|download\b|load\ source\b)
        | ^error:\ (?:rustc\ \S+\ is\ not\ supported|package\ .*\ requires\ rustc|linker\ .*\ not\ found)
        | ^feature\ `edition\d+`\ is\ required
        | ^(?:go:|\S+\.go:\d+:\d+:)\ \S+@v.*(?:dial\ tcp|lookup\ disabled|\ reading\ http)
        | ^(?:go:\ .*\ requires\ go\ >=|note:\ module\ requires\ Go\ )
        | ^\[ERROR\].*(?:Could\ not\ resolve\ dependencies|could\ not\ be\ resolved|Non-resolvable\ \w+\ POM)
        | (?:invalid\ (?:source|target)\ release:|release\ version\ \d+\ not\ supported)
        | ^>\ (?:Could\ not\ resolve\ all\ |Cannot\ find\ a\ Java\ installation|No\ matching\ toolchains)
        | ^Plugin\ \[id:\ .*\ was\ not\ found
        | ERR_PNPM_(?:UNSUPPORTED_ENGINE|BAD_PM_VERSION) | ^ERROR\ +Refusing\ to\ run\ pnpm
        | ^error\ .*The\ engine\ "\w+"\ is\ incompatible
        | ^Usage\ Error:\ Couldn't\ find\ the\ node_modules\ state\ file
        | ^Internal\ Error:\ .*doesn't\ seem\ to\ be\ present\ in\ your\ lockfile
        | ^error:\ (?:No\ interpreter\ found|Failed\ to\ (?:fetch|download)\b)
        | \(Bundler::GemNotFound\) | ^Could\ not\ find\ .*\ in\ (?:locally\ installed\ gems|any\ of\ the\ sources)
        | :\ error\ (?:NU1101|NU1301|NETSDK1045):"#
    );
    let line = output.lines().map(str::trim).find(|line| refusal.is_match(line))?;
    Some(format!("No test was reached: {}", line.trim_start_matches(['>', ' '])))
}

/// Make takes a folder called `test` for that target's finished product, and exits with 0.
pub(crate) fn idle_make(output: &str) -> Option<String> {
    let idle = pattern!(
        r"(?x) \A g?make:\ (?:Nothing\ to\ be\ done\ for\ )?[`'](tests?|check)'(?:\ is\ up\ to\ date)?\.\s*\z"
    );
    let target = &idle.captures(output)?[1];
    Some(format!("Make ran nothing for `{target}`. It needs a recipe, and a place in `.PHONY`."))
}
