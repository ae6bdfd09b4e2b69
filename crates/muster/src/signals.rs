//! The first request to end is passed on, so that work can stop cleanly. A second ends the
//! process at once, and the next start reaps whatever that leaves.

use std::io::{self, IsTerminal};

use muster_protocol::Error;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};

/// What a shell reports for a program that Ctrl-C killed.
const EXIT_AT_ONCE: i32 = 130;

#[derive(Clone, Copy, PartialEq)]
enum Request {
    Interrupt,
    Terminate,
}

pub struct Signals(watch::Receiver<Option<Request>>);

impl Signals {
    pub fn listen() -> Result<Self, Error> {
        let mut kinds = vec![
            (SignalKind::interrupt(), Request::Interrupt),
            (SignalKind::terminate(), Request::Terminate),
        ];
        // Under `nohup` there is no terminal here, and a handler would undo its work.
        if io::stderr().is_terminal() {
            kinds.push((SignalKind::hangup(), Request::Terminate));
        }
        let (sender, receiver) = watch::channel(None);
        for (kind, request) in kinds {
            let mut stream = signal(kind).map_err(|cause| Error::io("watch signals", &cause))?;
            let sender = sender.clone();
            tokio::spawn(async move {
                while stream.recv().await.is_some() {
                    // A closing terminal and its shell each send a hang-up.
                    if sender.send_replace(Some(request)).is_some() && kind != SignalKind::hangup()
                    {
                        std::process::exit(EXIT_AT_ONCE);
                    }
                }
            });
        }
        Ok(Self(receiver))
    }

    pub fn has_arrived(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub async fn arrived(&self) {
        let _ = self.0.clone().wait_for(Option::is_some).await;
    }

    /// A signal that is meant for the whole process. A Ctrl-C that came earlier was spent on the
    /// command's own work.
    pub async fn end_of_process(&self) {
        let spent = self.0.borrow().filter(|request| *request == Request::Interrupt);
        let _ = self.0.clone().wait_for(|request| *request != spent).await;
    }

    /// Gives up on `work` when a signal arrives.
    pub async fn during<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.arrived() => Err(Error::conflict("The command was interrupted.")),
            outcome = work => outcome,
        }
    }
}
