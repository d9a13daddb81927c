//! Requests, notifications and answers over any transport.

use super::{asks::Asks, sse, streamable, switchboard::Switchboard};
use crate::{Failure, Fault, Listener, remote::Address, server::Server};
use http::{HeaderName, HeaderValue};
use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};
use tokio::{
    runtime::Handle,
    sync::{OnceCell, mpsc, oneshot},
};
use toolgate_mcp::{Answer, Json, LogLevel, Object, Request, Rope, meta, method, translate};
use toolgate_model::Revision;
use toolgate_telemetry::{Contexts, TRACEPARENT, TRACESTATE};

/// For messages that nothing waits on, such as a cancellation.
pub(super) const COURTESY_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Conversation {
    pub server: Arc<Server>,
    pub board: Switchboard,
    pub(super) carrier: Carrier,
    /// Unset until a legacy handshake has settled it.
    pub(super) revision: OnceLock<Revision>,
    pub(super) asks: Asks,
    verbose: OnceCell<()>,
}

pub(super) enum Carrier {
    Streamable { session: OnceLock<HeaderValue> },
    Sse { post_to: Arc<Address> },
    Stdio { input: mpsc::Sender<Rope> },
}

pub(crate) struct Outgoing<'a> {
    pub method: &'static str,
    pub params: Object,
    pub headers: &'a [(HeaderName, HeaderValue)],
    pub listener: Option<&'a Listener>,
    /// Whether its `_meta` suits a modern server as it is.
    pub is_described: bool,
    pub trace: Option<&'a Contexts>,
}

/// Cancels the request if it is dropped before the request has ended.
struct InFlight<'a> {
    conversation: &'a Arc<Conversation>,
    id: u32,
    cancellable: bool,
}

impl Outgoing<'_> {
    pub fn own(method: &'static str, params: Object) -> Self {
        Self { method, params, headers: &[], listener: None, is_described: false, trace: None }
    }

    fn add_trace(&mut self) {
        let Some(context) = self.trace.and_then(|trace| trace.in_meta.as_ref()) else { return };
        self.params.edit(meta::KEY, |own| {
            own.set(TRACEPARENT, Json::string(&context.traceparent()));
            match context.state.as_str() {
                "" => drop(own.remove(TRACESTATE)),
                state => own.set(TRACESTATE, Json::string(state)),
            }
        });
    }

    /// The cheapest request that a working server answers.
    pub(super) fn ping(revision: Revision) -> Self {
        let method = if revision.is_modern() { method::DISCOVER } else { method::PING };
        Self::own(method, Object::default())
    }
}

impl Conversation {
    pub(super) fn new(server: Arc<Server>, carrier: Carrier) -> Arc<Self> {
        let (board, revision, asks, verbose) = Default::default();
        Arc::new(Self { server, board, carrier, revision, asks, verbose })
    }

    pub fn revision(&self) -> Revision {
        self.revision.get().copied().unwrap_or(Revision::NEWEST_LEGACY)
    }

    /// Whether messages arrive apart from the request that they belong to.
    pub fn has_side_channel(&self) -> bool {
        !matches!(&self.carrier, Carrier::Streamable { session } if session.get().is_none())
    }

    pub async fn request(self: &Arc<Self>, mut request: Outgoing<'_>) -> Result<Answer, Failure> {
        let id = self.server.next_id();
        request.add_trace();
        self.describe_client(&mut request, id);
        let streamable = matches!(self.carrier, Carrier::Streamable { .. });
        let (answer_to, answer) = (!streamable).then(oneshot::channel).unzip();
        if self.has_side_channel() {
            self.board.enter(id, &request, answer_to)?;
        }
        // Over modern HTTP, hanging up is the cancellation.
        let hangs_up = streamable && self.revision().is_modern();
        let cancellable = !hangs_up && request.method != method::INITIALIZE;
        let mut in_flight = InFlight { conversation: self, id, cancellable };
        let ended = match answer {
            None => streamable::exchange(self, id, &request).await,
            Some(answer) => Box::pin(self.exchange_on_channel(id, &request, answer)).await,
        };
        in_flight.cancellable = false;
        match ended? {
            Answer::Error(error) if !is_well_formed(&error) => {
                Err(Failure::bad_reply("its error lacks a `code` or a `message`"))
            }
            answer => Ok(answer),
        }
    }

    async fn exchange_on_channel(
        &self,
        id: u32,
        request: &Outgoing<'_>,
        answer: oneshot::Receiver<Result<Answer, Failure>>,
    ) -> Result<Answer, Failure> {
        self.post(Request::encode(Some(&Json::integer(id)), request.method, &request.params))
            .await?;
        answer.await.unwrap_or_else(|_| Err(Failure::new(Fault::Interrupted, "the session ended")))
    }

    /// Puts into `_meta` what this revision wants there, and nothing that it does not know.
    pub(super) fn describe_client(&self, request: &mut Outgoing<'_>, id: u32) {
        let (revision, listener) = (self.revision(), request.listener);
        if revision.is_modern() && request.is_described {
            return;
        }
        let given = request.params.get_object(meta::KEY);
        if given.is_none() && !revision.is_modern() {
            return;
        }
        let mut described = given.unwrap_or_default();
        // Two clients may pick the same token, and they share this link.
        if described.get(meta::PROGRESS_TOKEN).is_some() {
            described.set(meta::PROGRESS_TOKEN, Json::integer(id));
        }
        if !revision.is_modern() {
            translate::meta_for_legacy(&mut described);
        } else if described.get(meta::VERSION).is_none() {
            let capabilities = listener.map(|listener| listener.capabilities).unwrap_or_default();
            described.set(meta::VERSION, Json::string(revision.as_str()));
            described.set(meta::CLIENT_INFO, meta::IMPLEMENTATION);
            described.set(meta::CAPABILITIES, capabilities.declaration());
            if let Some(level) = listener.and_then(|listener| listener.log_level) {
                described.set(meta::LOG_LEVEL, level.to_json());
            }
        }
        match described.is_empty() {
            true => drop(request.params.remove(meta::KEY)),
            false => request.params.set(meta::KEY, described),
        }
    }

    pub async fn ping(self: &Arc<Self>) -> Result<Answer, Failure> {
        self.request(Outgoing::ping(self.revision())).await
    }

    /// A legacy session has one level for all of its callers, so each caller filters for itself.
    pub async fn ask_for_all_logs(self: &Arc<Self>) {
        let params = Object::default().with("level", LogLevel::DEBUG.to_json());
        let ask = || async { drop(self.request(Outgoing::own(method::SET_LEVEL, params)).await) };
        self.verbose.get_or_init(ask).await;
    }

    /// Sends a message without waiting for any answer to it.
    pub(super) async fn post(&self, message: Rope) -> Result<(), Failure> {
        match &self.carrier {
            Carrier::Streamable { .. } => streamable::post(self, message).await,
            Carrier::Sse { post_to } => sse::post(self, post_to, message).await,
            Carrier::Stdio { input } => {
                let gone = |_| Failure::new(Fault::Stale, "the server's process has ended");
                input.send(message).await.map_err(gone)
            }
        }
    }
}

fn is_well_formed(error: &Object) -> bool {
    error.get("code").is_some_and(|code| code.as_i64().is_some())
        && error.get("message").is_some_and(Json::is_string)
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        if self.conversation.has_side_channel() {
            self.conversation.board.leave(self.id, self.cancellable);
        }
        if self.cancellable {
            let params = Object::default().with("requestId", Json::integer(self.id));
            let conversation = self.conversation.clone();
            in_background(async move {
                conversation.post(Request::encode(None, method::CANCELLED, &params)).await
            });
        }
    }
}

/// Safe to call while dropping: at shutdown there may be no runtime left, and nothing is sent.
pub(crate) fn in_background(work: impl Future<Output: Send> + Send + 'static) {
    if let Ok(runtime) = Handle::try_current() {
        runtime.spawn(async move { tokio::time::timeout(COURTESY_TIME, work).await });
    }
}
