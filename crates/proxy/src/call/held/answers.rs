//! What an agent is told about a held call when nothing is sent.

use super::desk::Hold;
use crate::problem::Problem;
use toolgate_mcp::{Answer, Json, Object, method, translate};
use toolgate_model::{
    ApprovalId, ApprovalRefusal, LookupFailed, Outcome, PendingApproval, Revision,
};
use toolgate_policy::RESUME_TOOL;

pub(super) const PENDING: &str = "approval_pending";
pub(super) const RUNNING: &str = "approval_running";
pub(super) const KEPT: &str = "kept_result";
pub(super) const UNAVAILABLE: &str = "approvals_unavailable";

/// The first sentences for a pending call, whatever form they come in.
pub(super) fn where_to_decide(pending: &PendingApproval) -> String {
    let who = if pending.user_may_decide { "the user" } else { "an admin of the team" };
    format!(
        "This call needs a person's approval and has not run. Ask {who} to decide at {} before {:.0}.",
        pending.link, pending.expires_at
    )
}

pub(super) fn pending(pending: &PendingApproval, can_resume: bool) -> Problem {
    let (first, next) = (where_to_decide(pending), how_to_continue(&pending.id, can_resume));
    let message =
        format!("{first} Once it is approved, {next}. Other arguments need a new approval.");
    Problem::of_call(PENDING, message)
}

pub(super) fn running(id: &ApprovalId, can_resume: bool) -> Problem {
    let next = how_to_continue(id, can_resume);
    let message = format!("This call was approved and is still running. For its result, {next}.");
    Problem::of_call(RUNNING, message)
}

fn how_to_continue(id: &ApprovalId, can_resume: bool) -> String {
    let repeat = "repeat the call with the same arguments";
    match can_resume {
        true => format!("call `{RESUME_TOOL}` with {{\"id\":\"{id}\"}}, or {repeat}"),
        false => repeat.to_owned(),
    }
}

pub(super) fn no_id() -> Problem {
    let message = "Give the approval's `id` as a string. It is in the answer to the held call.";
    Problem::of_call("invalid_params", message)
}

pub(super) fn unknown() -> Problem {
    let message = "This caller has no approval with that id. Make the original call again.";
    Problem::of_call("unknown_approval", message)
}

pub(super) fn not_granted() -> Problem {
    let message = "The tool's grant has changed since this call was held, so nothing was sent. \
                   List the tools again.";
    Problem::of_call("grant_changed", message)
}

pub(super) fn unavailable(_: LookupFailed) -> Problem {
    let message = "Approvals can't be checked right now, so nothing was sent. Try again later.";
    Problem::of_call(UNAVAILABLE, message)
}

impl From<ApprovalRefusal> for Problem {
    fn from(refusal: ApprovalRefusal) -> Self {
        Self::of_call(refusal.code, refusal.message)
    }
}

/// With its revision, since a client of another one may ask for it.
pub(super) fn keep(answer: &Answer, revision: Revision) -> String {
    let kept = Object::default().with("revision", Json::string(revision.as_str()));
    Json::from(kept.with(member(answer), answer.object().clone())).text().to_owned()
}

pub(super) fn member(answer: &Answer) -> &'static str {
    if matches!(answer, Answer::Result(_)) { "result" } else { "error" }
}

fn read_kept(kept: String, client: Revision) -> Option<Answer> {
    let kept = Json::parse(kept).and_then(|json| json.object()).ok()?;
    let result = kept.get_object("result").map(Answer::Result);
    let mut answer = result.or_else(|| kept.get_object("error").map(Answer::Error))?;
    let revision = kept.get_str("revision")?.parse().ok()?;
    translate::answer(&mut answer, method::CALL_TOOL, revision, client);
    Some(answer)
}

impl Hold {
    /// Puts an answer on record for which nothing was sent.
    pub async fn unsent(&mut self, code: &'static str, answer: Answer) -> Answer {
        let recorded = self.record.finish(Outcome::Held, code, answer.object().size()).await;
        recorded.map_or_else(|problem| self.call.failed(problem), |()| answer)
    }

    pub async fn explain(&mut self, problem: Problem) -> Answer {
        let (code, answer) = (problem.code, self.call.failed(problem));
        self.unsent(code, answer).await
    }

    pub async fn refuse(&mut self, problem: Problem) -> Answer {
        let problem = self.record.refuse(problem).await;
        self.call.failed_as(method::CALL_TOOL, problem)
    }

    pub async fn replay(&mut self, kept: String) -> Answer {
        match read_kept(kept, self.call.client.revision) {
            Some(answer) => self.unsent(KEPT, answer).await,
            None => {
                let message = "The call has run, but its result can't be read. Do not repeat it.";
                self.refuse(Problem::of_call("result_not_kept", message)).await
            }
        }
    }
}
