//! Sends a call to the node that has its session, its process or its parked state.

use super::{Call, Record};
use crate::{
    nodes::{Ending, Letter, Place, grant_changed, outcome_of},
    problem::Problem,
    response::Turn,
};
use http::{HeaderMap, StatusCode};
use std::sync::Arc;
use toolgate_mcp::{Request, Rope};
use toolgate_model::{BoxFuture, ServerId};
use toolgate_policy::{Addressee, Permit};

/// A place that is not known to be this node.
pub(super) struct Away {
    place: Place,
    /// Set if a session with this server is the only reason.
    for_session_with: Option<ServerId>,
}

impl Call {
    #[inline]
    pub(super) fn away(&self, addressee: &Addressee) -> Option<Away> {
        let nodes = self.visit.other_nodes()?;
        let server = self.visit.server(addressee);
        let away = match self.node_of_parked(addressee) {
            Some(node) => Away { place: Place::Node(node), for_session_with: None },
            None => Away {
                place: self.lease_for(addressee)?,
                for_session_with: Some(server.catalog.id.clone()),
            },
        };
        (!nodes.is_here(&away.place)).then_some(away)
    }

    /// A held task's call is parked between polls, so it needs a place whatever its server is.
    pub(super) fn away_for_task(&self, addressee: &Addressee) -> Option<Away> {
        let nodes = self.visit.other_nodes()?;
        let (owner, upstream) = (&self.visit.key.owner, &self.visit.server(addressee).upstream);
        let keeper = upstream.keeper(owner, self.client.revision);
        let place = Place::of(keeper.as_ref().unwrap_or(owner));
        (!nodes.is_here(&place)).then_some(Away { place, for_session_with: None })
    }

    fn lease_for(&self, addressee: &Addressee) -> Option<Place> {
        let server = self.visit.server(addressee);
        if server.is_email || server.upstream.is_sessionless() {
            return None;
        }
        server.upstream.keeper(&self.visit.key.owner, self.client.revision).as_ref().map(Place::of)
    }

    #[cold]
    pub(super) fn start_away(
        self,
        away: Away,
        permit: Arc<Permit>,
        mut record: Record,
        headers: HeaderMap,
    ) -> BoxFuture<'static, Turn> {
        Box::pin(async move {
            record.concerns(&permit);
            if matches!(away.place, Place::Lease(_))
                && let Err(problem) = self.take_place(&mut record)
            {
                return self.shed(record, problem).await;
            }
            if let Some(turn) = self.forward(away, &permit, &mut record, &headers).await {
                return turn;
            }
            record.place = None;
            // Taking over from a dead node takes seconds.
            let decided = match !self.visit.is_outdated() || self.is_still_permitted(&permit).await
            {
                true => Ok(permit),
                false => Err(grant_changed()),
            };
            self.start_here(decided, record, &headers).await
        })
    }

    /// `None` if the call belongs here after all. Otherwise its record is the other node's to
    /// write, unless that gives no answer.
    pub(super) async fn forward(
        &self,
        away: Away,
        addressee: &Addressee,
        record: &mut Record,
        headers: &HeaderMap,
    ) -> Option<Turn> {
        let nodes = self.visit.other_nodes()?;
        let params = self.wrapped.as_deref().unwrap_or(&self.params);
        let message = Request::encode(Some(&self.id), self.method, params);
        let letter = Letter::post(&self.visit, headers, message, self.size)
            .unless_sessionless(away.for_session_with);
        let (call, later) = (self.clone(), record.for_later(addressee));
        let ending = Ending::Answer(Box::new(|problem| {
            Box::pin(async move { call.unanswered(&mut later(), problem).await })
        }));
        let note_taken = |is_taken| record.set_forwarded(is_taken);
        match nodes.forward(&self.visit, away.place, letter, ending, note_taken).await {
            Ok(turn) => {
                record.set_forwarded(turn.is_some());
                turn
            }
            Err(problem) => {
                Some(Turn::Whole(StatusCode::OK, self.unanswered(record, problem).await))
            }
        }
    }

    async fn unanswered(&self, record: &mut Record, problem: Problem) -> Rope {
        let _ = record.finish(outcome_of(&problem), problem.code, 0).await;
        self.failed(problem).encode(&self.id)
    }
}
