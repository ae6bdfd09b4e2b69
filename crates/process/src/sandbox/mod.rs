//! Confines a program with what the system offers: bubblewrap or Landlock on Linux, and Seatbelt
//! on macOS. One [`Policy`] says what may be read and written, and each of the three enforces it.

mod bubblewrap;
mod caches;
mod credentials;
#[cfg(target_os = "linux")]
mod landlock;
mod policy;
pub(crate) mod private_folder;
mod probe;
mod seatbelt;
#[cfg(target_os = "linux")]
mod sockets;

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use muster_protocol::SandboxLevel;
use tokio::io::AsyncReadExt;

pub use self::credentials::credential_places;
use self::policy::Policy;
pub(crate) use self::probe::strongest;
use crate::{Child, Exit, Program};

/// Runs first inside the sandbox. Its one byte tells a sandbox that could not start from a program
/// that failed, which an exit code cannot.
const ANNOUNCE: [&str; 4] = ["/bin/sh", "-c", r#"printf . && exec "$@""#, "sandbox"];
const COMPLAINT_BYTES: u64 = 1024;

/// What a confined program may do. It can read whatever is not hidden, and it gets a temporary
/// folder of its own. Where paths nest, the innermost decides. Those that do not exist are ignored.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    pub writable: Vec<PathBuf>,
    /// Seen even inside `hidden`, and read-only even inside `writable`, except under Landlock.
    pub readable: Vec<PathBuf>,
    /// Beside the usual credentials.
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    /// Where package managers keep their caches. Without it, they end with the program.
    pub caches: Option<PathBuf>,
    /// Whether inherited variables that look like secrets stay, as an agent's API key must.
    pub keeps_secrets: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Sandbox {
    Bubblewrap(PathBuf),
    #[cfg(target_os = "linux")]
    Landlock,
    Seatbelt,
}

/// Called between fork and exec, so it may only make system calls.
pub(crate) type Restriction = Box<dyn FnMut() -> io::Result<()> + Send + Sync>;

/// The whole environment of a program.
pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// What is really started.
pub(crate) struct Launch {
    pub executable: PathBuf,
    pub args: Vec<OsString>,
    pub variables: Variables,
    pub restriction: Option<Restriction>,
}

impl Sandbox {
    pub(crate) fn level(&self) -> SandboxLevel {
        match self {
            Self::Bubblewrap(_) => SandboxLevel::Bubblewrap,
            #[cfg(target_os = "linux")]
            Self::Landlock => SandboxLevel::Landlock,
            Self::Seatbelt => SandboxLevel::Seatbelt,
        }
    }

    /// `plain` is how `program` would start without a sandbox.
    pub(crate) fn confine(
        &self,
        plain: Launch,
        program: &Program,
        confinement: &Confinement,
        mark: &str,
    ) -> io::Result<Launch> {
        let Launch { executable, args, mut variables, .. } = plain;
        let private = private_folder::create(mark)?;
        let temporary = private_folder::temporary(&private);
        let caches = confinement.caches.clone().unwrap_or_else(|| private.join("caches"));

        let mut confinement = confinement.clone();
        credentials::hide(&mut confinement, &mut variables, program, &private)?;
        caches::redirect(&caches, confinement.network, &mut variables)?;
        confinement.writable.extend([private, caches]);
        let search_path = variables.get(&OsString::from("PATH")).cloned().unwrap_or_default();
        let programs = env::split_paths(&search_path).chain([executable.clone()]);
        let policy = Policy::new(&confinement, programs);
        let search_path = env::split_paths(&search_path).map(|folder| policy.way_to(&folder));
        variables.insert("PATH".into(), env::join_paths(search_path).unwrap_or_default());

        let mut line: Vec<OsString> = ANNOUNCE.map(OsString::from).into();
        line.push(policy.way_to(&executable).into());
        line.extend(args);
        let (mut wrapper, restriction, temporary) = match self {
            Self::Bubblewrap(bwrap) => {
                let named = line.iter().chain(variables.values());
                let wrapper = bubblewrap::command(bwrap, &policy, &temporary, named);
                (wrapper, None, Path::new(bubblewrap::TEMPORARY))
            }
            #[cfg(target_os = "linux")]
            Self::Landlock => (Vec::new(), Some(landlock::restriction(&policy)?), &*temporary),
            Self::Seatbelt => (seatbelt::command(&policy), None, &*temporary),
        };
        for name in ["TMPDIR", "TMP", "TEMP"] {
            variables.insert(name.into(), temporary.into());
        }
        wrapper.extend(line);
        Ok(Launch { executable: wrapper.remove(0).into(), args: wrapper, variables, restriction })
    }
}

/// Waits until `child` is inside its sandbox. The error is what the sandbox said instead.
pub(crate) async fn entered(child: &mut Child) -> io::Result<()> {
    if let Some(stdout) = &mut child.stdout
        && stdout.read_u8().await.is_ok()
    {
        return Ok(());
    }
    let exit = child.wait().await;
    if exit == Exit::TimedOut {
        return Ok(());
    }
    let mut said = String::new();
    if let Some(stderr) = child.stderr.take() {
        let _ = stderr.take(COMPLAINT_BYTES).read_to_string(&mut said).await;
    }
    let said = said.lines().next().map_or(format!("it {exit}"), str::to_owned);
    Err(io::Error::other(said.trim_end_matches('.')))
}

/// The absolute path in the variable `name`.
fn path_in(variables: &Variables, name: &str) -> Option<PathBuf> {
    variables.get(&OsString::from(name)).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The folder that the variable `name` moves, or else its usual place under the home.
fn folder_of(variables: &Variables, name: &str, usual: &str) -> Option<PathBuf> {
    path_in(variables, name).or_else(|| Some(path_in(variables, "HOME")?.join(usual)))
}
