//! What a daemon in another process adds to a review, and what more readers add.

use std::{fs, path::Path, thread, time::Instant};

use muster_testkit::{Api, Muster, Running, Server};
use serde_json::{Value, json};

use super::{field, reading::list_files, repository};
use crate::{figure, medians, milliseconds, muster, section};

const COLD_ROUNDS: usize = 7;
const ROUNDS: usize = 41;
const READERS: usize = 50;
const TARGET: f64 = 1.5;

pub fn measure() {
    let large = repository("large");
    reads(&large);
    readers(&repository("small"));
}

/// A hub, and a machine that is allowed one repository.
struct Pair {
    machine: String,
    _daemon: Option<Running>,
    hub: Server,
    computer: Muster,
}

impl Pair {
    fn in_one_process(repository: &Path) -> Self {
        let computer = muster();
        let hub = computer.serve(&["--root", repository.to_str().unwrap()]);
        Self { machine: field(hub.get("/api/v1/me"), "machineId"), _daemon: None, hub, computer }
    }

    fn apart(computer: Muster, repository: &Path) -> Self {
        let hub = computer.serve(&["--no-daemon"]);
        let enrolled = hub.post("W/machines", json!({"name": "laptop"}));
        let mut command = computer.command(&["daemon", "--json", "--server", &hub.url, "--root"]);
        command.arg(repository).env("MUSTER_MACHINE_TOKEN", field(enrolled.clone(), "token"));
        let daemon = Running::start(command);
        daemon.wait_for_stdout("\n");
        Self { machine: field(enrolled, "id"), _daemon: Some(daemon), hub, computer }
    }

    fn open(&self, repository: &Path) -> String {
        field(
            self.hub.post("W/reviews", json!({"path": repository, "machineId": self.machine})),
            "id",
        )
    }
}

fn read(reader: &Api, review: &str, route: &str) -> f64 {
    let started = Instant::now();
    assert_eq!(reader.fetch(&format!("W/reviews/{review}/{route}")).status, 200);
    milliseconds(started)
}

fn reads(large: &Path) {
    section(
        "A review of `large` through a separate daemon",
        &format!(
            "`muster daemon` over a loopback WebSocket, against the daemon in the hub's process. Each \
             read is\none GET on a new TCP connection. Medians of {COLD_ROUNDS} when cold, and otherwise \
             of {ROUNDS}."
        ),
    );
    let compare = |name: &str, [local, remote]: [f64; 2]| {
        figure(&format!("{name}, local"), local, "ms", None);
        figure(&format!("{name}, remote"), remote, "ms", None);
        figure(&format!("{name}, remote against local"), remote / local, "×", Some(TARGET));
    };
    let cold = |pair: Pair| {
        let started = Instant::now();
        let review = pair.open(large);
        milliseconds(started) + list_files(&pair.hub, &review, "all")
    };
    let samplers: [&dyn Fn() -> f64; 2] =
        [&|| cold(Pair::in_one_process(large)), &|| cold(Pair::apart(muster(), large))];
    compare("The file list, cold", medians(COLD_ROUNDS, samplers));

    let pairs = [Pair::in_one_process(large), Pair::apart(muster(), large)];
    let [local, remote] = pairs.each_ref().map(|pair| (&pair.hub, pair.open(large)));
    let files = local.0.get(&format!("W/reviews/{}/files", local.1)).1;
    let diff = format!("diff?path={}", files["files"][0]["path"].as_str().unwrap());
    let routes = [
        ("The file list, warm", "files"),
        ("The first screen", "view?rows=100"),
        ("One file's diff", &diff),
        ("The fingerprint", "fingerprint"),
    ];
    for (name, route) in routes {
        compare(
            name,
            medians(
                ROUNDS,
                [&|| read(local.0, &local.1, route), &|| read(remote.0, &remote.1, route)],
            ),
        );
    }
}

fn readers(small: &Path) {
    section(
        "Git processes for the readers of `small`",
        "Teammates read an agent's review context at the same moment: its first screen and its \
         choices,\nand both again after an edit. Counted by a `git` first on the daemon's PATH.",
    );
    let edited = small.join("edited.txt");
    let [one, many] = [1, READERS].map(|count| {
        let pair = Pair::apart(muster().counting_git(), small);
        let (hub, agent) = (&pair.hub, json!({"name": "bot", "machineId": pair.machine}));
        let agent = field(hub.post("W/agents", agent), "id");
        let invitation = field(hub.post("W/invitations", json!({"role": "viewer"})), "token");
        let answer = json!({"token": invitation, "username": "ada", "password": "a long password"});
        let joined = hub.post("/api/v1/invitations/accept", answer);
        let reader =
            format!("W/agents/{agent}/review-readers/{}", field(joined.clone(), "memberId"));
        hub.put(&reader, Value::Null);
        let guest = hub.with_token(&field(joined, "token"));
        let target = json!({"kind": "git_repo", "rootPath": small});
        let review = field(hub.put(&format!("/api/agents/{agent}/output-target"), target), "id");
        let read_together = || {
            thread::scope(|scope| {
                for _ in 0..count {
                    scope.spawn(|| {
                        ["view?rows=100", "choices"].map(|route| read(&guest, &review, route))
                    });
                }
            });
        };
        read_together();
        fs::write(&edited, "An edit\n").unwrap();
        read_together();
        fs::remove_file(&edited).unwrap();
        pair.computer.git_calls() as f64
    });
    figure("One reader", one, "", None);
    figure(&format!("{READERS} readers"), many, "", Some(one));
}
