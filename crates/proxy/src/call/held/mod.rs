//! Calls that wait for a person's approval, and the ways in which an agent comes back for them.

mod answers;
mod desk;
mod link;
mod run;
mod task;

use super::{Call, MOST_QUEUED, Record, flight::Flight, input::Resumption, relay::Relay};
use crate::{problem::Problem, response::Turn, session::Cancellation};
use desk::{Arguments, Hold};
use futures_util::future::OptionFuture;
use http::{HeaderMap, HeaderName, HeaderValue};
use std::sync::Arc;
use task::HeldTask;
use tokio::sync::mpsc;
use toolgate_mcp::{Answer, Capabilities, method};
use toolgate_model::{ApprovalId, Ruling};
use toolgate_policy::{Held, RESUME_TOOL};
use toolgate_upstream::{Acting, Interim};

/// How a request comes to a held call.
pub(super) enum Way {
    /// It is the call, made for the first time or again.
    Call(Held),
    Resume,
    Task(HeldTask),
}

enum Wish {
    Submit(Arguments),
    Resume(ApprovalId),
}

/// What goes with a request if its call is sent.
struct Channel {
    sink: mpsc::Sender<Box<Interim>>,
    unknown_headers: Vec<(HeaderName, HeaderValue)>,
}

impl Way {
    /// For a name that belongs to no server.
    pub fn named(call: &Call, name: &str) -> Option<Self> {
        match call.method {
            method::CALL_TOOL => {
                (name == RESUME_TOOL && call.visit.view().lists_resume()).then_some(Self::Resume)
            }
            own if method::is_for_task(own) => HeldTask::open(&call.visit, name).map(Self::Task),
            _ => None,
        }
    }

    pub async fn answer(self, mut call: Call, mut record: Record, headers: HeaderMap) -> Turn {
        let opened = match self {
            Self::Task(task) => return task.answer(call, record, &headers).await,
            Self::Call(held) => {
                record.concerns_held(&call.visit, &held);
                Arguments::of(&call.params).map(|arguments| (held, Wish::Submit(arguments)))
            }
            Self::Resume => approval_to_resume(&call, &mut record).await,
        };
        if let Ok((held, _)) = &opened
            && let Some(away) = call.away(held)
            && let Some(turn) = Box::pin(call.forward(away, held, &mut record, &headers)).await
        {
            return turn;
        }
        let checked = opened.and_then(|(held, wish)| {
            let unknown_headers = match wish {
                Wish::Submit(_) => call.check_mirrors(&held, &headers)?,
                Wish::Resume(_) => Vec::new(),
            };
            Ok((call.resumption(&held)?, held, wish, unknown_headers))
        });
        let (resumption, held, wish, unknown_headers) = match checked {
            Ok(checked) => checked,
            Err(problem) => return call.turn_down(&mut record, problem).await,
        };
        let call = Arc::new(call);
        let relay = Relay::new(call.clone(), &held);
        if let Resumption::Parked(parked) = resumption {
            record.discard();
            return relay.resume(parked).await;
        }
        let (sink, interims) = mpsc::channel(MOST_QUEUED);
        let mut cancellation =
            call.client.session.as_ref().map(|session| session.cancellation(&call.id));
        let hold = Hold::new(call, record, held);
        let work = Box::pin(async move {
            tokio::select! {
                biased;
                Some(()) = OptionFuture::from(cancellation.as_mut().map(Cancellation::requested)) => None,
                answer = hold.pursue(wish, resumption, Channel { sink, unknown_headers }) => answer,
            }
        });
        // The waits end with the client, in either era. A call that has started has its own task.
        relay.answer(Flight::new(work, interims, false)).await
    }
}

async fn approval_to_resume(call: &Call, record: &mut Record) -> Result<(Held, Wish), Problem> {
    record.concerns_own(RESUME_TOOL);
    let arguments = call.params.get_object("arguments").unwrap_or_default();
    let id = arguments.get_str("id").ok_or_else(answers::no_id)?;
    let id = ApprovalId::from(crate::problem::shortened(id.trim()));
    Ok((desk::find(&call.visit, record, &id).await?, Wish::Resume(id)))
}

impl Hold {
    async fn pursue(mut self, wish: Wish, came: Resumption, channel: Channel) -> Option<Answer> {
        let (call, patience) = (self.call.clone(), self.call.visit.agent.spec.resume_wait);
        let arguments = match wish {
            Wish::Submit(arguments) => arguments,
            Wish::Resume(id) => {
                let ruling = self.resume_within(&id, patience).await;
                return self.conclude(ruling, channel).await;
            }
        };
        // An approval is for one account, so that comes first.
        let after_link = matches!(came, Resumption::AfterLink);
        let chosen = call.choose_account(&self.first, &mut Acting::default(), after_link).await;
        if let Err(failure) = chosen {
            let refuse =
                call.refuse_for_account(&failure, &mut self.record, &self.first, after_link);
            return Some(refuse.await);
        }
        let ruling = match (self.submit(arguments).await, came) {
            (Ok(Ruling::Running(id)), _) => self.resume_within(&id, patience).await,
            (Ok(Ruling::Pending(pending)), Resumption::AfterApprovalLink { accepted }) => {
                match accepted {
                    true => self.resume_within(&pending.id, link::DECISION_TIME).await,
                    false => Ok(Ruling::Pending(pending)),
                }
            }
            (Ok(Ruling::Pending(pending)), _) => {
                let can_ask = pending.user_may_decide && call.can_open_links();
                let modern = call.client.revision.is_modern();
                if modern && call.client.capabilities.contains(Capabilities::TASKS) {
                    let created = HeldTask::create(&call.visit, &pending);
                    return Some(self.unsent(answers::PENDING, created).await);
                } else if modern && can_ask {
                    let asked = self.link_as_input_request(&pending);
                    return Some(self.unsent(answers::PENDING, asked).await);
                } else if can_ask {
                    self.ask_on_stream(pending, &channel.sink).await
                } else {
                    Ok(Ruling::Pending(pending))
                }
            }
            (ruling, _) => ruling,
        };
        self.conclude(ruling, channel).await
    }

    /// `None` if the client cancelled.
    async fn conclude(
        mut self,
        ruling: Result<Ruling, Problem>,
        channel: Channel,
    ) -> Option<Answer> {
        match ruling {
            Ok(covered @ Ruling::Covered) => self.run_covered(covered, channel).await,
            Ok(Ruling::Run(run)) => {
                let (call, addressee) = (self.call.clone(), self.first.clone());
                let mut answer = self.launch(run, channel.sink).await.ok()??.answer;
                call.bind_link_state(&mut answer, &addressee);
                Some(answer)
            }
            Ok(Ruling::Pending(pending)) => {
                let problem = answers::pending(&pending, self.call.visit.view().lists_resume());
                Some(self.explain(problem).await)
            }
            Ok(Ruling::Running(id)) => {
                let problem = answers::running(&id, self.call.visit.view().lists_resume());
                Some(self.explain(problem).await)
            }
            Ok(Ruling::Kept(_, kept)) => Some(self.replay(kept).await),
            Ok(Ruling::Refused(refusal)) => Some(self.refuse(refusal.into()).await),
            Err(problem) => Some(self.refuse(problem).await),
        }
    }
}
