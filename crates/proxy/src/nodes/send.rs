//! Takes a request to the node where it belongs, and its reply back to the client.

use super::{Letter, Nodes, Place, exchange::Exchange, leases::Location, peers::Peer, wire::frame};
use crate::{
    Gateway,
    problem::{MAY_HAVE_RUN, Problem},
    response::{Stream, Turn},
    visit::Visit,
};
use bytes::Bytes;
use http::StatusCode;
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, timeout, timeout_at};
use toolgate_mcp::Rope;
use toolgate_model::{BoxFuture, Outcome, TeamId};

const OUTCOME_UNKNOWN: &str = "outcome_unknown";
const GRANT_CHANGED: &str = "grant_changed";
/// Long enough for a dead node's leases to run out.
const SEARCH_TIME: Duration = Duration::from_secs(15);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
const TELLING_TIME: Duration = Duration::from_secs(5);

/// What a client is told if the stream from the other node ends early.
pub(crate) enum Ending {
    /// A call's, which writes its record and gives its answer.
    Answer(Box<dyn FnOnce(Problem) -> BoxFuture<'static, Rope> + Send>),
    /// That of a stream of changes, which also ends when this node stops.
    Farewell(Option<Rope>),
}

impl Nodes {
    /// `None` if the request is to be served here. It is offered again only while it provably was
    /// not taken up, so only an error with the code [`OUTCOME_UNKNOWN`] leaves any doubt.
    /// `note_taken` is told whenever another node has the request, or gives it back.
    pub async fn forward(
        &self,
        visit: &Visit,
        place: Place,
        letter: Letter,
        ending: Ending,
        mut note_taken: impl FnMut(bool),
    ) -> Result<Option<Turn>, Problem> {
        let errand = letter.pack(Some(place.clone()));
        let (deadline, mut pause) = (Instant::now() + SEARCH_TIME, FIRST_PAUSE);
        let mut trouble = None;
        while Instant::now() < deadline {
            match timeout_at(deadline, self.locate(&place)).await {
                Ok(Ok(Location::Here)) => return Ok(None),
                Ok(Ok(Location::At(peer))) => {
                    let (team, share) = (&visit.agent.spec.team, &visit.agent.share);
                    match self.deliver(&peer, team, share, &errand).await {
                        Ok(mut exchange) => {
                            note_taken(true);
                            let first = first_frame(&mut exchange, visit).await.ok_or_else(lost)?;
                            if first.0 != frame::DECLINED {
                                return take_reply(first, exchange, visit, ending).await;
                            }
                            note_taken(false);
                            exchange.finish().await;
                        }
                        Err(cause) => trouble = Some(format!("{}: {cause}", peer.url)),
                    }
                    self.leases.doubt(&place);
                }
                _ => {}
            }
            if timeout(pause, visit.gateway.cut_off.comes()).await.is_ok() {
                break;
            }
            // No node would take the request of a caller who has lost access meanwhile.
            if Box::pin(visit.again()).await.is_err_and(|it| it.status.is_client_error()) {
                return Err(grant_changed());
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        match trouble {
            Some(node) => tracing::warn!(node, "a node can't be reached. Check its --node-url"),
            None => tracing::warn!("a lease can't be confirmed. Check the database"),
        }
        let message = "The gateway's node that keeps this session can't be reached. The call did \
                       not run. Try again later.";
        Err(Problem::of_call("node_unreachable", message))
    }

    /// For an errand whose reply does not matter. Returns whether one came.
    pub(super) async fn tell(
        &self,
        gateway: &Gateway,
        peer: &Arc<Peer>,
        team: &TeamId,
        errand: &[u8],
    ) -> bool {
        let told = async {
            let share = gateway.node.share(team);
            let mut exchange = self.deliver(peer, team, &share, errand).await.ok()?;
            exchange.next().await?;
            exchange.finish().await;
            Some(())
        };
        matches!(timeout(TELLING_TIME, told).await, Ok(Some(())))
    }
}

async fn first_frame(exchange: &mut Exchange, visit: &Visit) -> Option<(u8, Bytes)> {
    let first = tokio::select! {
        first = exchange.next() => first?,
        () = visit.gateway.cut_off.comes() => return None,
    };
    match (first, &visit.key.witness) {
        ((frame::WITNESS, seen), Some(witness)) => {
            witness.adopt(serde_json::from_slice(&seen).ok()?);
            exchange.next().await
        }
        (first, _) => Some(first),
    }
}

async fn take_reply(
    (kind, content): (u8, Bytes),
    exchange: Exchange,
    visit: &Visit,
    ending: Ending,
) -> Result<Option<Turn>, Problem> {
    let turn = match kind {
        frame::STREAM => return Ok(Some(relay(exchange, visit.gateway.clone(), ending))),
        frame::SESSIONLESS => None,
        frame::ACCEPTED => Some(Turn::Accepted),
        frame::WHOLE => {
            let status = content.first_chunk().map(|status| u16::from_be_bytes(*status));
            let status = status.and_then(|status| StatusCode::from_u16(status).ok());
            Some(Turn::Whole(status.ok_or_else(lost)?, rope(&content.slice(2..))))
        }
        _ => return Err(lost()),
    };
    exchange.finish().await;
    Ok(turn)
}

fn relay(mut exchange: Exchange, gateway: Arc<Gateway>, ending: Ending) -> Turn {
    Turn::Stream(Stream::spawn(|writer| async move {
        let is_endless = matches!(ending, Ending::Farewell(_));
        let mut closing = std::pin::pin!(gateway.closing());
        loop {
            let next = tokio::select! {
                () = &mut closing, if is_endless => None,
                () = gateway.cut_off.comes() => None,
                next = exchange.next() => next,
            };
            match next {
                Some((frame::EVENT, event)) => writer.send_framed(rope(&event)).await,
                Some((frame::END, _)) => return exchange.finish().await,
                _ => break,
            }
        }
        drop(exchange);
        match ending {
            Ending::Answer(answer) => writer.send(answer(lost()).await).await,
            Ending::Farewell(Some(message)) => writer.send(message).await,
            Ending::Farewell(None) => {}
        }
    }))
}

fn rope(bytes: &Bytes) -> Rope {
    let mut rope = Rope::default();
    rope.push_shared(bytes);
    rope
}

/// For the record of a request that no other node answered.
pub(crate) fn outcome_of(problem: &Problem) -> Outcome {
    match problem.code {
        OUTCOME_UNKNOWN => Outcome::Unknown,
        GRANT_CHANGED => Outcome::Refused,
        _ => Outcome::Failed,
    }
}

pub(crate) fn grant_changed() -> Problem {
    let message = "The grant for this call changed while it was waiting. The call did not run.";
    Problem::of_call(GRANT_CHANGED, message)
}

fn lost() -> Problem {
    let message = format!("The gateway's node that took this call gave no answer. {MAY_HAVE_RUN}");
    Problem::of_call(OUTCOME_UNKNOWN, message)
}
