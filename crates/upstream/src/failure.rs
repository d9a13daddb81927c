//! Why a request got no answer, and whether it may have run all the same.

use crate::ReadError;
use std::{error::Error, fmt::Write};
use toolgate_egress::EgressError;
use toolgate_mcp::{MessageError, Overflow};
use toolgate_model::{Challenge, NoCredential};
use toolgate_sandbox::LaunchError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The server's settings can't be used. Holds the code that says which.
    Settings(&'static str),
    AddressRefused,
    /// By the admin settings.
    StdioOff,
    Unreachable,
    /// Holds the launcher's code.
    CannotStart(&'static str),
    /// One of the gateway's limits on calls, sessions or processes.
    Busy,
    CredentialsRefused,
    /// The account has no token that the server takes. Holds the code that says why.
    NoCredential(&'static str),
    /// The caller now acts as another account, which may take the request.
    AccountChanged,
    /// Turned down with an HTTP status and no JSON-RPC answer.
    Rejected,
    /// The session or process is gone. A new one may take the request: at once, or if it may have
    /// run, after answering the ping that the old one refused.
    Stale,
    TimedOut,
    Interrupted,
    BadReply,
    TooLarge,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub fault: Fault,
    pub may_have_run: bool,
    /// Scrubbed, and written for the person who runs the server.
    pub detail: String,
    pub challenge: Option<Box<Challenge>>,
    /// Where the user can connect an account.
    pub link: Option<Box<str>>,
}

impl Failure {
    pub fn new(fault: Fault, detail: impl Into<String>) -> Self {
        let may_have_run = matches!(
            fault,
            Fault::TimedOut | Fault::Interrupted | Fault::BadReply | Fault::TooLarge
        );
        Self { fault, may_have_run, detail: detail.into(), challenge: None, link: None }
    }

    /// For a failure on the way to sending, such as in a handshake.
    pub fn before_sending(self) -> Self {
        Self { may_have_run: false, ..self }
    }

    /// For a failure of some later step, once the request itself is out.
    pub fn after_sending(self) -> Self {
        let fault = if self.fault == Fault::Stale { Fault::Interrupted } else { self.fault };
        Self { may_have_run: true, fault, ..self }
    }

    pub fn stopping() -> Self {
        Self::new(Fault::Interrupted, "the gateway was stopped before the server answered")
    }

    pub(crate) fn server_changed() -> Self {
        Self::new(Fault::Unreachable, "the server was changed or removed")
    }

    pub(crate) fn credential_unavailable(cause: &str) -> Self {
        let detail = format!(
            "The account for this server can't be used right now: {cause}. The call did not run. \
             Try again, and if this lasts, ask the user to connect the account again."
        );
        Self::new(Fault::NoCredential("credential_unavailable"), detail)
    }

    pub(crate) fn bad_reply(cause: impl std::fmt::Display) -> Self {
        Self::new(Fault::BadReply, format!("the server's reply can't be used: {cause}"))
    }
}

impl From<NoCredential> for Failure {
    fn from(NoCredential { code, message, link }: NoCredential) -> Self {
        Self { link: link.map(Into::into), ..Self::new(Fault::NoCredential(code), message) }
    }
}

impl From<EgressError> for Failure {
    fn from(error: EgressError) -> Self {
        let fault = if error.is_refusal() { Fault::AddressRefused } else { Fault::Unreachable };
        Self::new(fault, error.to_string())
    }
}

impl From<LaunchError> for Failure {
    fn from(error: LaunchError) -> Self {
        Self::new(Fault::CannotStart(error.code()), error.to_string())
    }
}

impl From<hyper::Error> for Failure {
    fn from(error: hyper::Error) -> Self {
        if error.is_parse() {
            return Self::bad_reply(error);
        }
        let mut detail = format!("the connection to the server broke: {error}");
        if let Some(source) = error.source() {
            let _ = write!(detail, ": {source}");
        }
        Self::new(Fault::Interrupted, detail)
    }
}

impl From<Overflow> for Failure {
    fn from(overflow: Overflow) -> Self {
        Self::new(Fault::TooLarge, format!("the server's reply is {overflow}"))
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Overflow(overflow) => overflow.into(),
            ReadError::Broken(error) => error.into(),
        }
    }
}

impl From<MessageError> for Failure {
    fn from(error: MessageError) -> Self {
        Self::bad_reply(error)
    }
}
