//! A daemon's WebSocket. It lasts as long as its token does.

use std::{future::ready, time::Duration};

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket, rejection::WebSocketUpgradeRejection},
    },
    response::Response,
};
use futures_util::{SinkExt, StreamExt};
use muster_link::{FRAME_BYTES, Transport, over_socket};
use muster_protocol::TokenId;
use tokio::{sync::watch, time::timeout};

use crate::{
    Hub,
    access::{Action, MachineToken, absent},
    http::{Answer, Routes, not_a_socket, routes},
};

/// How soon a link learns that another hub on the same store has revoked its token.
const RECHECK: Duration = Duration::from_secs(15);

pub(super) fn routes() -> Routes {
    Routes::default().answered(Action::Link, routes!(link_machine))
}

/// Link a daemon, with its machine's token
#[utoipa::path(get, path = "/api/v1/link",
    responses((status = 101, description = "Each binary message is one frame of the link.")))]
async fn link_machine(
    State(hub): State<Hub>,
    Extension(token): Extension<MachineToken>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Answer<Response> {
    let upgrade = upgrade.map_err(not_a_socket)?;
    let machine = hub.store.machine(&token.workspace, &token.machine).await?;
    let machine = machine.ok_or_else(|| absent("machine"))?;
    let revocations = hub.revocations.subscribe();
    Ok(upgrade.max_frame_size(FRAME_BYTES).max_message_size(FRAME_BYTES).on_upgrade(
        async move |socket| {
            let link = hub.attach(frames(socket), Some(machine));
            tokio::select! {
                () = link.closed() => {}
                () = hub.closing.cancelled() => {}
                () = revoked(&hub, &token.id, revocations) => {}
            }
            link.close();
        },
    ))
}

fn frames(socket: WebSocket) -> Transport {
    let (sink, stream) = socket.split();
    let sink =
        sink.with(|frame: Vec<u8>| ready(Ok::<_, axum::Error>(Message::Binary(frame.into()))));
    let stream = stream.take_while(|message| ready(message.is_ok())).filter_map(|message| {
        ready(if let Ok(Message::Binary(frame)) = message { Some(frame.into()) } else { None })
    });
    over_socket(sink, stream)
}

async fn revoked(hub: &Hub, token: &TokenId, mut revocations: watch::Receiver<()>) {
    while !matches!(hub.store.credential(token).await, Ok(None)) {
        timeout(RECHECK, revocations.changed()).await.ok();
    }
}
