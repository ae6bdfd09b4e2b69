//! The review page in Chromium.

use std::path::Path;

use muster_testkit::{Muster, Running, Server};
use serde_json::{Value, json};

use super::{cached, field, open, repository, tool};
use crate::{figure, figure_at_least, idle_megabytes, median, muster, section};

const DIFIT: &str = "difit@2.2.7";
const ROUNDS: usize = 5;
const SCROLLED_PIXELS: u32 = 200;
const SCROLLED_FRAMES: u32 = 300;
const PRESSES: u32 = 41;
const SOONER_TARGET: f64 = 12.0;
const SIZE_TARGET: f64 = 1.5;
const ELEMENTS_TARGET: f64 = 5000.0;
const FRAMES_TARGET: f64 = 60.0;
const MEMORY_TARGET_MB: f64 = 100.0;

/// One repository's review, on a hub of its own that has read it once.
struct Served {
    server: Server,
    muster: Muster,
    profile: &'static str,
    review: String,
}

impl Served {
    fn new(profile: &'static str) -> Self {
        let muster = muster();
        let server = muster.serve(&[]);
        let review = open(&server, &repository(profile));
        assert_eq!(server.fetch(&format!("W/reviews/{review}/view?rows=100")).status, 200);
        Self { server, muster, profile, review }
    }

    /// The link that `muster review` opens.
    fn link(&self) -> String {
        let next = json!({ "next": format!("/reviews/{}", self.review) });
        field(self.server.post("/api/v1/sign-in-links", next), "url")
    }
}

pub fn measure() {
    let [small, large, huge] = ["small", "large", "huge-file"].map(Served::new);
    first_line([&small, &large, &huge]);
    frames([&large, &huge]);
    section("Memory with `large` open", "The resident size that ps gives after all of the above.");
    let megabytes = idle_megabytes(&large.muster, &large.server);
    figure("Hub and daemon", megabytes, "MB", Some(MEMORY_TARGET_MB));
}

/// Runs one of the scripts beside this file, and gives its figures by name.
fn in_chromium(args: &[&str]) -> impl Fn(&str) -> f64 + use<> {
    let figures: Value = serde_json::from_str(&tool("node", args)).unwrap();
    move |name| figures[name].as_f64().unwrap()
}

/// It reads a diff from its input unless that is a terminal, and ends when its tab closes.
fn start_difit(muster: &Muster, repository: &Path) -> (Running, String) {
    let installed = cached(DIFIT, |folder| {
        tool("npm", &["install", "--ignore-scripts", "--no-audit", "--prefix", folder, DIFIT]);
    });
    let mut difit = muster.program(installed.join("node_modules/.bin/difit"));
    difit.args(["feature", "main", "--no-open", "--host", "127.0.0.1"]).current_dir(repository);
    let difit = Running::start_on_terminal(difit);
    let said = difit.wait_for_stdout("Reviewing");
    let url = said.split_whitespace().find(|word| word.starts_with("http://")).unwrap().to_owned();
    (difit, url)
}

fn first_line(served: [&Served; 3]) {
    section(
        "The first line of a diff",
        &format!(
            "From the start of navigation to the end of the first frame with code, in a new Chromium \
             of 1440×900.\nEach server is ready beforehand, and Muster's time includes signing in. \
             Median of {ROUNDS}."
        ),
    );
    let (small, host) = (repository("small"), muster());
    let paint = |url: &str| in_chromium(&["first_paint.mjs", url]);
    let round = |_| {
        let (_difit, url) = start_difit(&host, &small);
        [url, served[0].link(), served[1].link(), served[2].link()].map(|url| paint(&url))
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(round));
    let of = |page: usize, name| median(rounds.iter().map(|round| round[page](name)));
    let time = |page| of(page, "firstLineMs");

    println!("  {DIFIT} on `small`");
    figure("  First line", time(0), "ms", None);
    figure("  Elements", of(0, "elements"), "", None);
    for (page, Served { profile, .. }) in (1..).zip(served) {
        println!("  Muster on `{profile}`");
        figure("  First line", time(page), "ms", None);
        figure("  Longest task, if over 50 ms", of(page, "longestTaskMs"), "ms", None);
        figure("  Elements", of(page, "elements"), "", Some(ELEMENTS_TARGET));
        match page {
            1 => figure_at_least("  Sooner than difit", time(0) / time(1), "×", SOONER_TARGET),
            _ => figure("  Against `small`", time(page) / time(1), "×", Some(SIZE_TARGET)),
        }
    }
}

fn frames(served: [&Served; 2]) {
    section(
        "Scrolling and keys",
        &format!(
            "The diff is scrolled by {SCROLLED_PIXELS} pixels in each of {SCROLLED_FRAMES} frames. \
             Then `j` is pressed {PRESSES} times."
        ),
    );
    let [pixels, frames, presses] =
        [SCROLLED_PIXELS, SCROLLED_FRAMES, PRESSES].map(|it| it.to_string());
    for served in served {
        let of = in_chromium(&["frames.mjs", &served.link(), &pixels, &frames, &presses]);
        println!("  `{}`", served.profile);
        // The clock of a 60 Hz screen gives a shade under 60.
        figure_at_least("  Frames a second", of("framesPerSecond").round(), "", FRAMES_TARGET);
        figure("  Between frames, 95th percentile", of("slowFrameMs"), "ms", None);
        figure("  Frames that showed no code", of("blankFrames"), "", None);
        figure("  Most elements", of("elements"), "", Some(ELEMENTS_TARGET));
        figure("  Frames until a press shows, at worst", of("keyFrames"), "", Some(1.0));
        figure("  From a press to the end of that frame, median", of("keyMs"), "ms", None);
    }
}
