//! Where the messages belong that the gateway answers itself.

use super::{Ending, Letter, Place, outcome_of, wire::Verb};
use crate::{
    call::Record, inbound::Client, problem::Problem, response::Turn, stream, visit::Visit,
};
use futures_util::future::join_all;
use http::{HeaderMap, StatusCode};
use std::time::Duration;
use tokio::time::timeout;
use toolgate_mcp::{Json, Object, Request, Rope, method};
use toolgate_model::Revision;
use toolgate_upstream::Owner;

/// After this, a message for every node goes to those that were known before.
const LISTING_TIME: Duration = Duration::from_secs(1);

/// `None` if the request is to be answered here.
pub(crate) async fn share_or_forward(
    visit: &Visit,
    client: &Client,
    headers: &HeaderMap,
    (id, name, params): (&Json, &str, &Object),
    size: usize,
) -> Result<Option<Turn>, Problem> {
    let Some(nodes) = visit.other_nodes() else { return Ok(None) };
    let message = |method| Request::encode(Some(id), method, params);
    let (has_session, revision) = (client.session.is_some(), client.revision);
    let (method, keeper) = match name {
        method::SET_LEVEL | method::UNSUBSCRIBE if has_session => {
            let own =
                if name == method::SET_LEVEL { method::SET_LEVEL } else { method::UNSUBSCRIBE };
            tell_others(visit, headers, || message(own)).await;
            return Ok(None);
        }
        method::SUBSCRIBE if has_session => (method::SUBSCRIBE, Some(of_stream(visit, revision))),
        method::LIST_RESOURCES => (method::LIST_RESOURCES, of_resources(visit, revision, true)),
        method::LISTEN if revision.is_modern() => {
            (method::LISTEN, of_resources(visit, revision, true))
        }
        _ => return Ok(None),
    };
    let place = keeper.as_ref().map(Place::of).filter(|place| !nodes.is_here(place));
    let Some(place) = place else { return Ok(None) };
    let letter = Letter::post(visit, headers, message(method), size);
    let ending = Ending::Farewell(Some(stream::end_of_listening(id)));
    let forwarded = nodes.forward(visit, place, letter, ending, drop).await;
    if let Err(problem) = &forwarded
        && method != method::LISTEN
    {
        let (outcome, code) = (outcome_of(problem), problem.code);
        let _ = Record::new(visit.clone(), method, size).finish(outcome, code, 0).await;
    }
    forwarded
}

/// A legacy session's stream. `None` if it is to be served here.
pub(crate) async fn for_stream(
    visit: &Visit,
    headers: &HeaderMap,
    revision: Revision,
) -> Result<Option<Turn>, Problem> {
    let Some(nodes) = visit.other_nodes() else { return Ok(None) };
    let letter = Letter::without_body(visit, headers, Verb::Get);
    let place = Place::of(&of_stream(visit, revision));
    let forwarded = nodes.forward(visit, place, letter, Ending::Farewell(None), drop).await;
    forwarded.map_err(|problem| problem.with_status(StatusCode::SERVICE_UNAVAILABLE))
}

pub(crate) async fn end_session(visit: &Visit, headers: &HeaderMap) {
    to_every_node(visit, || Letter::without_body(visit, headers, Verb::Delete)).await;
}

/// A legacy session's calls run on any node, so what concerns them goes to all.
pub(crate) async fn tell_others(visit: &Visit, headers: &HeaderMap, message: impl Fn() -> Rope) {
    to_every_node(visit, || Letter::post(visit, headers, message(), 0)).await;
}

async fn to_every_node(visit: &Visit, letter: impl Fn() -> Letter) {
    let Some(nodes) = visit.other_nodes() else { return };
    // A node that has just started may have a call already.
    let _ = timeout(LISTING_TIME, nodes.refresh_peers()).await;
    let (peers, errand) = (nodes.peers.all(), letter().pack(None));
    let team = &visit.agent.spec.team;
    join_all(peers.iter().map(|peer| nodes.tell(&visit.gateway, peer, team, &errand))).await;
}

/// It goes only by what all nodes know alike, so that a stream and its subscriptions meet.
fn of_stream(visit: &Visit, revision: Revision) -> Owner {
    of_resources(visit, revision, false).unwrap_or_else(|| visit.key.owner.clone())
}

/// The caller's own sessions and processes come before those that its team shares.
fn of_resources(visit: &Visit, revision: Revision, skips_sessionless: bool) -> Option<Owner> {
    let owner = &visit.key.owner;
    let upstreams = visit.view().permit_resource_lists().map(|each| &visit.server(&each).upstream);
    let stateful = upstreams.filter(|each| !(skips_sessionless && each.is_sessionless()));
    stateful.filter_map(|each| each.keeper(owner, revision)).max_by_key(|keeper| keeper == owner)
}
