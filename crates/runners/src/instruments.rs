//! Writes the hooks and shims into a run's scratch folder, and names them in its environment.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::Setting;

pub(crate) const EVENTS: &str = "events.jsonl";
pub(crate) const PYTEST_XML: &str = "pytest.xml";

macro_rules! hooks {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../hooks/", $path)))),*] };
}

const HOOKS: [(&str, &str); 16] = hooks![
    "node/jest.cjs",
    "node/mocha.cjs",
    "node/node-test.cjs",
    "node/preload.cjs",
    "node/probe.cjs",
    "node/vitest-loader.cjs",
    "node/vitest.cjs",
    "python/_muster_probe.py",
    "python/_muster_pytest.py",
    "python/_muster_unittest.py",
    "python/sitecustomize.py",
    "shell/cargo.sh",
    "shell/go.awk",
    "shell/go.sh",
    "shell/rustc.sh",
    "shell/shim.sh"
];

/// The programs that get a shim, by the folder that holds it. A shim takes its own folder off
/// PATH, so programs that start each other have different ones.
const SHIMS: [(&str, &[&str]); 5] = [
    ("cargo", &["cargo"]),
    ("go", &["go"]),
    ("node", &["node"]),
    ("python", &["python", "python3", "pytest", "coverage"]),
    ("environments", &["uv", "poetry", "pdm", "pipenv", "hatch"]),
];

pub(crate) struct Instruments {
    scratch: PathBuf,
    search_path: Vec<PathBuf>,
    node_options: String,
    /// pytest's own report, for when a command keeps the hook from loading. The hook removes this.
    pytest_options: String,
    avoids_bytecode: bool,
}

impl Instruments {
    pub fn write(setting: &Setting, avoids_bytecode: bool) -> io::Result<Self> {
        let scratch = setting.scratch.canonicalize()?;
        let Some(root) = scratch.to_str().filter(|path| !path.contains([':', '\0'])) else {
            let why = format!("{} cannot be put on PATH; use another folder", scratch.display());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
        };
        for folder in ["go", "node", "python", "shell", "shims"] {
            fs::create_dir(scratch.join(folder))?;
        }
        for (path, text) in HOOKS {
            let mut options = File::options();
            let mut file =
                options.write(true).create_new(true).mode(0o755).open(scratch.join(path))?;
            file.write_all(text.as_bytes())?;
        }
        let report = quoted(&format!("--junit-xml={root}/{PYTEST_XML}"));
        let instruments = Self {
            search_path: [shims(&scratch, setting.search_path)?, setting.search_path.to_vec()]
                .concat(),
            node_options: format!("--require {}", json!(format!("{root}/node/preload.cjs"))),
            pytest_options: format!("--continue-on-collection-errors {report}"),
            avoids_bytecode,
            scratch,
        };
        instruments.write_settings(setting)?;
        Ok(instruments)
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    fn write_settings(&self, setting: &Setting) -> io::Result<()> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (scratch, events) = (text(&self.scratch), text(&self.scratch.join(EVENTS)));
        let added =
            json!({"NODE_OPTIONS": self.node_options, "PYTEST_ADDOPTS": self.pytest_options});
        let (name, target) =
            setting.only.map(|it| (it.name(), it.cargo_target())).unwrap_or_default();
        let file = setting.only.map(|planted| setting.checkout.join(&planted.path));
        let package = file.as_deref().and_then(Path::parent);
        let module = package.and_then(|it| it.ancestors().find(|it| it.join("go.mod").is_file()));
        let [file, package, module] =
            [file.as_deref(), package, module].map(|path| path.map(text).unwrap_or_default());

        let only = setting.only.map(|_| json!({"file": file, "name": name}));
        let node = json!({"scratch": scratch, "events": events, "added": added, "only": only});
        let others: Vec<_> = setting.others.iter().map(|other| text(other)).collect();
        // JSON without booleans or nulls is also Python.
        let python = [
            ("SCRATCH", json!(scratch)),
            ("EVENTS", json!(events)),
            ("ADDED", added),
            ("CHECKOUT", json!(text(setting.checkout))),
            ("OTHERS", json!(others)),
            ("ONLY_FILE", json!(file)),
            ("ONLY_NAME", json!(name)),
        ];
        let python = python.map(|(name, value)| format!("{name} = {value}\n")).concat();
        let shell = [
            ("node_options", self.node_options.as_str()),
            ("pytest_options", &self.pytest_options),
            ("only_name", name),
            ("only_target", target),
            ("only_package", &package),
            ("only_module", &module),
        ];
        let shell = shell.map(|(name, value)| format!("_{name}={}\n", quoted(value))).concat();
        fs::write(self.scratch.join("settings.json"), node.to_string())?;
        fs::write(self.scratch.join("python/_muster_settings.py"), python)?;
        fs::write(self.scratch.join("settings.sh"), shell)?;
        fs::write(events, "")
    }

    pub fn env(&self, inherited: &dyn Fn(&str) -> Option<OsString>) -> Vec<(OsString, OsString)> {
        let before = |name: &'static str, mut value: OsString, separator: &str| {
            if let Some(inherited) = inherited(name).filter(|value| !value.is_empty()) {
                value.extend([separator.into(), inherited]);
            }
            (name, value)
        };
        let folders: Vec<_> = self.search_path.iter().map(|it| it.as_os_str()).collect();
        let mut variables = vec![
            ("PATH", folders.join(":".as_ref())),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            before("PYTHONPATH", self.scratch.join("python").into(), ":"),
            before("PYTEST_ADDOPTS", (&self.pytest_options).into(), " "),
            before("NODE_OPTIONS", (&self.node_options).into(), " "),
        ];
        // This also hides the standard library's bytecode, which costs a second.
        if self.avoids_bytecode {
            variables.push(("PYTHONPYCACHEPREFIX", self.scratch.join("bytecode").into()));
        }
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

/// A program that is not installed gets no shim, so a script that looks for it still finds none.
fn shims(scratch: &Path, search_path: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for (group, programs) in SHIMS {
        let folder = scratch.join("shims").join(group);
        for program in programs {
            if search_path.iter().any(|folder| folder.join(program).is_file()) {
                if folders.last() != Some(&folder) {
                    fs::create_dir(&folder)?;
                    folders.push(folder.clone());
                }
                symlink("../../shell/shim.sh", folder.join(program))?;
            }
        }
    }
    Ok(folders)
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
