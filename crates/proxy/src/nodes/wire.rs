//! What nodes say to each other. One POST carries an exchange, and every part of it is sealed:
//!
//! 1. The sender's ticket, in a header, names the receiver and a random number.
//! 2. The receiver opens its reply with a random challenge.
//! 3. Only then comes the request's body: the errand, bound to both numbers.
//! 4. The reply goes on in numbered frames, bound to the same.
//!
//! So a recording can't be replayed, and whatever fails before step 3 provably delivered nothing.

use super::bequest::Settings;
use crate::visit::Visit;
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use toolgate_mcp::Rope;
use toolgate_model::{KeyGrant, ServerId, TeamId, random_text};
use toolgate_upstream::Owner;
use toolgate_vault::TokenSealer;

pub(super) const PATH: &str = "/_toolgate/forward";
pub(super) const TICKET: HeaderName = HeaderName::from_static("toolgate-ticket");
/// The most that one frame holds.
pub(super) const PART_BYTES: usize = 16 << 10;

/// The first byte of a frame.
pub(super) mod frame {
    pub const CHALLENGE: u8 = b'C';
    /// The start of the next frame's content.
    pub const PART: u8 = b'P';
    /// Nothing was done: the lease is not this node's, or the errand could not be read.
    pub const DECLINED: u8 = b'D';
    /// Nothing was done: the server has no sessions, so any node can call it.
    pub const SESSIONLESS: u8 = b'L';
    /// What the tester's call has on record.
    pub const WITNESS: u8 = b'T';
    pub const ACCEPTED: u8 = b'A';
    /// Two bytes of HTTP status, then the body.
    pub const WHOLE: u8 = b'W';
    pub const STREAM: u8 = b'S';
    pub const EVENT: u8 = b'E';
    pub const END: u8 = b'Z';
}

/// Where a request must be served.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Place {
    Lease(String),
    /// That of a parked call, which can't move.
    Node(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub to: String,
    /// Whose budget for buffers the errand draws on.
    pub team: TeamId,
    nonce: String,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Errand {
    Serve(Box<Envelope>),
    Inherit(Vec<Settings>),
}

/// All of a client's request but its body.
#[derive(Serialize, Deserialize)]
pub(super) struct Envelope {
    pub caller: Credential,
    pub only_server: Option<String>,
    pub verb: Verb,
    /// The newest that the sender obeys, and so has promised its client.
    pub last_change: i64,
    /// Of the request as the client sent it.
    pub size: usize,
    /// `None` if it is for every node.
    pub place: Option<Place>,
    /// Set if the request needs no place, should this server have no sessions.
    pub unless_sessionless: Option<ServerId>,
    /// Each character of a value stands for one byte.
    headers: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Credential {
    KeyDigest([u8; 32]),
    Tester(KeyGrant),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Verb {
    Post,
    Get,
    Delete,
}

/// A client's request, for another node.
pub(crate) struct Letter {
    pub(super) envelope: Envelope,
    pub(super) body: Bytes,
}

/// Seals or opens the parts of one exchange, each once and in their order.
pub(super) struct Seals {
    sealer: TokenSealer,
    exchange: Vec<u8>,
    count: u64,
}

impl Place {
    pub fn of(keeper: &Owner) -> Self {
        Self::Lease(keeper.as_str().to_owned())
    }
}

impl Letter {
    pub fn post(visit: &Visit, headers: &HeaderMap, message: Rope, size: usize) -> Self {
        let Self { envelope, .. } = Self::without_body(visit, headers, Verb::Post);
        Self { envelope: Envelope { size, ..envelope }, body: message.into_bytes() }
    }

    pub(super) fn without_body(visit: &Visit, headers: &HeaderMap, verb: Verb) -> Self {
        let is_needed = |name: &str| {
            name.starts_with("mcp-") || ["accept", "traceparent", "tracestate"].contains(&name)
        };
        let text = |value: &HeaderValue| value.as_bytes().iter().copied().map(char::from).collect();
        let needed = headers.iter().filter(|(name, _)| is_needed(name.as_str()));
        let envelope = Envelope {
            caller: match visit.key.witness {
                Some(_) => Credential::Tester(visit.key.grant.clone()),
                None => Credential::KeyDigest(visit.key.digest.0),
            },
            only_server: visit.only_server().map(Into::into),
            verb,
            last_change: visit.gateway.freshness.last_change(),
            size: 0,
            place: None,
            unless_sessionless: None,
            headers: needed.map(|(name, value)| (name.to_string(), text(value))).collect(),
        };
        Self { envelope, body: Bytes::new() }
    }

    pub fn unless_sessionless(mut self, server: Option<ServerId>) -> Self {
        self.envelope.unless_sessionless = server;
        self
    }

    pub(super) fn pack(self, place: Option<Place>) -> Vec<u8> {
        Errand::Serve(Envelope { place, ..self.envelope }.into()).pack(&self.body)
    }
}

impl Envelope {
    pub fn headers(&self) -> HeaderMap {
        let read = |(name, value): &(String, String)| {
            let bytes: Vec<u8> = value.chars().map(|byte| byte as u8).collect();
            Some((name.parse::<HeaderName>().ok()?, HeaderValue::from_bytes(&bytes).ok()?))
        };
        self.headers.iter().filter_map(read).collect()
    }
}

impl Errand {
    pub fn pack(&self, body: &[u8]) -> Vec<u8> {
        [&serde_json::to_vec(self).expect("an errand serializes")[..], b"\n", body].concat()
    }

    pub fn unpack(packed: &Bytes) -> Option<(Self, Bytes)> {
        let end = packed.iter().position(|byte| *byte == b'\n')?;
        Some((serde_json::from_slice(&packed[..end]).ok()?, packed.slice(end + 1..)))
    }
}

impl Ticket {
    pub fn new(to: &str, team: &TeamId) -> Self {
        Self { to: to.to_owned(), team: team.clone(), nonce: random_text::<32>() }
    }

    pub fn seal(&self, sealer: &TokenSealer) -> String {
        sealer.seal(&serde_json::to_vec(self).expect("a ticket serializes"), b"ticket")
    }

    pub fn open(sealer: &TokenSealer, headers: &HeaderMap) -> Option<Self> {
        serde_json::from_slice(&sealer.open(headers.get(TICKET)?.to_str().ok()?, b"ticket")?).ok()
    }

    pub fn seals(&self, sealer: &TokenSealer) -> Seals {
        Seals { sealer: sealer.clone(), exchange: self.nonce.clone().into(), count: 0 }
    }
}

impl Seals {
    pub fn bind_to(&mut self, challenge: &[u8]) {
        self.exchange.extend(challenge);
    }

    pub fn seal(&mut self, plain: &[u8]) -> String {
        let context = self.next_context();
        self.sealer.seal(plain, &context)
    }

    pub fn open(&mut self, sealed: &[u8]) -> Option<Bytes> {
        let context = self.next_context();
        self.sealer.open(std::str::from_utf8(sealed).ok()?, &context).map(Into::into)
    }

    fn next_context(&mut self) -> Vec<u8> {
        self.count += 1;
        [&self.count.to_le_bytes()[..], &self.exchange].concat()
    }
}
