//! The real Claude Code, Codex and OpenCode, at the versions that `agent-clis/` pins.
//!
//! They are only ever started without a network, in an empty home and with a made-up key.

#![expect(clippy::disallowed_methods, reason = "installs the tests' own tools")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::install::{install_once, succeed};
use crate::{MockModel, offline::World};

const MADE_UP_KEY: &str = "made-up-key";

/// What each package runs after installing, to put its native program in place.
const INSTALL_SCRIPTS: [&str; 2] =
    ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"];

/// Keeps the CLIs from waiting for services that they cannot reach, and from retrying.
pub(crate) const QUIET_ENVIRONMENT: [(&str, &str); 5] = [
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
    ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
    ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
];

/// The folder that holds `claude`, `codex` and `opencode`. The first call installs them.
pub fn agent_clis() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("agent-clis");
    let modules = folder.join("node_modules");
    install_once(&folder.join("package-lock.json"), &modules, || {
        succeed(Command::new("npm").args(["ci", "--ignore-scripts"]).current_dir(&folder));
        let world = World::new(&[]);
        for script in INSTALL_SCRIPTS {
            succeed(world.command(&crate::find_program("node")).arg(modules.join(script)));
        }
    });
    modules.join(".bin")
}

impl MockModel {
    /// Writes the settings in `home` that point all three CLIs at this model. Without them,
    /// Claude Code and Codex are signed out.
    pub fn sign_in(&self, home: &Path) {
        let url = self.url();
        let claude = json!({"env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": MADE_UP_KEY}});
        let codex = format!(
            r#"model = "gpt-5.5"
model_provider = "mock"
analytics.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
experimental_bearer_token = "{MADE_UP_KEY}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"#
        );
        let options = json!({"baseURL": format!("{url}/v1"), "apiKey": MADE_UP_KEY});
        let opencode = json!({
            "model": "anthropic/claude-sonnet-4-5",
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": options}},
        });
        for (folder, name, text) in [
            (".claude", "settings.json", claude.to_string()),
            (".codex", "config.toml", codex),
            (".config/opencode", "opencode.json", opencode.to_string()),
        ] {
            fs::create_dir_all(home.join(folder)).expect("make a settings folder");
            fs::write(home.join(folder).join(name), text).expect("write a CLI's settings");
        }
    }
}
