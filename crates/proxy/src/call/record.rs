//! A call's record. Once made, it is written however the call ends.

use super::{Call, trace::Trace};
use crate::{
    load::Place,
    problem::{Problem, shortened},
    visit::Visit,
};
use std::{
    sync::Arc,
    time::{Instant, SystemTime},
};
use toolgate_mcp::{Answer, Json, Object, code, method};
use toolgate_model::{ApprovalId, CallEntry, Outcome, Receipt, Revision, Whose};
use toolgate_policy::{Addressee, Permit, Refusal};
use toolgate_telemetry::{CALLS, Contexts, EndedCall, Held};
use toolgate_upstream::Reply;

pub(crate) struct Record {
    visit: Visit,
    number: u64,
    started_us: i64,
    started: Instant,
    method: &'static str,
    request_bytes: usize,
    subject: Subject,
    whose: Option<Whose>,
    approval: Option<ApprovalId>,
    announced: bool,
    /// Whether the server has begun on the call, whatever came of it.
    pub is_taken_up: bool,
    ended: Option<Outcome>,
    trace: Option<Box<Trace>>,
    _in_flight: Held,
    pub place: Option<Place>,
}

enum Subject {
    Unknown,
    Permitted(Arc<Permit>),
    Refused(Refusal),
}

impl Record {
    pub fn new(visit: Visit, method: &'static str, request_bytes: usize) -> Self {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            number: visit.gateway.next_number(),
            started_us: since_epoch.as_micros() as i64,
            started: Instant::now(),
            subject: Subject::Unknown,
            whose: None,
            announced: false,
            is_taken_up: false,
            approval: None,
            ended: None,
            trace: None,
            _in_flight: CALLS.hold(),
            place: None,
            visit,
            method,
            request_bytes,
        }
    }

    /// With spans, if traces are on.
    pub fn of(call: &Call) -> Self {
        let mut record = Self::new(call.visit.clone(), call.method, call.size);
        record.trace = call.visit.gateway.tracer.as_ref().and_then(|it| Trace::begin(it, call));
        record
    }

    pub fn begin_exchange(&mut self) -> Option<Contexts> {
        Some(self.trace.as_mut()?.begin_exchange(self.started.elapsed().as_micros() as u64))
    }

    pub fn end_exchange(&mut self, reply: &Reply) {
        if let Some(trace) = &mut self.trace {
            trace.end_exchange(self.started.elapsed().as_micros() as u64, reply);
        }
    }

    pub fn answers(&mut self, answer: &Answer) {
        if let Some(trace) = &mut self.trace {
            trace.side.note(answer);
        }
    }

    pub fn concerns(&mut self, permit: &Arc<Permit>) {
        self.subject = Subject::Permitted(permit.clone());
    }

    pub fn acts_as(&mut self, whose: Option<Whose>) {
        self.whose = whose;
    }

    pub fn concerns_refused(&mut self, refusal: Refusal) {
        self.subject = Subject::Refused(refusal);
    }

    /// For one of the gateway's own tools.
    pub fn concerns_own(&mut self, tool: &str) {
        self.concerns_refused(Refusal::new(None, tool));
    }

    pub fn concerns_held(&mut self, visit: &Visit, held: &Addressee) {
        self.concerns_refused_in(visit, held.refusal());
    }

    /// A wait can outlast the grants that a request arrived with.
    pub fn concerns_refused_in(&mut self, visit: &Visit, refusal: Refusal) {
        self.visit = visit.clone();
        self.concerns_refused(refusal);
    }

    pub fn concerns_approval(&mut self, id: &ApprovalId) {
        self.approval = Some(id.clone());
    }

    /// The poll that starts a task's call is recorded as that call.
    pub fn becomes(&mut self, method: &'static str) {
        self.method = method;
    }

    pub fn outcome(&self) -> Outcome {
        self.ended.unwrap_or(Outcome::Running)
    }

    /// What was not granted gets the same answer as what does not exist.
    pub fn deny(&mut self, mut refusal: Refusal, asked_for: &str, revision: Revision) -> Problem {
        let (objection, name) = (refusal.objection.take(), shortened(asked_for));
        self.concerns_refused(refusal);
        if let Some(objection) = objection {
            return Problem::of_objection(name, &objection);
        }
        let (code, what) = match self.method {
            method::CALL_TOOL => ("unknown_tool", "tool"),
            method::GET_PROMPT => ("unknown_prompt", "prompt"),
            method::COMPLETE => ("unknown_reference", "prompt or resource"),
            method::READ_RESOURCE | method::SUBSCRIBE => {
                let rpc_code = if revision.is_modern() {
                    code::INVALID_PARAMS
                } else {
                    code::RESOURCE_NOT_FOUND
                };
                let data = Object::default().with("uri", Json::string(name));
                return Problem::rpc(rpc_code, "unknown_resource", "Resource not found")
                    .with_data(data);
            }
            _ => ("unknown_task", "task"),
        };
        let message =
            format!("Unknown {what}: {name}. It does not exist, or this agent was not granted it.");
        Problem::rpc(code::INVALID_PARAMS, code, message)
    }

    /// To be awaited before sending. A write-like call is on record before it can have run.
    pub async fn announce(&mut self) -> Result<(), Problem> {
        if !self.visit.gateway.journal.is_writable() {
            return Err(Problem::log_unavailable());
        }
        if matches!(&self.subject, Subject::Permitted(permit) if permit.is_write_like()) {
            let receipt = self.write(Outcome::Running, "", 0);
            self.announced = true;
            receipt.kept().await.map_err(|_| Problem::log_unavailable())?;
        }
        Ok(())
    }

    pub async fn refuse(&mut self, problem: Problem) -> Problem {
        if self.trace.is_some() {
            self.answers(&problem.clone().into_answer(self.method));
        }
        let _ = self.finish(Outcome::Refused, problem.code, 0).await;
        problem
    }

    /// To be awaited before answering. The answer to an announced call is not withheld: it has a
    /// record, and hiding the result of a write invites a repeat.
    pub async fn finish(
        &mut self,
        outcome: Outcome,
        code: &'static str,
        reply_bytes: usize,
    ) -> Result<(), Problem> {
        self.ended = Some(outcome);
        let kept = self.write(outcome, code, reply_bytes).kept().await;
        if kept.is_ok() || self.announced { Ok(()) } else { Err(Problem::log_unavailable()) }
    }

    /// While another node has the call, this record is written only if it is finished.
    pub fn set_forwarded(&mut self, is_forwarded: bool) {
        self.ended = is_forwarded.then_some(Outcome::Cancelled);
    }

    /// Makes another record of this call, for when this one is gone.
    pub fn for_later(&self, to: &Addressee) -> impl FnOnce() -> Self + use<> {
        let (visit, refusal) = (self.visit.clone(), to.refusal());
        let Self { method, request_bytes, started, started_us, .. } = *self;
        move || {
            let mut record = Self::new(visit, method, request_bytes);
            (record.started, record.started_us) = (started, started_us);
            record.concerns_refused(refusal);
            record
        }
    }

    pub fn discard(mut self) {
        self.ended = Some(Outcome::Cancelled);
    }

    fn write(&self, outcome: Outcome, code: &'static str, reply_bytes: usize) -> Receipt {
        let (attachment, tool) = match &self.subject {
            Subject::Unknown => (None, ""),
            Subject::Permitted(permit) => (Some(permit.attachment()), permit.subject()),
            Subject::Refused(refusal) => (refusal.attachment, refusal.subject.as_str()),
        };
        let (agent, key) = (&self.visit.agent, &self.visit.key.grant);
        let route = attachment.map(|index| &*agent.servers[index]);
        let server = route.map(|route| &route.catalog);
        let entry = CallEntry {
            number: self.number,
            started_us: self.started_us,
            team_id: agent.spec.team.as_str(),
            agent_id: agent.spec.id.as_str(),
            server_id: server.map_or("", |server| server.id.as_str()),
            key_id: key.id.as_str(),
            agent: &agent.spec.name,
            server: server.map_or("", |server| server.slug.as_str()),
            user: &key.user_name,
            thread: &key.thread_name,
            method: self.method,
            tool: shortened(tool),
            outcome,
            announced: self.announced,
            code,
            credential: self.whose.map_or("", Whose::as_str),
            approval: self.approval.as_ref().map_or("", ApprovalId::as_str),
            duration_us: self.started.elapsed().as_micros() as u64,
            request_bytes: self.request_bytes as u64,
            reply_bytes: reply_bytes as u64,
        };
        if let Some(witness) = &self.visit.key.witness {
            witness.note(&entry);
        }
        if outcome != Outcome::Running {
            let duration_us = self.approval.is_none().then_some(entry.duration_us);
            let server = route.map(|route| &*route.tally);
            let ended = EndedCall { server, outcome, code, duration_us };
            ended.count();
            if let Some(trace) = &self.trace {
                trace.end(&entry, &ended, route);
            }
            if tracing::enabled!(tracing::Level::DEBUG) {
                self.log(&entry, &ended);
            }
        }
        self.visit.gateway.journal.append(&entry)
    }

    #[cold]
    fn log(&self, entry: &CallEntry<'_>, ended: &EndedCall) {
        let CallEntry { agent, server, method, code, duration_us, .. } = *entry;
        // A resource's URI is as private as an argument.
        let tool = (method == method::CALL_TOOL).then_some(entry.tool);
        let (outcome, trace_id) = (ended.outcome_name(), self.trace.as_ref().map(|it| it.id()));
        tracing::debug!(agent, server, method, tool, outcome, code, duration_us, trace_id, "call");
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if self.ended.is_none() {
            let _ = self.write(Outcome::Cancelled, "", 0);
        }
    }
}
