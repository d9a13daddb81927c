//! Writes OTLP's protobuf messages. The numbers are those of the fields in `trace.proto`.

use super::Context;
use std::ops::Range;

const STATUS_ERROR: u64 = 2;
const KNOWS_IF_REMOTE: u32 = 0x100;
const IS_REMOTE: u32 = 0x200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Its parent, if it has one, is in another process.
    Server = 2,
    Client = 3,
}

/// A span that has ended.
pub struct Span(pub(super) Message);

impl Span {
    /// `time_us` is in microseconds since the Unix epoch.
    pub fn new(
        kind: Kind,
        name: &str,
        own: &Context,
        parent: Option<&Context>,
        time_us: Range<u64>,
    ) -> Self {
        let is_remote = kind == Kind::Server && parent.is_some();
        let flags = u32::from(own.flags) | KNOWS_IF_REMOTE | if is_remote { IS_REMOTE } else { 0 };
        let span = naming(own)
            .bytes(4, parent.map_or(&[][..], |parent| &parent.span_id))
            .bytes(5, name)
            .integer(6, kind as u64)
            .fixed(7, (time_us.start * 1000).to_le_bytes())
            .fixed(8, (time_us.end * 1000).to_le_bytes())
            .fixed(16, flags.to_le_bytes());
        Self(span)
    }

    /// Left out if it is empty.
    pub fn text(self, key: &str, value: &str) -> Self {
        if value.is_empty() { self } else { Self(self.0.bytes(9, text_attribute(key, value))) }
    }

    pub fn number(self, key: &str, value: u64) -> Self {
        Self(self.0.bytes(9, attribute(key, Message::default().integer(3, value))))
    }

    pub fn link(self, other: Option<&Context>) -> Self {
        Self(other.into_iter().fold(self.0, |span, other| span.bytes(13, naming(other))))
    }

    pub fn failed(self, error_type: &str) -> Self {
        let status = Message::default().integer(3, STATUS_ERROR);
        Self(self.text("error.type", error_type).0.bytes(15, status))
    }
}

/// An `ExportTraceServiceRequest`.
pub(super) fn request(resource: &[(String, String)], spans: &[Span]) -> Vec<u8> {
    let attributes = resource.iter().map(|(key, value)| text_attribute(key, value));
    let resource = attributes.fold(Message::default(), |all, each| all.bytes(1, each));
    let scope = Message::default().bytes(1, "toolgate").bytes(2, env!("CARGO_PKG_VERSION"));
    let scoped = Message::default().bytes(1, scope);
    let scoped = spans.iter().fold(scoped, |all, span| all.bytes(2, &span.0));
    Message::default().bytes(1, Message::default().bytes(1, resource).bytes(2, scoped)).0
}

/// The fields that a span and a link begin with.
fn naming(span: &Context) -> Message {
    Message::default().bytes(1, span.trace_id).bytes(2, span.span_id).bytes(3, &span.state)
}

fn text_attribute(key: &str, value: &str) -> Message {
    attribute(key, Message::default().bytes(1, value))
}

fn attribute(key: &str, value: Message) -> Message {
    Message::default().bytes(1, key).bytes(2, value)
}

#[derive(Default)]
pub(super) struct Message(Vec<u8>);

impl Message {
    fn integer(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    /// Also for text, and for a message inside this one.
    fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let value = value.as_ref();
        self.varint((field << 3) | 2).varint(value.len() as u64).raw(value)
    }

    /// For 4 or 8 bytes.
    fn fixed<const N: usize>(self, field: u64, value: [u8; N]) -> Self {
        self.varint((field << 3) | if N == 8 { 1 } else { 5 }).raw(&value)
    }

    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.raw(&[value as u8])
    }

    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
