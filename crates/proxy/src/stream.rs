//! Long-lived streams of changes: a legacy session's GET stream, and `subscriptions/listen`.

use crate::{
    inbound::Client,
    load::{Place, Work},
    problem::Problem,
    response::{KEEP_ALIVE_PERIOD, Stream, StreamWriter, Turn},
    session::Session,
    subscription::{Feed, Follower, MOST_SUBSCRIPTIONS, Notice},
    visit::Visit,
};
use futures_util::future::join_all;
use std::sync::Arc;
use tokio::sync::mpsc;
use toolgate_mcp::{Answer, Json, Object, Request, Rope, meta, method, translate};
use toolgate_policy::Kind;

const LISTS: [(Kind, &str, &str); 3] = [
    (Kind::Tools, "toolsListChanged", method::TOOLS_CHANGED),
    (Kind::Prompts, "promptsListChanged", method::PROMPTS_CHANGED),
    (Kind::ResourceTemplates, "resourcesListChanged", method::RESOURCES_CHANGED),
];

struct Changes {
    follower: Follower,
    notices: mpsc::Receiver<Notice>,
    wanted: Vec<(Kind, &'static str)>,
    /// The id of a `subscriptions/listen` request.
    tag: Option<Json>,
    session: Option<Arc<Session>>,
    _place: Place,
}

pub(crate) fn of_session(visit: Visit, session: Arc<Session>) -> Result<Turn, Problem> {
    let _place = visit.agent.load.take(Work::Stream)?;
    let mut state = session.state();
    let follower =
        Follower::new(visit, &Client::of_session(&session), state.subscriptions.feed.clone());
    for (uri, task) in &mut state.subscriptions.by_uri {
        task.get_or_insert_with(|| follower.clone().resource(uri.clone(), None));
    }
    let missed_changes = state.announced.as_ptr() != Arc::as_ptr(&follower.visit.agent);
    drop(state);
    let wanted = LISTS.map(|(kind, _, method)| (kind, method)).into();
    let notices = follower.feed.connect();
    let changes = Changes { notices, follower, wanted, tag: None, session: Some(session), _place };
    Ok(Turn::Stream(Stream::spawn(|writer| async move {
        writer.keep_alive();
        if missed_changes {
            let offered = offered_lists(&changes.follower.visit);
            changes.announce(&writer, |kind| offered.contains(&kind)).await;
        }
        changes.write_to(&writer).await;
    })))
}

pub(crate) async fn set_subscribed(
    visit: Visit,
    client: Client,
    params: &Object,
    subscribe: bool,
    size: usize,
) -> Result<Answer, Problem> {
    let uri =
        params.get_str("uri").ok_or_else(|| Problem::invalid_params("`uri` must be a string."))?;
    let session = client.session.as_ref();
    let session = session.ok_or_else(|| {
        Problem::invalid_params("Subscriptions need a session. Send `initialize` first.")
    })?;
    if !subscribe {
        session.state().subscriptions.by_uri.remove(&*uri);
        return Ok(Answer::empty());
    }
    let feed = session.state().subscriptions.feed.clone();
    let task = match Follower::new(visit, &client, feed).subscribe(&uri, size).await? {
        Ok(task) => task,
        Err(refusal) => return Ok(refusal),
    };
    let by_uri = &mut session.state().subscriptions.by_uri;
    if by_uri.len() >= MOST_SUBSCRIPTIONS && !by_uri.contains_key(&*uri) {
        return Err(too_many());
    }
    by_uri.insert(uri.into_owned(), Some(task));
    Ok(Answer::empty())
}

pub(crate) async fn listen(
    visit: Visit,
    client: Client,
    id: Json,
    params: &Object,
    size: usize,
) -> Result<Turn, Problem> {
    let filter = params.get_object("notifications");
    let filter =
        filter.ok_or_else(|| Problem::invalid_params("`notifications` must be an object."))?;
    let uris: Vec<Json> = filter
        .get("resourceSubscriptions")
        .into_iter()
        .flat_map(Json::items)
        .take(MOST_SUBSCRIPTIONS + 1)
        .collect();
    if uris.len() > MOST_SUBSCRIPTIONS {
        return Err(too_many());
    }
    let (offered, mut honoured, mut wanted) =
        (offered_lists(&visit), Object::default(), Vec::new());
    for (kind, key, method) in LISTS {
        if offered.contains(&kind) && filter.is_true(key) {
            honoured.set(key, Json::TRUE);
            wanted.push((kind, method));
        }
    }
    let _place = visit.agent.load.take(Work::Stream)?;
    let follower = Follower::new(visit, &client, Feed::default());
    let notices = follower.feed.connect();
    let subscribed = join_all(uris.iter().map(|uri| async {
        let task = follower.clone().subscribe(&uri.as_str()?, size).await.ok()?.ok()?;
        Some((uri.clone(), task))
    }));
    let (uris, tasks): (Vec<_>, Vec<_>) = subscribed.await.into_iter().flatten().unzip();
    if !uris.is_empty() {
        honoured.set("resourceSubscriptions", Json::array(uris));
    }
    let changes =
        Changes { follower, notices, wanted, tag: Some(id.clone()), session: None, _place };
    Ok(Turn::Stream(Stream::spawn(|writer| async move {
        changes
            .notify(
                &writer,
                method::ACKNOWLEDGED,
                Object::default().with("notifications", honoured),
            )
            .await;
        changes.write_to(&writer).await;
        drop(tasks);
        writer.send(end_of_listening(&id)).await;
    })))
}

pub(crate) fn end_of_listening(id: &Json) -> Rope {
    let result = Object::default().with(translate::RESULT_TYPE, translate::COMPLETE);
    let tag = Object::default().with(meta::SUBSCRIPTION_ID, id.clone());
    Answer::Result(result.with(meta::KEY, tag)).encode(id)
}

fn offered_lists(visit: &Visit) -> Vec<Kind> {
    let features = visit.view().features();
    let is_offered = |kind: &Kind| match kind {
        Kind::Tools => true,
        Kind::Prompts => features.prompts,
        Kind::ResourceTemplates => features.resources,
    };
    Kind::ALL.into_iter().filter(is_offered).collect()
}

fn too_many() -> Problem {
    Problem::invalid_params(format!(
        "A client can subscribe to at most {MOST_SUBSCRIPTIONS} resources."
    ))
}

impl Changes {
    /// Ends when the key or the endpoint is gone, another stream takes over, or the gateway stops
    /// or loses its leases.
    async fn write_to(mut self, writer: &StreamWriter) {
        let gateway = self.follower.visit.gateway.clone();
        let mut changed = gateway.changed.subscribe();
        changed.mark_changed();
        let tenure = gateway.tenure();
        let goes_on = || !gateway.is_closing() && gateway.tenure() == tenure;
        let mut _list_followers = self.follow_resource_lists();
        let mut ticks = tokio::time::interval_at(
            tokio::time::Instant::now() + KEEP_ALIVE_PERIOD,
            KEEP_ALIVE_PERIOD,
        );
        loop {
            let notice = tokio::select! {
                biased;
                _ = changed.changed() => None,
                _ = ticks.tick() => {
                    writer.keep_alive();
                    None
                }
                notice = self.notices.recv() => match notice {
                    None => return,
                    notice => notice,
                },
            };
            // Checked each time, because a key can also expire.
            let Some(now) = self.follower.visit.again().await.ok().filter(|_| goes_on()) else {
                return;
            };
            let before = std::mem::replace(&mut self.follower.visit, now);
            if !Arc::ptr_eq(&before.agent, &self.follower.visit.agent) {
                _list_followers = self.follow_resource_lists();
                self.announce(writer, |kind| differs(kind, &before, &self.follower.visit)).await;
            }
            if let Some((method, params)) = notice {
                self.notify(writer, method, params).await;
            }
        }
    }

    async fn announce(&self, writer: &StreamWriter, has_changed: impl Fn(Kind) -> bool) {
        if let Some(session) = &self.session {
            session.state().announced = Arc::downgrade(&self.follower.visit.agent);
        }
        for &(kind, method) in &self.wanted {
            if has_changed(kind) {
                self.notify(writer, method, Object::default()).await;
            }
        }
    }

    fn follow_resource_lists(&self) -> Vec<toolgate_upstream::OwnedTask> {
        let is_wanted = self.wanted.iter().any(|(kind, _)| *kind == Kind::ResourceTemplates);
        if is_wanted { self.follower.resource_lists() } else { Vec::new() }
    }

    async fn notify(&self, writer: &StreamWriter, method: &'static str, params: Object) {
        writer.send(Request::encode(None, method, &self.tagged(params))).await;
    }

    fn tagged(&self, mut params: Object) -> Object {
        if let Some(tag) = &self.tag {
            params.edit(meta::KEY, |own| own.set(meta::SUBSCRIPTION_ID, tag.clone()));
        }
        params
    }
}

fn differs(kind: Kind, before: &Visit, now: &Visit) -> bool {
    let (old, new) = (before.view().list(kind, true), now.view().list(kind, true));
    let with_resources = |visit: &Visit| -> Vec<_> {
        visit
            .view()
            .permit_resource_lists()
            .map(|permit| visit.server(&permit).catalog.id.clone())
            .collect()
    };
    (old != new && old.concat() != new.concat())
        || (kind == Kind::ResourceTemplates && with_resources(before) != with_resources(now))
}
