//! Where sealed values live.

use crate::signer::framed;
use toolgate_model::{
    ApprovalId, AuthorizationId, ConnectionId, DeliveryId, SecretId, ServerId, TeamId, ThreadId,
    UserId, WebhookId,
};

/// The row that a value belongs to. It opens nowhere else.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    Secret(&'a TeamId, &'a SecretId),
    /// The URL and headers of a thread's server.
    ThreadServer(&'a ThreadId, &'a ServerId),
    /// A connection's tokens. The text names its owner.
    Connection(&'a ConnectionId, &'a ServerId, &'a str),
    /// A sign-in in progress. The text names its starter.
    Authorization(&'a AuthorizationId, &'a ServerId, &'a str),
    /// A webhook's URL and signing secrets.
    Webhook(&'a TeamId, &'a WebhookId),
    /// The OAuth client that the gateway registered for a server.
    RegisteredClient(&'a ServerId),
    /// A held call's arguments or result: its id, the digest of its intent, and which part.
    Approval(&'a ApprovalId, &'a [u8; 32], &'a str),
    /// The client secret for single sign-on, by issuer and client id.
    SsoClient(&'a str, &'a str),
    /// A person's refresh token, by the same two.
    Identity(&'a UserId, &'a str, &'a str),
    /// A queued notice's data or arguments, by column.
    Delivery(&'a WebhookId, &'a DeliveryId, &'a str),
    /// A part of a backup, by the backup's header and the part's number.
    Backup(&'a [u8], u64),
}

impl Slot<'_> {
    pub(crate) fn context(self, header: &[u8]) -> Vec<u8> {
        let place = match self {
            Self::Secret(team, secret) => framed(&["secret", team.as_str(), secret.as_str()]),
            Self::ThreadServer(thread, server) => {
                framed(&["thread server", thread.as_str(), server.as_str()])
            }
            Self::Connection(id, server, owner) => {
                framed(&["connection", id.as_str(), server.as_str(), owner])
            }
            Self::Authorization(id, server, starter) => {
                framed(&["authorization", id.as_str(), server.as_str(), starter])
            }
            Self::Webhook(team, id) => framed(&["webhook", team.as_str(), id.as_str()]),
            Self::RegisteredClient(server) => framed(&["registered client", server.as_str()]),
            Self::Approval(id, intent, part) => {
                framed(&[&b"approval"[..], id.as_str().as_bytes(), &intent[..], part.as_bytes()])
            }
            Self::SsoClient(issuer, client) => framed(&["sso client", issuer, client]),
            Self::Identity(person, issuer, client) => {
                framed(&["identity", person.as_str(), issuer, client])
            }
            Self::Delivery(webhook, id, column) => {
                framed(&["delivery", webhook.as_str(), id.as_str(), column])
            }
            Self::Backup(header, part) => framed(&[b"backup", header, &part.to_be_bytes()]),
        };
        [header, &place].concat()
    }
}
