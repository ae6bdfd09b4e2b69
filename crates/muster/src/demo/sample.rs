//! The demo's repository. Each demo gets a new one, so an earlier one is never touched.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use muster_process::{Program, Programs};
use muster_protocol::{Error, ErrorCode};

use crate::home::Home;

pub const SCRIPT_NAME: &str = "slug.sh";
pub const SCRIPT: &str = include_str!("sample/slug.sh");
pub const TESTS_NAME: &str = "test.sh";
pub const TESTS: &str = include_str!("sample/test.sh");

const FILES: [(&str, &str); 4] = [
    ("README.md", include_str!("sample/README.md")),
    (SCRIPT_NAME, SCRIPT),
    (TESTS_NAME, TESTS),
    (".muster/config.json", "{\n  \"check\": \"sh test.sh\"\n}\n"),
];
const IDENTITY: [(&str, &str); 2] =
    [("user.name", "Muster demo"), ("user.email", "demo@muster.invalid")];
const GIT_DEADLINE: Duration = Duration::from_secs(60);

pub async fn create(home: &Home) -> Result<PathBuf, Error> {
    let failed = |cause| Error::io("make the sample repository", &cause);
    let folder = write_files(&home.demos()).map_err(failed)?;
    let records = tempfile::tempdir().map_err(failed)?;
    let programs = Programs::open(records.path()).map_err(failed)?;
    let git = async |args: &[&str]| {
        let program = Program::new("git", GIT_DEADLINE).cwd(&folder).spare_descendants();
        let program = program.args(["-c", "core.hooksPath=/dev/null"]).args(args);
        let output = programs.output(program, &[], 1 << 20).await?;
        let problem = format!("git could not make the sample: {}", output.stderr.trim());
        output.exit.success().then_some(()).ok_or(Error::new(ErrorCode::GitFailed, problem))
    };

    git(&["init", "--quiet", "--initial-branch=main"]).await?;
    // A merge is made under the person's own name, which a newcomer may not have set.
    for (key, value) in IDENTITY {
        if git(&["config", key]).await.is_err() {
            git(&["config", key, value]).await?;
        }
    }
    git(&["add", "--force", "."]).await?;
    git(&["commit", "--quiet", "--no-gpg-sign", "--message=Turn titles into slugs"]).await?;
    Ok(folder)
}

fn write_files(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let mut folder = parent.join("slug");
    for number in 2.. {
        match fs::create_dir(&folder) {
            Ok(()) => break,
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(cause),
            Err(_) => folder = parent.join(format!("slug-{number}")),
        }
    }
    fs::create_dir(folder.join(".muster"))?;
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    Ok(folder)
}
