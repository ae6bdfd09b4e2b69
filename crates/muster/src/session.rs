//! How a command gets a hub: the one at `MUSTER_URL`, the one that runs on the home, or one of
//! its own. The home's lock decides between commands that start at the same moment.

use std::time::{Duration, Instant};

use muster_protocol::{Error, ErrorCode, VERSION};
use tokio::{
    io::AsyncReadExt,
    net::UnixStream,
    time::{sleep, timeout},
};

use crate::{
    client::Client,
    connection::{Connection, Credential, hub_url, setting},
    exit::Exit,
    home::Home,
    host::{Host, Hosting},
    output::{Output, Tone, note, warn},
    signals::Signals,
    socket_path::SocketPath,
    wording::count,
};

const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// How long the lock's holder may take to start or to end.
const HANDOVER_DEADLINE: Duration = Duration::from_secs(60);
/// How long `serve` waits for a transient hub to end.
const TRANSIENT_DEADLINE: Duration = Duration::from_secs(10);
/// A wait that is shorter than this is not worth a line.
const QUIET_WAIT: Duration = Duration::from_millis(500);

pub struct Context {
    pub output: Output,
    pub signals: Signals,
}

pub struct Session {
    pub client: Client,
    tie: Tie,
}

enum Tie {
    Remote,
    /// The idle connection is a lease: a transient hub stays for as long as it is open.
    Guest(UnixStream),
    Owner(Box<Host>),
}

impl Context {
    /// Runs `command` against a hub, and starts a transient one if none runs.
    pub async fn with_hub(
        &self,
        command: impl AsyncFnOnce(&Client) -> Result<Exit, Error>,
    ) -> Result<Exit, Error> {
        let session = Session::open(self, Hosting::default()).await?;
        let outcome = command(&session.client).await;
        Ok(session.close(self, outcome).await)
    }

    /// Like [`Self::with_hub`], for a command that has nothing to stop when a signal arrives.
    pub async fn briefly(
        &self,
        command: impl AsyncFnOnce(&Client) -> Result<Exit, Error>,
    ) -> Result<Exit, Error> {
        self.with_hub(async |client| self.signals.during(command(client)).await).await
    }
}

/// The hub at `MUSTER_URL`, as the person of `MUSTER_TOKEN`.
pub fn named_hub() -> Result<Option<Connection>, Error> {
    let Some(url) = setting("MUSTER_URL") else { return Ok(None) };
    let credential = Credential::from_environment("MUSTER_TOKEN").ok_or_else(|| {
        Error::invalid("MUSTER_URL is set, but MUSTER_TOKEN is not.")
            .with_hint("Make a token in Settings. `muster serve --json` prints the owner's.")
    })?;
    Connection::remote(&hub_url("MUSTER_URL", &url)?, &credential).map(Some)
}

impl Session {
    pub async fn open(context: &Context, hosting: Hosting) -> Result<Self, Error> {
        let session = match named_hub()? {
            Some(connection) => {
                let client = context.signals.during(Client::new(connection)).await?;
                Self { client, tie: Tie::Remote }
            }
            None => Self::on_home(context, hosting, |_| Ok(true)).await?,
        };
        let theirs = &session.client.me.version;
        if theirs != VERSION {
            let message = format!("The hub runs Muster {theirs}, and this command is {VERSION}.");
            warn(&Error::conflict(message).with_hint("Restart the hub to bring it up to date."));
        }
        Ok(session)
    }

    /// Starts a hub, and never joins another.
    pub async fn host(context: &Context, hosting: Hosting) -> Result<Self, Error> {
        let started = Instant::now();
        let wait_for_the_end = |client: &Client| {
            if client.me.transient && started.elapsed() < TRANSIENT_DEADLINE {
                return Ok(false);
            }
            let message = format!("A hub already runs on this home, at {}.", client.me.url);
            Err(Error::conflict(message).with_hint(if client.me.transient {
                "Another command started it, and it ends with its runs. `muster` opens it."
            } else {
                "`muster` opens it. A second hub needs a MUSTER_HOME of its own."
            }))
        };
        Self::on_home(context, hosting, wait_for_the_end).await
    }

    /// `joins` says whether to use a hub that runs already, or to wait for its end.
    async fn on_home(
        context: &Context,
        hosting: Hosting,
        joins: impl Fn(&Client) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        let home = Home::open()?;
        let started = Instant::now();
        let lock = loop {
            if let Some(lock) = home.try_lock()? {
                break lock;
            }
            match context.signals.during(Self::join(&home)).await {
                Ok(session) if joins(&session.client)? => return Ok(session),
                Ok(_) => {}
                Err(error)
                    if error.code == ErrorCode::HubUnreachable
                        && started.elapsed() < HANDOVER_DEADLINE => {}
                Err(error) => return Err(error),
            }
            sleep(RETRY_INTERVAL).await;
        };
        let connection = Connection::local(SocketPath::of(&home)?, None)?;
        let host = Host::start(home, lock, hosting).await?;
        match Client::new(connection).await {
            Ok(client) => Ok(Self { client, tie: Tie::Owner(Box::new(host)) }),
            Err(error) => {
                host.shutdown().await;
                Err(error)
            }
        }
    }

    /// The hub accepts connections in order, so an answer proves that the lease was counted.
    async fn join(home: &Home) -> Result<Self, Error> {
        let socket = SocketPath::of(home)?;
        let lease = UnixStream::connect(socket.as_path()).await.map_err(|cause| {
            let home = home.path().display();
            let message = format!("A process has locked {home} but does not answer: {cause}.");
            Error::new(ErrorCode::HubUnreachable, message)
                .with_hint("End that muster process, or use another MUSTER_HOME.")
        })?;
        let client = Client::new(Connection::local(socket, None)?).await?;
        Ok(Self { client, tie: Tie::Guest(lease) })
    }

    pub fn is_owner(&self) -> bool {
        matches!(self.tie, Tie::Owner(_))
    }

    /// Keeps the hub up until a signal arrives. Returns at once when it needs no keeping.
    pub async fn hold(&mut self, context: &Context) {
        let hub_ended = match &mut self.tie {
            Tie::Owner(_) => None,
            Tie::Guest(lease) if self.client.me.transient => Some(lease.read_u8()),
            Tie::Guest(_) | Tie::Remote => return,
        };
        if !context.signals.has_arrived() {
            note(Tone::Dim.of("Muster runs until you press Ctrl-C."));
        }
        tokio::select! {
            () = context.signals.arrived() => {}
            Some(_) = futures_util::future::OptionFuture::from(hub_ended) => {
                note("The command that started this hub has ended it. Run `muster` again.");
            }
        }
    }

    /// Reports `outcome`, and then ends a hub of this process: a transient one once it is idle.
    pub async fn close(self, context: &Context, outcome: Result<Exit, Error>) -> Exit {
        let exit = outcome.unwrap_or_else(|error| context.output.fail(&error));
        let Tie::Owner(host) = self.tie else { return exit };
        if self.client.me.transient {
            tokio::select! {
                () = wait_until_idle(&host) => {}
                () = context.signals.end_of_process() => {}
            }
        }
        tell_of_interruption(*host.active_runs().borrow());
        host.shutdown().await;
        exit
    }
}

pub fn tell_of_interruption(active_runs: usize) {
    if active_runs > 0 {
        let runs = count(active_runs as u64, "run");
        note(format!("Interrupting {runs}. `muster runs resume ID` goes on from here."));
    }
}

async fn wait_until_idle(host: &Host) {
    if timeout(QUIET_WAIT, host.close_when_idle()).await.is_err() {
        note(
            Tone::Dim.of("This command's hub stays until its runs and other commands have ended. \
             Ctrl-C interrupts them."),
        );
        host.close_when_idle().await;
    }
}
