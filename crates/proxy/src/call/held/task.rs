//! A held call as a task. The first poll after the approval starts the call.

use super::{
    answers,
    desk::{self, Hold},
    run::Ran,
};
use crate::{
    call::{
        Call, MOST_QUEUED, Record,
        flight::{Flight, Step},
        input::{REQUESTS, RESPONSES},
        parked::{Ask, ParkedCall},
    },
    problem::Problem,
    response::Turn,
    visit::Visit,
};
use futures_util::FutureExt;
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use std::sync::Arc;
use tokio::sync::mpsc;
use toolgate_mcp::{Answer, Json, Object, code, method, translate};
use toolgate_model::{ApprovalId, Outcome, PendingApproval, Ruling, Run};
use toolgate_upstream::Interim;

const PURPOSE: &str = "held task";
const WITHDRAWN: &str = "approval_withdrawn";
const PENDING_POLL_MS: u32 = 2000;
const RUNNING_POLL_MS: u32 = 250;
const RETRY_POLL_MS: u32 = 10_000;

/// All of it is in the sealed id, so any node can answer for it.
#[derive(Clone)]
pub(in crate::call) struct HeldTask {
    sealed: Json,
    approval: ApprovalId,
    created_at: Timestamp,
    expires_at: Timestamp,
}

impl HeldTask {
    pub(super) fn create(visit: &Visit, pending: &PendingApproval) -> Answer {
        let (approval, created_at, expires_at) =
            (pending.id.clone(), pending.created_at, pending.expires_at);
        let plain = [approval.to_string(), created_at.to_string(), expires_at.to_string()];
        let plain = Json::array(plain.map(|part| Json::string(&part)));
        let sealed = visit.gateway.sealer.seal(plain.bytes(), &visit.binding(PURPOSE, &[]));
        let task = Self { sealed: Json::string(&sealed), approval, created_at, expires_at };
        Answer::Result(task.pending(pending).with(translate::RESULT_TYPE, Json::string("task")))
    }

    pub(super) fn open(visit: &Visit, sealed: &str) -> Option<Self> {
        let plain = visit.gateway.sealer.open(sealed, &visit.binding(PURPOSE, &[]))?;
        let [approval, created_at, expires_at] =
            serde_json::from_slice::<[&str; 3]>(&plain).ok()?;
        Some(Self {
            sealed: Json::string(sealed),
            approval: approval.into(),
            created_at: created_at.parse().ok()?,
            expires_at: expires_at.parse().ok()?,
        })
    }

    pub(super) async fn answer(self, call: Call, mut record: Record, headers: &HeaderMap) -> Turn {
        let call = Arc::new(call);
        let answer = match desk::find(&call.visit, &mut record, &self.approval).await {
            Ok(held) => {
                if let Some(away) = call.away_for_task(&held)
                    && let Some(turn) =
                        Box::pin(call.forward(away, &held, &mut record, headers)).await
                {
                    return turn;
                }
                let hold = Hold::new(call.clone(), record, held);
                match call.method {
                    method::CANCEL_TASK => self.cancel(hold).await,
                    method::UPDATE_TASK => self.update(hold).await,
                    _ => self.get(hold).await,
                }
            }
            Err(problem) => {
                let problem = match problem.code {
                    answers::UNAVAILABLE => problem,
                    _ => Problem::rpc(code::INVALID_PARAMS, "unknown_task", problem.text()),
                };
                call.failed(record.refuse(problem).await)
            }
        };
        Turn::Whole(StatusCode::OK, answer.encode(&call.id))
    }

    /// A call that has started is not stopped.
    async fn cancel(self, mut hold: Hold) -> Answer {
        let (desk, requester) =
            (hold.visit.gateway.approvals.clone(), desk::requester(&hold.visit));
        match desk.withdraw(&self.approval, &requester).await {
            Ok(withdrawn) => {
                hold.unsent(if withdrawn { WITHDRAWN } else { "" }, acknowledged()).await
            }
            Err(failed) => hold.call.failed(hold.record.refuse(answers::unavailable(failed)).await),
        }
    }

    async fn update(self, mut hold: Hold) -> Answer {
        let responses = hold.call.params.get_object(RESPONSES).unwrap_or_default();
        hold.visit.gateway.parked.visit(self.approval.as_str(), |call| {
            call.hand_over(&responses);
            (true, ())
        });
        hold.unsent(answers::RUNNING, acknowledged()).await
    }

    async fn get(self, mut hold: Hold) -> Answer {
        let parked = &hold.visit.gateway.parked;
        if let Some(Some((code, state))) =
            parked.visit(self.approval.as_str(), |call| self.progress(call))
        {
            return hold.unsent(code, Answer::Result(state)).await;
        }
        let (code, state) = match hold.resume(&self.approval).await {
            Ok(Ruling::Run(run)) => return Answer::Result(self.start(hold, run)),
            Ok(Ruling::Pending(pending)) => (answers::PENDING, self.pending(&pending)),
            Ok(Ruling::Running(_) | Ruling::Covered) => (answers::RUNNING, self.running()),
            Ok(Ruling::Kept(_, kept)) => {
                return Answer::Result(self.ended(&hold.replay(kept).await));
            }
            Ok(Ruling::Refused(refusal)) if refusal.code == WITHDRAWN => {
                (WITHDRAWN, self.state("cancelled"))
            }
            Ok(Ruling::Refused(refusal)) => {
                return Answer::Result(self.ended(&hold.refuse(refusal.into()).await));
            }
            Err(problem) => {
                let _ = hold.record.finish(Outcome::Refused, problem.code, 0).await;
                return Answer::Result(self.working(&problem.text(), RETRY_POLL_MS));
            }
        };
        hold.unsent(code, Answer::Result(state)).await
    }

    /// The flight's answer is the task's next state. It has no size limit, unlike a kept result.
    fn start(self, hold: Hold, run: Run) -> Object {
        let (gateway, timeout) =
            (hold.visit.gateway.clone(), hold.visit.server(&hold.held).timeout());
        let (sink, interims) = mpsc::channel(MOST_QUEUED);
        let (task, launched) = (self.clone(), hold.launch(run, sink));
        let work = Box::pin(async move {
            let Ran { answer, is_spent } = launched.await.ok()??;
            Some(Answer::Result(if is_spent { task.ended(&answer) } else { task.put_off(&answer) }))
        });
        let call = ParkedCall { flight: Flight::new(work, interims, false), asks: Vec::new() };
        gateway.parked.put_as(self.approval.to_string(), call, timeout);
        self.running()
    }

    /// Whether the call stays parked, and the code and state to answer with.
    fn progress(&self, call: &mut ParkedCall) -> (bool, Option<(&'static str, Object)>) {
        while let Some(step) = call.flight.next().now_or_never() {
            match step {
                Step::Ended(state) => {
                    return (false, state.map(|state| (answers::KEPT, state.object().clone())));
                }
                Step::Interim(interim) => {
                    if let Interim::Ask { method, params, answer } = *interim {
                        call.asks.push(Ask::new(method, params, answer));
                    }
                }
            }
        }
        call.hand_over(&Object::default());
        let state = match call.asks.is_empty() {
            true => self.running(),
            false => self.state("input_required").with(REQUESTS, call.requests()),
        };
        (true, Some((answers::RUNNING, state)))
    }

    fn pending(&self, pending: &PendingApproval) -> Object {
        self.working(&answers::where_to_decide(pending), PENDING_POLL_MS)
    }

    fn running(&self) -> Object {
        self.working("The call was approved and is running.", RUNNING_POLL_MS)
    }

    /// The approval still stands, so the next poll tries again.
    fn put_off(&self, answer: &Answer) -> Object {
        let block = answer.object().get("content").and_then(|content| content.items().next());
        let text = block.and_then(|block| block.object().ok()?.get("text").cloned());
        let text = text.as_ref().and_then(Json::as_str);
        let whole = Json::from(answer.object().clone());
        self.working(text.as_deref().unwrap_or(whole.text()), RETRY_POLL_MS)
    }

    fn ended(&self, answer: &Answer) -> Object {
        let status = if matches!(answer, Answer::Result(_)) { "completed" } else { "failed" };
        self.state(status).with(answers::member(answer), answer.object().clone())
    }

    fn working(&self, message: &str, poll_ms: u32) -> Object {
        let state = self.state("working").with("statusMessage", Json::string(message));
        state.with("pollIntervalMs", Json::integer(poll_ms))
    }

    fn state(&self, status: &str) -> Object {
        let time = |time: Timestamp| Json::string(&format!("{time:.3}"));
        let life = self.expires_at.as_millisecond() - self.created_at.as_millisecond();
        Object::default()
            .with(translate::RESULT_TYPE, translate::COMPLETE)
            .with("taskId", self.sealed.clone())
            .with("status", Json::string(status))
            .with("createdAt", time(self.created_at))
            .with("lastUpdatedAt", time(Timestamp::now()))
            .with("ttlMs", Json::integer(life))
    }
}

fn acknowledged() -> Answer {
    Answer::Result(Object::default().with(translate::RESULT_TYPE, translate::COMPLETE))
}
