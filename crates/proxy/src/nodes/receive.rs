//! Serves what another node forwards, on the path of every other request. It is never sent on.

use super::{
    Nodes,
    leases::Location,
    wire::{Credential, Envelope, Errand, PART_BYTES, PATH, Seals, Ticket, Verb, frame},
};
use crate::{
    Gateway, dispatch, endpoint,
    keys::Key,
    problem::Problem,
    response::{Body, KEEP_ALIVE_PERIOD, Stream, StreamWriter, Turn},
    visit::Visit,
};
use bytes::Bytes;
use http::{Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use std::{sync::Arc, time::Duration};
use tokio::time::{sleep, timeout};
use toolgate_mcp::{Buffer, Message, Rope};
use toolgate_model::{
    KeyDigest,
    limits::{MIB, REQUEST_BYTES},
    random_bytes,
};
use toolgate_upstream::read_body;

/// A client's request with its headers, in base64.
const ERRAND_BYTES: usize = (REQUEST_BYTES + MIB) / 3 * 4;
const ERRAND_TIME: Duration = Duration::from_secs(30);

struct Reply {
    writer: StreamWriter,
    seals: Seals,
}

impl Gateway {
    pub fn is_for_nodes(path: &str) -> bool {
        path == PATH
    }

    pub fn handle_for_node(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        let opened = self.nodes.get().and_then(|nodes| {
            Some((nodes.clone(), Ticket::open(&nodes.sealer, request.headers())?))
        });
        let Some((nodes, ticket)) = opened else {
            let message = "This path is for the gateway's own nodes. Send MCP messages to /mcp.";
            return Problem::http(StatusCode::FORBIDDEN, "not_a_node", message).into();
        };
        if ticket.to != nodes.id {
            let message = "This request is for another node. Check each node's --node-url.";
            return Problem::http(StatusCode::MISDIRECTED_REQUEST, "wrong_node", message).into();
        }
        let stream = Stream::spawn(|writer| async move {
            let reply = Reply { writer: writer.clone(), seals: ticket.seals(&nodes.sealer) };
            let show_life = async {
                loop {
                    sleep(KEEP_ALIVE_PERIOD).await;
                    writer.keep_alive();
                }
            };
            tokio::select! {
                () = nodes.receive(self, &ticket, request.into_body(), reply) => {}
                () = show_life => {}
            }
        });
        Turn::Stream(stream).into()
    }
}

impl Nodes {
    async fn receive(
        &self,
        gateway: Arc<Gateway>,
        ticket: &Ticket,
        mut body: Incoming,
        mut reply: Reply,
    ) {
        let challenge = random_bytes::<24>();
        reply.frame(frame::CHALLENGE, &challenge).await;
        reply.seals.bind_to(&challenge);
        let share = gateway.node.share(&ticket.team);
        let sealed = timeout(ERRAND_TIME, read_body(&mut body, &share, ERRAND_BYTES)).await;
        let packed = reply.seals.open(&sealed.ok().and_then(Result::ok).unwrap_or_default());
        let errand = packed.and_then(|packed| {
            let mut counted = Buffer::new(&share, ERRAND_BYTES);
            counted.push(packed).ok()?;
            Errand::unpack(&counted.take())
        });
        match errand {
            Some((Errand::Serve(envelope), body)) => {
                self.serve(gateway, &envelope, body, reply).await
            }
            Some((Errand::Inherit(settings), _)) => {
                self.inherited.receive(&gateway, settings);
                reply.frame(frame::ACCEPTED, &[]).await;
            }
            None => reply.frame(frame::DECLINED, &[]).await,
        }
    }

    async fn serve(
        &self,
        gateway: Arc<Gateway>,
        envelope: &Envelope,
        body: Bytes,
        mut reply: Reply,
    ) {
        if let Some(place) = &envelope.place {
            let is_behind = gateway.freshness.last_change() < envelope.last_change;
            if is_behind && gateway.keys.catch_up().await.is_err() {
                return reply.frame(frame::DECLINED, &[]).await;
            }
            self.leases.doubt(place);
            if !matches!(self.locate(place).await, Ok(Location::Here)) {
                return reply.frame(frame::DECLINED, &[]).await;
            }
        }
        let visit = match identify(gateway, envelope).await {
            Ok(visit) => visit,
            // The sender will hear of the revocation too, or this node will recover.
            Err(_) => return reply.frame(frame::DECLINED, &[]).await,
        };
        if let Some(id) = &envelope.unless_sessionless
            && let Some(server) = visit.agent.servers.iter().find(|each| each.catalog.id == *id)
            && server.upstream.is_sessionless()
        {
            return reply.frame(frame::SESSIONLESS, &[]).await;
        }
        let (key, headers) = (visit.key.clone(), envelope.headers());
        let turn = match envelope.verb {
            Verb::Post => match Message::parse(&body) {
                Ok(message) => Ok(dispatch::one(visit, &headers, message, envelope.size).await),
                Err(error) => Err(error.into()),
            },
            Verb::Get => endpoint::manage_session(visit, &Method::GET, &headers).await,
            Verb::Delete => endpoint::manage_session(visit, &Method::DELETE, &headers).await,
        };
        drop(body);
        if let Some(seen) = key.witness.as_ref().and_then(|witness| witness.take()) {
            let seen = serde_json::to_string(&seen).expect("a result serializes");
            reply.send(frame::WITNESS, seen.as_str().into()).await;
        }
        reply.turn(turn.unwrap_or_else(|problem| problem.into_turn(None))).await;
    }
}

async fn identify(gateway: Arc<Gateway>, envelope: &Envelope) -> Result<Visit, Problem> {
    let server = envelope.only_server.as_deref();
    let mut visit = match &envelope.caller {
        Credential::KeyDigest(digest) => {
            Visit::authenticate(gateway, KeyDigest(*digest), server).await?
        }
        Credential::Tester(grant) => {
            gateway.freshness.require()?;
            let key = Key::for_tester(grant.clone()).into();
            Visit::of_key(gateway.changes(), gateway, key, server).await?
        }
    };
    visit.is_forwarded = true;
    Ok(visit)
}

impl Reply {
    async fn turn(mut self, turn: Turn) {
        match turn {
            Turn::Accepted => self.frame(frame::ACCEPTED, &[]).await,
            Turn::Whole(status, body) => {
                let mut content = Rope::default();
                content.push(status.as_u16().to_be_bytes());
                content.append(body);
                self.send(frame::WHOLE, content).await;
            }
            Turn::Stream(mut stream) => {
                self.frame(frame::STREAM, &[]).await;
                while let Some(event) = stream.next_framed().await {
                    self.send(frame::EVENT, event).await;
                }
                self.frame(frame::END, &[]).await;
            }
        }
    }

    async fn send(&mut self, kind: u8, content: Rope) {
        if content.size() <= PART_BYTES {
            return self.frame(kind, &content.into_bytes()).await;
        }
        for piece in content.into_pieces() {
            for part in piece.chunks(PART_BYTES) {
                self.frame(frame::PART, part).await;
            }
        }
        self.frame(kind, &[]).await;
    }

    async fn frame(&mut self, kind: u8, content: &[u8]) {
        let sealed = self.seals.seal(&[&[kind], content].concat());
        self.writer.send(sealed.as_str().into()).await;
    }
}
