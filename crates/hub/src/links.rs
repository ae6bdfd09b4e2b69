//! The daemons that are linked to this hub. A link says which machine it is once, in its `Hello`,
//! and from then on speaks for that machine alone.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use muster_link::{Link, Reply, Transport, reply};
use muster_protocol::{
    Change, Error, ErrorCode, MachineId, clip,
    limit::NAME_BYTES,
    link::{
        DaemonRequest, Hello, HubRequest, LINK_VERSION, ReportRuns, Request, ReviewTouched,
        TranscriptGrew, Welcome,
    },
};
use muster_store::{Audience, MachineRecord};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::Hub;

#[derive(Default)]
pub(crate) struct Links {
    by_machine: Mutex<HashMap<MachineId, Link>>,
    local: watch::Sender<Local>,
}

/// The daemon that shares the hub's process.
#[derive(Default)]
enum Local {
    #[default]
    Awaited,
    Greeted(MachineRecord),
    NeverGreeted,
}

impl Links {
    fn open(&self, machine: &MachineId) -> Option<Link> {
        self.by_machine.lock().get(machine).filter(|link| !link.is_closed()).cloned()
    }

    pub fn is_online(&self, machine: &MachineId) -> bool {
        self.open(machine).is_some()
    }

    pub fn local_machine(&self) -> Option<MachineRecord> {
        match &*self.local.borrow() {
            Local::Greeted(machine) => Some(machine.clone()),
            Local::Awaited | Local::NeverGreeted => None,
        }
    }

    /// Fails at once when the machine is not linked.
    pub async fn ask<R>(&self, machine: &MachineRecord, request: R) -> Result<R::Reply, Error>
    where
        R: Request<Envelope = DaemonRequest>,
    {
        let link = self.open(&machine.id).ok_or_else(|| {
            Error::new(
                ErrorCode::MachineOffline,
                format!("The machine {} is offline.", machine.name),
            )
            .with_hint("Start Muster on it, then try again.")
        })?;
        link.call(request).await
    }
}

impl Hub {
    /// Links the daemon of this process. Its machine belongs to the workspace's owner.
    pub fn attach_local(&self, transport: Transport) {
        let peer = Peer { hub: self.clone(), machine: Arc::default() };
        let answering = peer.clone();
        let link =
            Link::open(transport, move |link, request| answering.clone().answer(link, request));
        tokio::spawn(async move {
            link.closed().await;
            peer.left().await;
        });
    }

    /// Waits until the local daemon has said hello, or its link has closed without that.
    pub async fn local_machine_ready(&self) {
        let mut local = self.links.local.subscribe();
        local.wait_for(|local| !matches!(local, Local::Awaited)).await.ok();
    }
}

#[derive(Clone)]
struct Peer {
    hub: Hub,
    machine: Arc<OnceLock<MachineRecord>>,
}

impl Peer {
    async fn answer(self, link: Link, request: HubRequest) -> Reply {
        // Finishes even if the daemon gives up, so that what is stored is also announced.
        let work = tokio::spawn(async move {
            match request {
                HubRequest::Hello(request) => reply(request, |hello| self.greet(link, hello)).await,
                HubRequest::ReportRuns(request) => reply(request, |runs| self.store(runs)).await,
                HubRequest::TranscriptGrew(request) => reply(request, |grew| self.tell(grew)).await,
                HubRequest::ReviewTouched(request) => reply(request, |it| self.nudge(it)).await,
            }
        });
        work.await.unwrap_or_else(|_| crate::http::bug().into())
    }

    fn machine(&self) -> Result<&MachineRecord, Error> {
        self.machine.get().ok_or_else(|| Error::invalid("A link must begin with Hello."))
    }

    async fn greet(&self, link: Link, hello: Hello) -> Result<Welcome, Error> {
        if hello.link_version != LINK_VERSION {
            return Err(Error::invalid(format!(
                "The machine speaks link version {}, and this hub speaks {LINK_VERSION}.",
                hello.link_version
            ))
            .with_hint("Run the same version of Muster on both."));
        }
        if self.machine.get().is_some_and(|machine| machine.id != hello.machine_id) {
            return Err(Error::conflict("This link belongs to another machine."));
        }
        let Self { hub, .. } = self;
        let name = clip(&hello.name, NAME_BYTES);
        let machine = hub.store.register_machine(&hub.owner, &hello.machine_id, &name).await?;
        let welcome = Welcome { last_revision: machine.last_revision };
        if self.machine.set(machine.clone()).is_ok() {
            if let Some(replaced) = hub.links.by_machine.lock().insert(machine.id.clone(), link) {
                replaced.close();
            }
            hub.links.local.send_replace(Local::Greeted(machine));
            self.announce_presence().await;
        }
        Ok(welcome)
    }

    async fn store(&self, report: ReportRuns) -> Result<(), Error> {
        self.hub.store.save_report(self.machine()?, report.runs).await
    }

    async fn tell(&self, grew: TranscriptGrew) -> Result<(), Error> {
        let (machine, store) = (self.machine()?, &self.hub.store);
        // A run that is not stored yet has no readers, and its first report will fetch them.
        if let Some(project) = store.project_of_run(&machine.id, &grew.run).await? {
            let change = Change::Transcript { run_id: grew.run, seq: grew.seq };
            store.announce(&machine.workspace_id, Audience::Project(project), change);
        }
        Ok(())
    }

    async fn nudge(&self, touched: ReviewTouched) -> Result<(), Error> {
        let (machine, store) = (self.machine()?, &self.hub.store);
        let review = store.review(&machine.workspace_id, &touched.review).await?;
        if let Some(review) = review.filter(|review| review.machine_id == machine.id) {
            let change = Change::Review { review_id: review.id };
            store.announce(&machine.workspace_id, review.audience, change);
        }
        Ok(())
    }

    async fn left(&self) {
        self.hub.links.by_machine.lock().retain(|_, link| !link.is_closed());
        self.hub.links.local.send_modify(|local| {
            if matches!(local, Local::Awaited) {
                *local = Local::NeverGreeted;
            }
        });
        self.announce_presence().await;
    }

    async fn announce_presence(&self) {
        let Some(machine) = self.machine.get() else { return };
        if let Err(error) = self.hub.store.log(&machine.workspace_id, Change::Machines).await {
            tracing::warn!(%error, machine = %machine.id, "could not log a machine's presence");
        }
    }
}
