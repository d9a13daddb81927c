//! A call's spans, as OpenTelemetry's conventions for MCP name them, and what its server is told.

use super::Call;
use crate::{problem::shortened, served::ServerRoute};
use http::HeaderMap;
use std::{ops::Range, sync::Arc};
use toolgate_mcp::{Answer, Json, Object, method};
use toolgate_model::{CallEntry, Outcome, Revision};
use toolgate_policy::Permit;
use toolgate_telemetry::{
    Context, Contexts, EndedCall, Kind, Span, TRACEPARENT, TRACESTATE, Tracer,
};
use toolgate_upstream::Reply;

const TOOL_ERROR: &str = "tool_error";

/// What a client's request says of its trace, if anything.
pub(crate) fn contexts_in(headers: &HeaderMap, request_meta: &Object) -> Option<Arc<Contexts>> {
    let in_meta = request_meta.get_str(TRACEPARENT).and_then(|parent| {
        Context::parse(&parent, &request_meta.get_str(TRACESTATE).unwrap_or_default())
    });
    let contexts = Contexts { in_meta, in_header: Context::in_headers(headers) };
    contexts.parent().is_some().then(|| contexts.into())
}

/// The gateway as the client's server.
pub(super) struct Trace {
    tracer: Arc<Tracer>,
    own: Context,
    given: Arc<Contexts>,
    method: &'static str,
    /// Of the tool or prompt, as the client gave it.
    name: String,
    request_id: String,
    pub side: Side,
    exchange: Option<Exchange>,
}

/// The gateway as the server's client.
struct Exchange {
    own: Context,
    /// In microseconds since the call began. It ends with the call, unless the server answers.
    time: Range<u64>,
    side: Side,
}

#[derive(Default)]
pub(super) struct Side {
    revision: Option<Revision>,
    rpc_code: Option<i64>,
    is_tool_error: bool,
}

impl Trace {
    /// `None` for a part of the caller's trace that is not sampled: that passes through as it is.
    #[cold]
    pub fn begin(tracer: &Arc<Tracer>, call: &Call) -> Option<Box<Self>> {
        let given = call.client.trace.clone().unwrap_or_default();
        let own = tracer.begin(given.parent());
        let text = |value: &Json| shortened(&value.as_str().unwrap_or(value.text().into())).into();
        (own.is_sampled() || given.parent().is_none()).then(|| {
            Box::new(Self {
                tracer: tracer.clone(),
                own,
                given,
                method: call.method,
                name: call
                    .params
                    .get("name")
                    .filter(|it| it.is_string())
                    .map_or(String::new(), text),
                request_id: text(&call.id),
                side: Side { revision: Some(call.client.revision), ..Side::default() },
                exchange: None,
            })
        })
    }

    pub fn begin_exchange(&mut self, now_us: u64) -> Contexts {
        let (own, time) = (self.own.child(), now_us..u64::MAX);
        self.exchange = Some(Exchange { own: own.clone(), time, side: Side::default() });
        Contexts { in_meta: Some(own.clone()), in_header: Some(own) }
    }

    pub fn end_exchange(&mut self, now_us: u64, reply: &Reply) {
        if let Some(Exchange { time, side, .. }) = &mut self.exchange {
            (time.end, side.revision) = (now_us, Some(reply.revision));
            side.note(&reply.answer);
        }
    }

    pub fn id(&self) -> String {
        self.own.trace()
    }

    #[cold]
    pub fn end(&self, entry: &CallEntry<'_>, ended: &EndedCall, server: Option<&ServerRoute>) {
        if !self.own.is_sampled() {
            return;
        }
        let (started, took) = (entry.started_us as u64, entry.duration_us);
        if let Some((Exchange { own, time, side }, server)) = self.exchange.as_ref().zip(server) {
            let time = started + time.start..started + time.end.min(took);
            let name = span_name(entry.method, entry.tool);
            let span = Span::new(Kind::Client, &name, own, Some(&self.own), time);
            let span = side.describe(span, entry.method, entry.tool);
            let span = match server.upstream.origin() {
                Some(origin) => span
                    .text("server.address", origin.host().to_string().trim_matches(['[', ']']))
                    .number("server.port", origin.port().into())
                    .text("network.transport", "tcp")
                    .text("network.protocol.name", "http"),
                None => span.text("network.transport", "pipe"),
            };
            let unanswered = side.revision.is_none().then(|| cause(entry, ended));
            self.tracer
                .record(side.conclude(span.text("toolgate.server", entry.server), unanswered));
        }
        // A name that the agent does not have could be anything, and span names must be few.
        let is_known =
            self.exchange.is_some() || matches!(entry.outcome, Outcome::Ok | Outcome::Held);
        let name = span_name(self.method, if is_known { &self.name } else { "" });
        let (parent, time) = (self.given.parent(), started..started + took);
        let span = Span::new(Kind::Server, &name, &self.own, parent, time)
            .link(self.given.in_header.as_ref().filter(|in_header| Some(*in_header) != parent))
            .text("jsonrpc.request.id", &self.request_id)
            .text("network.transport", "tcp")
            .text("network.protocol.name", "http")
            .text("toolgate.team.id", entry.team_id)
            .text("toolgate.agent", entry.agent)
            .text("toolgate.server", entry.server)
            .text("toolgate.outcome", ended.outcome_name())
            .text("toolgate.code", entry.code)
            .text("toolgate.approval.id", entry.approval);
        let span = self.side.describe(span, self.method, &self.name);
        let has_failed = !matches!(entry.outcome, Outcome::Ok | Outcome::Held);
        self.tracer.record(self.side.conclude(span, has_failed.then(|| cause(entry, ended))));
    }
}

impl Side {
    pub fn note(&mut self, answer: &Answer) {
        (self.rpc_code, self.is_tool_error) =
            (answer.error_code(), answer.object().is_true("isError"));
    }

    fn describe(&self, span: Span, method: &str, name: &str) -> Span {
        let span = span
            .text("mcp.method.name", method)
            .text("mcp.protocol.version", self.revision.map_or("", Revision::as_str));
        match method {
            method::CALL_TOOL => {
                span.text("gen_ai.operation.name", "execute_tool").text("gen_ai.tool.name", name)
            }
            method::GET_PROMPT => span.text("gen_ai.prompt.name", name),
            _ => span,
        }
    }

    /// An error's message is left out, since it may quote arguments.
    fn conclude(&self, span: Span, otherwise: Option<&str>) -> Span {
        match (self.rpc_code.map(|code| code.to_string()), otherwise) {
            (Some(code), _) => span.text("rpc.response.status_code", &code).failed(&code),
            _ if self.is_tool_error => span.failed(TOOL_ERROR),
            (None, Some(cause)) => span.failed(cause),
            (None, None) => span,
        }
    }
}

fn cause<'a>(entry: &CallEntry<'a>, ended: &EndedCall) -> &'a str {
    if entry.code.is_empty() { ended.outcome_name() } else { entry.code }
}

fn span_name(method: &str, target: &str) -> String {
    match method {
        method::CALL_TOOL | method::GET_PROMPT if !target.is_empty() => {
            format!("{method} {target}")
        }
        _ => method.to_owned(),
    }
}

impl Call {
    /// What to add to the request for the server, given the contexts of our own span, if any.
    pub(super) fn trace_for_server(
        &self,
        own: Option<Contexts>,
        permit: &Permit,
    ) -> Option<Box<Contexts>> {
        let mut onward = match (own, self.client.trace.as_deref()) {
            (Some(own), _) => own,
            (None, None) => return None,
            (None, Some(given)) => {
                let is_in_params = given.in_meta.is_some() && !permit.is_single_use();
                let in_meta = given.parent().filter(|_| !is_in_params).cloned();
                Contexts { in_meta, in_header: given.in_header.clone() }
            }
        };
        if permit.is_single_use() {
            // It is the client's text, and whoever approved the call did not see it.
            let both = onward.in_meta.iter_mut().chain(&mut onward.in_header);
            both.for_each(|context| context.state.clear());
        }
        onward.parent().is_some().then(|| onward.into())
    }
}
