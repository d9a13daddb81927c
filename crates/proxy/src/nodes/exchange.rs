//! The sending side of one exchange with another node.

use super::{
    Nodes,
    peers::{Connection, Peer},
    wire::{PART_BYTES, PATH, Seals, TICKET, Ticket, frame},
};
use crate::response::KEEP_ALIVE_PERIOD;
use bytes::Bytes;
use futures_util::{TryFutureExt, stream};
use http::{
    Request, StatusCode,
    header::{CONTENT_LENGTH, HOST},
};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use std::{
    io,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};
use tokio::{sync::oneshot, time::timeout};
use toolgate_mcp::{Buffer, Event, EventParser, Share};
use toolgate_model::{TeamId, limits::REPLY_BYTES};
use toolgate_vault::TokenSealer;

const CHALLENGE_TIME: Duration = Duration::from_secs(3);
const SILENCE_TIME: Duration = KEEP_ALIVE_PERIOD.saturating_mul(3);
/// For the end of a reply, after its last frame.
const END_TIME: Duration = Duration::from_secs(1);

pub(super) struct Exchange {
    peer: Arc<Peer>,
    connection: Connection,
    reply: Incoming,
    events: EventParser,
    seals: Seals,
    content: Buffer,
}

impl Nodes {
    /// An error proves that the errand was not delivered.
    pub(super) async fn deliver(
        &self,
        peer: &Arc<Peer>,
        team: &TeamId,
        share: &Share,
        errand: &[u8],
    ) -> io::Result<Exchange> {
        let opening = async {
            if let Some(idle) = peer.take_idle()
                && let Ok(opened) = self.open(peer, idle, team, share, errand.len()).await
            {
                return Ok(opened);
            }
            self.open(peer, peer.connect().await?, team, share, errand.len()).await
        };
        let opened = timeout(CHALLENGE_TIME, opening).await.unwrap_or_else(|late| Err(late.into()));
        let is_refusal = |error: &io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
        peer.refuses.store(opened.as_ref().is_err_and(is_refusal), Relaxed);
        let (mut exchange, body) = opened?;
        body.send(exchange.seals.seal(errand).into()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(exchange)
    }

    async fn open(
        &self,
        peer: &Arc<Peer>,
        mut connection: Connection,
        team: &TeamId,
        share: &Share,
        size: usize,
    ) -> io::Result<(Exchange, oneshot::Sender<Bytes>)> {
        let (ticket, (body, later)) = (Ticket::new(&peer.id, team), oneshot::channel::<Bytes>());
        let request = Request::post(PATH)
            .header(HOST, peer.url.rsplit('/').next().unwrap_or_default())
            .header(CONTENT_LENGTH, TokenSealer::sealed_len(size))
            .header(TICKET, ticket.seal(&self.sealer))
            .body(StreamBody::new(stream::once(later.map_ok(Frame::data))).boxed_unsync())
            .map_err(io::Error::other)?;
        connection.ready().await.map_err(io::Error::other)?;
        let response = connection.send_request(request).await.map_err(io::Error::other)?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::MISDIRECTED_REQUEST => {
                let cause = "another node answers at its address";
                return Err(io::Error::new(io::ErrorKind::ConnectionRefused, cause));
            }
            status => return Err(io::Error::other(format!("it answered {status}"))),
        }
        let mut exchange = Exchange {
            peer: peer.clone(),
            connection,
            reply: response.into_body(),
            events: EventParser::new(&Share::unlimited(), 2 * PART_BYTES),
            seals: ticket.seals(&self.sealer),
            // What the gateway adds to a server's reply can take it past the limit on those.
            content: Buffer::new(share, 2 * REPLY_BYTES),
        };
        let Some((frame::CHALLENGE, challenge)) = exchange.next().await else {
            return Err(io::Error::other("it did not answer as a node"));
        };
        exchange.seals.bind_to(&challenge);
        Ok((exchange, body))
    }
}

impl Exchange {
    /// A frame's kind and content. `None` if the exchange broke.
    pub async fn next(&mut self) -> Option<(u8, Bytes)> {
        loop {
            let sealed = self.next_event().await?;
            let plain = self.seals.open(&sealed)?;
            let kind = *plain.first()?;
            self.content.push(plain.slice(1..)).ok()?;
            if kind != frame::PART {
                return Some((kind, self.content.take()));
            }
        }
    }

    async fn next_event(&mut self) -> Option<Bytes> {
        loop {
            match self.events.next_event() {
                Some(Event::Message(sealed)) => return Some(sealed),
                Some(_) => return None,
                None => {}
            }
            let read = tokio::select! {
                biased;
                read = timeout(SILENCE_TIME, self.reply.frame()) => read,
                // What a node sent before it left may still be on its way.
                () = async { self.peer.gone().await; tokio::time::sleep(END_TIME).await } => return None,
            };
            self.events.push(read.ok()??.ok()?.into_data().unwrap_or_default());
        }
    }

    /// After the last frame, keeps the connection for another exchange.
    pub async fn finish(mut self) {
        if let Ok(None) = timeout(END_TIME, self.reply.frame()).await {
            self.peer.keep_idle(self.connection);
        }
    }
}
