//! Two nodes' refreshers on one store, which separate processes can't be on SQLite.

use super::{token::Lack, *};
use jiff::{SignedDuration, Timestamp};
use toolgate_egress::{Egress, Rules};
use toolgate_model::{
    Credential, Dialect, DialectChoice, Secret, ServerId, TeamId, Transport, UserId, api::Layer,
};
use toolgate_oauth::TokenSource;
use toolgate_store::{
    Actor, Change, Connection, Event, Masked, Owner, Server, Snapshot, SnapshotState,
    StoredEndpoint, StoredSignIn, now, testing::TestDatabase,
};
use toolgate_testkit::Provider;
use toolgate_vault::MasterKey;

struct Site {
    nodes: [Connections; 2],
    provider: Provider,
    /// As it was first read: a user's, on a platform server, with an expired token.
    seen: Connection,
    _database: (TestDatabase, tempfile::TempDir),
}

fn fixed(token: &str) -> Grant {
    Grant {
        access: Secret::new(token),
        expires_at: None,
        scopes: Vec::new(),
        refresh: None,
        renewal: None,
    }
}

async fn begin(store: &Store, team: &TeamId) -> Change {
    store.change(team, &Actor { name: "tester".into(), source: String::new() }).await.unwrap()
}

async fn commit(change: Change) {
    change.commit(Event::new("test.change", &"id", "subject")).await.unwrap();
}

async fn add_published_server(store: &Store) -> ServerId {
    let url = Masked { shown: "https://example.com/mcp".into(), secret: None };
    let server = Server {
        id: ServerId::random(),
        layer: Layer::Platform,
        slug: "crm".parse().unwrap(),
        name: String::new(),
        description: String::new(),
        enabled: true,
        system: false,
        stateless: false,
        limits: Default::default(),
        timeout_seconds: 120,
        endpoint: StoredEndpoint::Remote { url, headers: Default::default() },
        dialect: Dialect { transport: Transport::Http, revisions: Vec::new() },
        choice: DialectChoice::default(),
        sign_in: StoredSignIn::default(),
    };
    let snapshot = Snapshot::empty();
    let mut change = begin(store, &TeamId::platform()).await;
    change.put_server(&server).await.unwrap();
    change.put_snapshot(&server.id, SnapshotState::Accepted, &snapshot).await.unwrap();
    let record = change.server("crm").await.unwrap().unwrap();
    let audience = toolgate_model::Audience { all: true, ..Default::default() };
    change.set_audience(&record, &audience).await.unwrap();
    commit(change).await;
    server.id
}

impl Site {
    async fn new() -> Self {
        let (database, directory) = (TestDatabase::create(), tempfile::tempdir().unwrap());
        let masters = [MasterKey::new(&MasterKey::generate()).unwrap()];
        let store = Store::open(database.open(directory.path()).await, &masters).await.unwrap();
        let keyring = Arc::new(store.keyring().clone());
        let own_listener = ([127, 0, 0, 1], 0).into();
        let rules = Rules { allow_loopback: true, own_listener, private_networks: Vec::new() };
        let oauth = OAuth::new(Arc::new(Egress::new(rules)));
        let node = || Connections::new(store.clone(), keyring.clone(), oauth.clone(), "");

        let provider = Provider::start().await;
        let tokens = provider.issue("ann");
        let source = TokenSource {
            token_url: provider.token_url(),
            revocation_url: None,
            issuer: None,
            client: None,
            resource: None,
        };
        let grant = Grant {
            expires_at: Some(Timestamp::UNIX_EPOCH),
            refresh: Some(Secret::new(tokens.refresh)),
            renewal: Some(Renewal { source, client_secret: None, client_credentials: false }),
            ..fixed(&tokens.access)
        };
        let (server, team) = (add_published_server(&store).await, TeamId::random());
        let (id, owner) =
            (ConnectionId::random(), Owner::User { team: team.clone(), user: UserId::random() });
        let mut change = begin(&store, &team).await;
        change.insert_team("sales").await.unwrap();
        let sealed = grant.seal(&keyring, &id, &server, &owner);
        change.insert_connection(&id, &server, &owner, &sealed).await.unwrap();
        commit(change).await;
        let seen = store.connection(&id).await.unwrap().unwrap();
        Self { nodes: [node(), node()], provider, seen, _database: (database, directory) }
    }

    fn store(&self) -> &Store {
        &self.nodes[0].store
    }

    async fn current(&self) -> Option<Connection> {
        self.store().connection(&self.seen.id).await.unwrap()
    }

    async fn token(&self, node: usize) -> Result<Credential, Lack> {
        self.nodes[node].token(self.seen.clone(), None).await.unwrap()
    }
}

#[tokio::test]
async fn two_refreshers_make_one_request_and_hold_up_no_change() {
    let site = Site::new().await;
    let gate = site.provider.hold();
    let meanwhile = async {
        gate.reached_by(1).await;
        commit(begin(site.store(), &TeamId::platform()).await).await;
        gate.release();
    };
    let (first, second, ()) = tokio::join!(site.token(0), site.token(1), meanwhile);

    let late = site.token(1).await.unwrap();
    assert!([first, second].into_iter().all(|it| it.unwrap().token == late.token));
    assert_eq!((late.generation, site.provider.refreshes()), (2, 1));
}

#[tokio::test]
async fn a_loser_neither_replaces_nor_invalidates_the_winners_token() {
    let site = Site::new().await;
    let (store, seen) = (site.store(), &site.seen);
    let (past, future) = (Timestamp::UNIX_EPOCH, now() + SignedDuration::from_mins(1));
    assert!(store.take_lease(seen, "loser", past).await.unwrap());
    assert!(store.take_lease(seen, "winner", future).await.unwrap());
    assert!(!store.take_lease(seen, "third", future).await.unwrap());
    let dead = refresh::broken("invalid_grant");
    assert!(!store.record_trouble(seen, Some("loser"), &dead).await.unwrap());

    let keyring = &site.nodes[0].keyring;
    let grant = |token: &str| fixed(token).seal(keyring, &seen.id, &seen.server, &seen.owner);
    assert!(store.save_refresh(seen, &grant("winner"), 0).await.unwrap());
    let won = site.current().await;
    assert!(!store.save_refresh(seen, &grant("loser"), 0).await.unwrap());
    assert!(!store.record_trouble(seen, None, &dead).await.unwrap());
    assert_eq!(site.current().await, won);
}

#[tokio::test]
async fn the_lease_of_a_node_that_died_is_taken_over() {
    let site = Site::new().await;
    assert!(site.store().take_lease(&site.seen, "dead", now()).await.unwrap());
    assert_eq!(site.token(0).await.unwrap().generation, 2);
}

#[tokio::test]
async fn tokens_open_only_in_their_own_row() {
    let site = Site::new().await;
    let (keyring, seen) = (&site.nodes[0].keyring, || site.seen.clone());
    assert!(Grant::open(keyring, &seen()).is_ok());
    for moved in [
        Connection { owner: Owner::Fallback, ..seen() },
        Connection { server: ServerId::random(), ..seen() },
        Connection { id: ConnectionId::random(), ..seen() },
    ] {
        assert!(Grant::open(keyring, &moved).is_err());
    }
}

#[tokio::test]
async fn a_connection_is_hidden_from_other_teams_and_ends_with_its_own() {
    let site = Site::new().await;
    let Connection { id, server, owner, .. } = &site.seen;
    let mut other = begin(site.store(), &TeamId::random()).await;
    assert_eq!(other.connection(server, owner).await.unwrap(), None);
    assert!(!other.delete_connection(id).await.unwrap());
    drop(other);

    let (team, _) = owner.user().unwrap();
    let mut change = begin(site.store(), team).await;
    change.delete_team(team).await.unwrap();
    commit(change).await;
    assert_eq!(site.current().await, None);
}
