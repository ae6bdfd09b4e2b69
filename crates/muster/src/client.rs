//! The HTTP API, over the private socket or at a URL. A path that starts with `W/` is one of the
//! workspace's routes.

use std::{error::Error as _, time::Duration};

use futures_util::{Stream, StreamExt};
use muster_protocol::{Change, Error, ErrorBody, ErrorCode, Event, MachineList, Me};
use reqwest::{
    ClientBuilder, Method, RequestBuilder, Response, Url,
    header::{self, HeaderValue},
    redirect::Policy,
};
use serde::{Serialize, de::DeserializeOwned};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{handshake::client::generate_key, protocol::Role},
};

use crate::socket_path::SocketPath;

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const FIRST_ANSWER_DEADLINE: Duration = Duration::from_secs(90);

pub struct Client {
    pub me: Me,
    connection: Connection,
}

struct Connection {
    http: reqwest::Client,
    origin: String,
    /// Absent for a hub at a URL.
    socket: Option<SocketPath>,
}

impl Client {
    pub async fn local(socket: SocketPath) -> Result<Self, Error> {
        let builder = builder(false).no_proxy().unix_socket(socket.as_path());
        Self::connect(builder, "http://localhost".to_owned(), Some(socket)).await
    }

    pub async fn remote(url: &str, token: &str) -> Result<Self, Error> {
        let url =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            Error::invalid("MUSTER_URL is not an http:// or https:// address.")
                .with_hint("Give the url that `muster serve --json` printed.")
        })?;
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.trim()))
            .map_err(|_| Error::invalid("MUSTER_TOKEN holds characters that no token has."))?;
        bearer.set_sensitive(true);
        let mut builder = builder(url.scheme() == "https")
            .default_headers([(header::AUTHORIZATION, bearer)].into_iter().collect());
        if matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            builder = builder.no_proxy();
        }
        Self::connect(builder, url.origin().ascii_serialization(), None).await
    }

    async fn connect(
        builder: ClientBuilder,
        origin: String,
        socket: Option<SocketPath>,
    ) -> Result<Self, Error> {
        let http = builder.build().map_err(|cause| {
            Error::internal(format!("Muster could not prepare a connection: {}.", reason(&cause)))
        })?;
        let request = http.get(format!("{origin}/api/v1/me")).timeout(FIRST_ANSWER_DEADLINE);
        let connection = Connection { http, origin, socket };
        Ok(Self { me: connection.json(request).await?, connection })
    }

    pub fn is_local(&self) -> bool {
        self.connection.socket.is_some()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let Connection { http, origin, .. } = &self.connection;
        let url = match path.strip_prefix("W/") {
            Some(rest) => format!("{origin}/api/v1/workspaces/{}/{rest}", self.me.workspace_id),
            None => format!("{origin}/{}", path.trim_start_matches('/')),
        };
        http.request(method, url)
    }

    /// The body of a successful answer, whatever its type.
    pub async fn bytes(&self, request: RequestBuilder) -> Result<Vec<u8>, Error> {
        self.connection.bytes(request).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.connection.json(self.request(Method::GET, path)).await
    }

    pub async fn query<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<T, Error> {
        self.connection.json(self.request(Method::GET, path).query(query)).await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.connection.json(self.request(Method::POST, path).json(body)).await
    }

    /// A POST without a body.
    pub async fn act<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.connection.json(self.request(Method::POST, path)).await
    }

    pub async fn delete(&self, path: &str) -> Result<(), Error> {
        self.bytes(self.request(Method::DELETE, path)).await.map(drop)
    }

    /// The path under which the routes of the caller's machine lie.
    pub async fn machine_path(&self) -> Result<String, Error> {
        let id = match &self.me.machine_id {
            Some(id) => Some(id.clone()),
            None => {
                let MachineList { machines } = self.get("W/machines").await?;
                machines.into_iter().find(|machine| machine.online).map(|machine| machine.id)
            }
        };
        id.map(|id| format!("W/machines/{id}")).ok_or_else(|| {
            Error::new(ErrorCode::MachineOffline, "No machine is linked to this hub.")
                .with_hint("Start the hub without --no-daemon.")
        })
    }

    /// What changes from now on, starting with [`Change::Ready`]. Ends with the connection.
    pub async fn changes(&self) -> Result<impl Stream<Item = Change> + use<>, Error> {
        let request = self
            .request(Method::GET, "W/events")
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let upgraded = self.connection.send(request).await?.upgrade().await;
        let stream = upgraded.map_err(|cause| self.connection.unreachable(&cause))?;
        let messages = WebSocketStream::from_raw_socket(stream, Role::Client, None).await;
        let messages = messages.take_while(|message| std::future::ready(message.is_ok()));
        Ok(messages.filter_map(|message| {
            let event = |data: &[u8]| serde_json::from_slice::<Event>(data).ok();
            let event = message.ok().and_then(|message| event(&message.into_data()));
            std::future::ready(event.map(|event| event.change))
        }))
    }
}

impl Connection {
    async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        let response = request.send().await.map_err(|cause| self.unreachable(&cause))?;
        let status = response.status();
        if !status.is_client_error() && !status.is_server_error() {
            return Ok(response);
        }
        let body = response.json::<ErrorBody>().await;
        let error = body.map_or_else(|_| self.strange(&status.to_string()), |body| body.error);
        if error.code == ErrorCode::Unauthenticated {
            return Err(error.with_hint("Set MUSTER_TOKEN to a token of the hub at MUSTER_URL."));
        }
        Err(error)
    }

    async fn bytes(&self, request: RequestBuilder) -> Result<Vec<u8>, Error> {
        let body = self.send(request).await?.bytes().await;
        body.map(Vec::from).map_err(|cause| self.unreachable(&cause))
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        let body = self.bytes(request).await?;
        serde_json::from_slice(&body).map_err(|cause| self.strange(&cause.to_string()))
    }

    fn name(&self) -> String {
        match self.socket {
            Some(_) => "The hub of this home".to_owned(),
            None => format!("The hub at {}", self.origin),
        }
    }

    fn unreachable(&self, cause: &reqwest::Error) -> Error {
        let message = format!("{} did not answer: {}.", self.name(), reason(cause));
        Error::new(ErrorCode::HubUnreachable, message).with_hint(match self.socket {
            Some(_) => "It may have ended or been suspended. Run the command again.",
            None => "Check MUSTER_URL, or unset it to use this machine's own hub.",
        })
    }

    fn strange(&self, detail: &str) -> Error {
        Error::internal(format!("{} gave an answer that is not Muster's: {detail}.", self.name()))
            .with_hint("Check that it is a Muster hub, and of this version.")
    }
}

/// Reading the system's certificates takes longer than all the rest of a start.
fn builder(needs_certificates: bool) -> ClientBuilder {
    #[expect(
        deprecated,
        reason = "the store's driver uses ring, and a second library is a large build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder()
        .http1_only()
        .redirect(Policy::none())
        .connect_timeout(CONNECT_DEADLINE);
    if needs_certificates { builder } else { builder.tls_certs_only([]) }
}

/// The innermost cause, which is the one that says what happened.
fn reason(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}
