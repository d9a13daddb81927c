//! The one path of a call: permit, record, send, shape the answer, finish the record.

mod account;
mod cap;
mod decide;
mod deferred;
mod elsewhere;
mod email;
mod flight;
mod held;
mod input;
mod parked;
mod questions;
mod record;
mod relay;
mod resources;
mod rounds;
mod shape;
mod shed;
mod tasks;
mod trace;
mod unknown;

pub(crate) use decide::{exists_in, forwarded_method, record_refusal};
pub(crate) use parked::Parked;
pub(crate) use record::Record;
pub(crate) use trace::contexts_in;

use crate::{
    inbound::Client, problem::Problem, response::Turn, served::ServerRoute, session::Cancellation,
    visit::Visit,
};
use decide::Decided;
use flight::Flight;
use futures_util::{FutureExt, future::OptionFuture};
use http::HeaderMap;
use input::Resumption;
use relay::Relay;
use std::sync::Arc;
use tokio::{sync::mpsc, time::Instant};
use toolgate_mcp::{Answer, Json, Object, code, translate};
use toolgate_model::{BoxFuture, Outcome};
use toolgate_policy::Permit;
use toolgate_upstream::{Acting, Caller, Failure, Interim, Listener, Reply, boxed};

/// Messages from a server that wait for a slow client.
const MOST_QUEUED: usize = 1024;

#[derive(Clone)]
pub(crate) struct Call {
    pub visit: Visit,
    pub client: Client,
    pub id: Json,
    pub method: &'static str,
    pub params: Object,
    /// Of the request, in bytes.
    pub size: usize,
    /// Those that came with `tool_call`. If set, `params` are now those of the real tool.
    wrapped: Option<Box<Object>>,
}

/// How a permitted call ended without an answer from its server.
enum Unanswered {
    Upstream(Failure),
    Gateway(Outcome, Problem),
}

impl Call {
    pub fn new(
        visit: Visit,
        client: Client,
        id: Json,
        method: &'static str,
        params: Object,
        size: usize,
    ) -> Self {
        Self { visit, client, id, method, params, size, wrapped: None }
    }

    /// Not an `async fn`, so that only the little that the answer needs is held while it is awaited.
    pub fn start(mut self, headers: &HeaderMap) -> BoxFuture<'static, Turn> {
        let mut record = Record::of(&self);
        let decided = self.decide(&mut record);
        // A request that resumes a parked call needs no place, so the others take theirs below.
        if matches!(decided, Ok(Decided::Held(_) | Decided::Search | Decided::Misnamed))
            && let Err(problem) = self.take_place(&mut record)
        {
            return self.shed(record, problem).boxed();
        }
        let decided = match decided {
            Ok(Decided::Held(way)) => {
                return way.answer(self, record, headers.clone()).boxed();
            }
            Ok(Decided::Search) => return self.search(record).boxed(),
            Ok(Decided::Misnamed) => return self.suggest_names(record).boxed(),
            Ok(Decided::Now(permit)) => Ok(permit),
            Err(problem) if self.may_be_early(&problem) => {
                return self.catch_up(record, problem, headers.clone());
            }
            Err(problem) => Err(problem),
        };
        if let Ok(permit) = &decided
            && let Some(away) = self.away(permit)
        {
            return self.start_away(away, permit.clone(), record, headers.clone());
        }
        self.start_here(decided, record, headers)
    }

    #[inline]
    fn start_here(
        mut self,
        decided: Result<Arc<Permit>, Problem>,
        mut record: Record,
        headers: &HeaderMap,
    ) -> BoxFuture<'static, Turn> {
        let checked = decided.and_then(|permit| {
            record.concerns(&permit);
            let unknown_headers = self.check_mirrors(&permit, headers)?;
            Ok((self.resumption(&permit)?, permit, unknown_headers))
        });
        let (resumption, permit, unknown_headers) = match checked {
            Ok(checked) => checked,
            Err(problem) => {
                let refuse = async move { self.turn_down(&mut record, problem).await };
                return refuse.boxed();
            }
        };
        if !matches!(resumption, Resumption::Parked(_))
            && let Err(problem) = self.take_place(&mut record)
        {
            return self.shed(record, problem).boxed();
        }
        let call = Arc::new(self);
        let relay = Relay::new(call.clone(), &permit);
        let after_link = matches!(resumption, Resumption::AfterLink);
        if let Resumption::Parked(parked) = resumption {
            // The call has had its record since its first request.
            record.discard();
            return relay.resume(parked).boxed();
        }
        let (sink, interims) = mpsc::channel(MOST_QUEUED);
        let caller =
            Caller { headers: unknown_headers, ..caller(&call.visit, &call.client, &permit, sink) };
        // A legacy client that hangs up has not cancelled.
        let outlives_client = !call.client.revision.is_modern();
        let work =
            boxed(|| async move { call.run(&mut record, &permit, &caller, after_link).await });
        boxed(|| relay.answer(Flight::new(work, interims, outlives_client)))
    }

    /// `None` if the client cancelled.
    async fn run(
        &self,
        record: &mut Record,
        permit: &Permit,
        caller: &Caller,
        after_link: bool,
    ) -> Option<Answer> {
        let _slot = match self.admit(permit) {
            Ok(slot) => slot,
            Err(problem) => return Some(self.failed(Box::pin(record.refuse(problem)).await)),
        };
        // Its approval is spent, so such a call runs to its end.
        let session = self.client.session.as_ref().filter(|_| !permit.is_single_use());
        let mut cancellation = session.map(|session| session.cancellation(&self.id));
        let (upstream, mut acting) = (&self.visit.server(permit).upstream, Acting::default());
        if upstream.has_accounts() {
            let chosen = tokio::select! {
                biased;
                chosen = self.choose_account(permit, &mut acting, after_link) => chosen,
                failure = self.interruption(&mut cancellation) => Err(failure?.before_sending()),
            };
            if let Err(failure) = chosen {
                let refuse = self.refuse_for_account(&failure, record, permit, after_link);
                return Some(Box::pin(refuse).await);
            }
        }
        record.acts_as(upstream.whose(&acting));
        if let Err(problem) = record.announce().await {
            return Some(self.failed(Box::pin(record.refuse(problem)).await));
        }
        let ended = tokio::select! {
            biased;
            ended = self.exchange(record, permit, caller, &mut acting) => ended,
            failure = self.interruption(&mut cancellation) => Err(failure?.into()),
        };
        record.acts_as(upstream.whose(&acting));
        let (answer, outcome, code) = match ended {
            Ok(mut answer) => {
                let failed = answer.error_code().is_some() || answer.object().is_true("isError");
                let code = self.cap(&mut answer, permit);
                (answer, if failed { Outcome::Error } else { Outcome::Ok }, code)
            }
            Err(unanswered) => {
                let link = unanswered.link().filter(|_| !after_link);
                let (outcome, problem) = unanswered.explain(self.visit.server(permit));
                let code = problem.code;
                (self.failed_with_link(problem, link, permit), outcome, code)
            }
        };
        record.answers(&answer);
        let recorded = record.finish(outcome, code, answer.object().size()).await;
        Some(recorded.map_or_else(|problem| self.failed(problem), |()| answer))
    }

    /// Resolves when the gateway stops, or with `None` when the client cancels.
    async fn interruption(&self, cancellation: &mut Option<Cancellation>) -> Option<Failure> {
        tokio::select! {
            biased;
            () = self.visit.gateway.cut_off.comes() => Some(Failure::stopping()),
            Some(()) = OptionFuture::from(cancellation.as_mut().map(Cancellation::requested)) => None,
        }
    }

    async fn exchange(
        &self,
        record: &mut Record,
        permit: &Permit,
        caller: &Caller,
        acting: &mut Acting,
    ) -> Result<Answer, Unanswered> {
        let server = self.visit.server(permit);
        if server.is_email {
            let reply = Box::pin(self.send_email(permit)).await?;
            record.is_taken_up = true;
            return self.shape(reply, permit);
        }
        let deadline = Instant::now() + server.timeout();
        let traced = self.trace_for_server(record.begin_exchange(), permit);
        let traced = traced.map(|trace| Box::new(Caller { trace: Some(trace), ..caller.clone() }));
        let caller = traced.as_deref().unwrap_or(caller);
        let params = self.params_for_server(caller);
        let mut reply = server.upstream.call(permit, caller, acting, &params, deadline).await?;
        record.is_taken_up = !is_turned_away(&reply);
        if self.is_unfinished_for_client(&reply, permit) {
            reply = Box::pin(self.finish_for_client(reply, permit, caller, deadline)).await?;
        }
        record.end_exchange(&reply);
        self.shape(reply, permit)
    }

    async fn turn_down(&self, record: &mut Record, problem: Problem) -> Turn {
        let problem = record.refuse(problem).await;
        Turn::Whole(problem.status, self.failed(problem).encode(&self.id))
    }

    fn failed(&self, problem: Problem) -> Answer {
        self.failed_as(self.method, problem)
    }

    fn failed_as(&self, method: &str, problem: Problem) -> Answer {
        let (mut answer, revision) = (problem.into_answer(method), self.client.revision);
        translate::answer(&mut answer, method, revision, revision);
        answer
    }
}

pub(crate) fn caller(
    visit: &Visit,
    client: &Client,
    permit: &Permit,
    sink: mpsc::Sender<Box<Interim>>,
) -> Caller {
    let listener = Listener {
        sink,
        client: client
            .session
            .as_ref()
            .map_or_else(|| visit.gateway.next_number(), |session| session.number),
        capabilities: permit.narrow(client.capabilities),
        progress_token: client.progress_token.clone(),
        log_level: client.log_level,
        logs_by_default: !client.revision.is_modern(),
    };
    let (team, owner) = (visit.agent.spec.team.clone(), visit.key.owner.clone());
    Caller { team, owner, revision: client.revision, listener, headers: Vec::new(), trace: None }
}

/// Whether a first reply says that the request was not processed.
fn is_turned_away(reply: &Reply) -> bool {
    match reply.answer.error_code() {
        Some(code::URL_ELICITATION_REQUIRED) => true,
        Some(code::HEADER_MISMATCH) => reply.revision.is_modern(),
        _ => false,
    }
}

impl From<Failure> for Unanswered {
    fn from(failure: Failure) -> Self {
        Self::Upstream(failure)
    }
}

impl Unanswered {
    /// Only for a call that did not run, since a client repeats the call once it was opened.
    fn link(&self) -> Option<Box<str>> {
        match self {
            Self::Upstream(failure) if !failure.may_have_run => failure.link.clone(),
            _ => None,
        }
    }

    fn explain(self, server: &ServerRoute) -> (Outcome, Problem) {
        match self {
            Self::Gateway(outcome, problem) => (outcome, problem),
            Self::Upstream(failure) => {
                let outcome = if failure.may_have_run { Outcome::Unknown } else { Outcome::Failed };
                (outcome, Problem::of_failure(&failure, server))
            }
        }
    }
}
