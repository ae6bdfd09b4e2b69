//! Ships run summaries to the hub. The hub says which revision it has, and everything after that is
//! sent in order, so a hub that was away catches up and a run never waits for it.

use std::time::Duration;

use muster_protocol::{
    Error,
    link::{ReportRuns, ReviewTouched, TranscriptGrew},
};

use crate::{Daemon, Shared, hub::Hub};

/// Steps that follow each other closely make one report. A run's ending is never held back.
const REPORT_PAUSE: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(1);

/// Runs until the link closes, or until `closing` and the hub has everything.
pub(crate) async fn keep_told(hub: Hub, daemon: Daemon) {
    let (Shared { engine, closing, reviews, .. }, link) = (&*daemon.0, &hub.link);
    let _ = daemon.send_ahead(&hub).await;
    reviews.touch_again();
    let runs = async {
        while let Err(error) = report_runs(&hub, &daemon).await {
            tracing::warn!(%error, "could not report to the hub");
            if closing.run_until_cancelled(tokio::time::sleep(RETRY)).await.is_none() {
                return;
            }
        }
    };
    let transcripts = async {
        loop {
            for (run, seq) in engine.grown_transcripts().await {
                // Only a nudge: a reader that misses it gets the events with its next page.
                let _ = link.call(TranscriptGrew { run, seq }).await;
            }
        }
    };
    let touches = async {
        loop {
            for review in reviews.touched().await {
                let _ = link.call(ReviewTouched { review }).await;
            }
        }
    };
    tokio::select! {
        () = runs => {}
        () = transcripts => {}
        () = touches => {}
        () = daemon.keep_sending() => {}
        () = link.closed() => {}
    }
    link.close();
}

async fn report_runs(hub: &Hub, daemon: &Daemon) -> Result<(), Error> {
    let Shared { engine, closing, .. } = &*daemon.0;
    let (mut saved, mut active) = (engine.watch_runs(), engine.active_runs());
    loop {
        let is_last_round = closing.is_cancelled();
        saved.mark_unchanged();
        active.mark_unchanged();
        let reported = *hub.reported.borrow();
        let runs = engine.changed_since(reported).await?;
        if let Some(revision) = runs.last().map(|run| run.revision) {
            let is_working = runs.iter().all(|run| run.status.is_active());
            daemon.touch_results(&runs);
            hub.link.call(ReportRuns { runs }).await?;
            hub.reported.send_replace(revision);
            if is_working && !is_last_round {
                let _ = tokio::time::timeout(REPORT_PAUSE, active.changed()).await;
            }
        } else if is_last_round {
            return Ok(());
        } else {
            closing.run_until_cancelled(saved.changed()).await;
        }
    }
}
