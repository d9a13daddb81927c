use super::*;
use crate::LoadLimits;
use std::{ptr, time::Duration};
use toolgate_egress::{Egress, Rules};
use toolgate_model::{
    AgentSpec, Audience, Dialect, Endpoint, Globs, ModeChoice, NameStyle, NoAccounts, Offer,
    Remote, Revision, Secret, ServerSpec, Target, Transport,
};
use toolgate_policy::Scope;
use toolgate_sandbox::Launcher;
use toolgate_upstream::LinkLimits;

struct Plane {
    node: Arc<Node>,
    routes: Routes,
}

impl Plane {
    /// With `crm`, which every team may use, and the agent `bot`.
    fn new() -> Self {
        let own_listener = "127.0.0.1:0".parse().unwrap();
        let rules = Rules { allow_loopback: false, own_listener, private_networks: Vec::new() };
        let (egress, launcher) = (Egress::new(rules), Launcher::new(&std::env::temp_dir()));
        let limits = LinkLimits::FOR_ONE_INSPECTION;
        let node = Node::new(egress.into(), launcher.unwrap(), limits, Arc::new(NoAccounts));
        let routes = Routes::new(Load::new(LoadLimits { calls: 1, streams: 1, uploads: 1 }));
        routes.apply(&node, vec![crm(|_| {}), agent("bot", |_| {})]);
        Self { node, routes }
    }

    /// `bot` as it is afterwards.
    fn after(&self, changes: Vec<RouteChange>) -> Arc<AgentRoute> {
        self.routes.apply(&self.node, changes);
        self.agent("bot")
    }

    fn agent(&self, name: &str) -> Arc<AgentRoute> {
        self.routes.agent(&name.into()).unwrap()
    }
}

fn remote(url: &str) -> Endpoint {
    Endpoint::Remote(Remote { url: Secret::new(url), headers: Vec::new() })
}

fn crm(edit: impl FnOnce(&mut ServerSpec)) -> RouteChange {
    let mut spec = ServerSpec {
        slug: "crm".parse().unwrap(),
        enabled: true,
        audience: Audience { all: true, ..Audience::default() },
        stateless: false,
        limits: Default::default(),
        target: Target {
            team: "platform".into(),
            server: "crm".into(),
            in_thread: false,
            endpoint: remote("https://example.com/mcp"),
            credentials: Vec::new(),
            timeout: Duration::from_secs(120),
        },
        accounts: None,
        dialect: Dialect { transport: Transport::Http, revisions: vec![Revision::MODERN] },
        revision_is_fixed: false,
        definitions: Arc::default(),
    };
    edit(&mut spec);
    RouteChange::PutServer(spec.into())
}

fn agent(name: &str, edit: impl FnOnce(&mut AgentSpec)) -> RouteChange {
    let mut spec = AgentSpec {
        id: name.into(),
        team: "sales".into(),
        team_name: "sales".into(),
        name: name.into(),
        names: NameStyle::Long,
        defer_from: None,
        attachments: vec![Attachment::all_tools("crm".into())],
        mailing: None,
        thread_servers: false,
        globs: Globs::default(),
        limits: None,
        turned_off: Default::default(),
        resume_wait: Duration::ZERO,
    };
    edit(&mut spec);
    RouteChange::PutAgent(spec)
}

fn share_views(one: &AgentRoute, other: &AgentRoute) -> bool {
    ptr::eq(one.grants.view(Scope::All), other.grants.view(Scope::All))
}

#[tokio::test]
async fn a_new_time_out_or_another_audience_rebuilds_no_agent_that_keeps_the_server() {
    let plane = Plane::new();
    let before = plane.agent("bot");
    let timed = plane.after(vec![crm(|it| it.target.timeout = Duration::from_secs(7))]);
    assert_eq!(timed.servers[0].timeout(), Duration::from_secs(7));
    let only = |team: &str| Audience { all: false, teams: [team.into()].into() };
    let narrowed = plane.after(vec![crm(|it| it.audience = only("sales"))]);
    assert!(Arc::ptr_eq(&before, &timed) && Arc::ptr_eq(&before, &narrowed));

    assert!(plane.after(vec![crm(|it| it.audience = only("others"))]).servers.is_empty());
    assert_eq!(plane.after(vec![crm(|_| {})]).servers.len(), 1);
}

#[tokio::test]
async fn views_last_until_what_the_server_offers_changes() {
    let plane = Plane::new();
    let before = plane.agent("bot");
    let moved = plane.after(vec![crm(|it| it.target.endpoint = remote("https://example.org/"))]);
    assert!(!Arc::ptr_eq(&before.servers[0].upstream, &moved.servers[0].upstream));
    let edited = plane.after(vec![agent("bot", |it| it.thread_servers = true)]);
    assert!(edited.spec.thread_servers && share_views(&before, &edited));

    let disabled = plane.after(vec![crm(|it| it.enabled = false)]);
    let enabled = plane.after(vec![crm(|_| {})]);
    assert!(!disabled.grants.granted()[0].enabled && enabled.grants.granted()[0].enabled);

    let mut offer = Offer::default();
    offer.definitions.instructions = Some("New".into());
    let accepted = plane.after(vec![crm(|it| it.definitions = offer.into())]);
    assert!(accepted.grants.view(Scope::All).instructions().unwrap().ends_with("New"));
}

#[tokio::test]
async fn agents_share_views_only_if_nothing_in_their_grants_differs() {
    let plane = Plane::new();
    plane.after(vec![agent("one", |_| {}), agent("two", |_| {})]);
    assert!(share_views(&plane.agent("one"), &plane.agent("two")));

    let edits: [fn(&mut AgentSpec); 6] = [
        |it| it.team = "others".into(),
        |it| it.names = NameStyle::Short,
        |it| it.defer_from = Some(1),
        |it| it.globs.disallowed_tools = ["*".to_owned()].into(),
        |it| it.turned_off = ["crm".into()].into(),
        |it| it.attachments[0].modes = [("tool".to_owned(), ModeChoice::Off)].into(),
    ];
    for edit in edits {
        let before = plane.after(vec![agent("bot", |_| {})]);
        let edited = plane.after(vec![agent("bot", edit), agent("one", |_| {})]);
        assert!(!share_views(&edited, &before) && !share_views(&edited, &plane.agent("one")));
    }
}
