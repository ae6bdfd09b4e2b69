//! The last line of a terminal, redrawn in place. It never fills the width, so that the terminal's
//! echo of Ctrl-C cannot wrap it and leave it behind.

use std::time::Duration;

use console::{Term, truncate_str};
use tokio::time::{Interval, MissedTickBehavior, interval};

use crate::output::{Text, Tone};

const FRAMES: [&str; 10] = ["⠋ ", "⠙ ", "⠹ ", "⠸ ", "⠼ ", "⠴ ", "⠦ ", "⠧ ", "⠇ ", "⠏ "];
const FRAME_TIME: Duration = Duration::from_millis(100);
const MARGIN: usize = 4;

pub struct StatusLine {
    /// Absent where a line cannot be redrawn.
    frames: Option<Interval>,
    frame: usize,
    is_drawn: bool,
}

fn can_redraw() -> bool {
    Term::stderr().is_term() && !console::is_dumb()
}

/// Makes room for an ordinary line, whatever is on this one.
pub fn erase() {
    if can_redraw() {
        let _ = Term::stderr().clear_line();
    }
}

impl StatusLine {
    pub fn new() -> Self {
        let frames = can_redraw().then(|| {
            let mut frames = interval(FRAME_TIME);
            frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
            frames
        });
        Self { frames, frame: 0, is_drawn: false }
    }

    /// Never returns where nothing is drawn.
    pub async fn next_frame(&mut self) {
        let Some(frames) = &mut self.frames else { return std::future::pending().await };
        frames.tick().await;
        self.frame = (self.frame + 1) % FRAMES.len();
    }

    pub fn draw(&mut self, status: &Text) {
        if self.frames.is_some() {
            let terminal = Term::stderr();
            let line = Tone::Action.of(FRAMES[self.frame]).for_stderr() + &status.for_stderr();
            let columns = usize::from(terminal.size().1).saturating_sub(MARGIN);
            let _ = terminal.write_str(&format!("\r{}\x1b[K", truncate_str(&line, columns, "…")));
            self.is_drawn = true;
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            erase();
        }
    }
}
