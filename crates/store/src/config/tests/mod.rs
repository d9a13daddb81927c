mod approvals;
mod audit;
mod entities;
mod opening;

use super::*;
use crate::{Database, StoreError, testing::TestDatabase};
use std::collections::BTreeMap;
use tempfile::TempDir;
use toolgate_model::{
    Definition, Definitions, Dialect, DialectChoice, Revision, Secret, SecretId, ServerId, TeamId,
    Transport, api::Layer,
};
use toolgate_vault::{Keyring, MasterKey, Slot};

struct Site {
    database: TestDatabase,
    directory: TempDir,
    masters: [MasterKey; 1],
}

impl Site {
    fn new() -> Self {
        let directory = tempfile::Builder::new().prefix("a b?#%41é").tempdir().unwrap();
        Self { database: TestDatabase::create(), directory, masters: [master()] }
    }

    async fn connect(&self) -> Result<Database, StoreError> {
        Database::connect(&self.database.location(self.directory.path())).await
    }

    async fn open(&self) -> (Store, TeamId) {
        let store = Store::open(self.connect().await.unwrap(), &self.masters).await.unwrap();
        let team = store.team("default").await.unwrap().unwrap().id;
        (store, team)
    }
}

fn master() -> MasterKey {
    MasterKey::new(&MasterKey::generate()).unwrap()
}

async fn begin(store: &Store, team: &TeamId) -> Change {
    store.change(team, &Actor { name: "tester".into(), source: "here".into() }).await.unwrap()
}

async fn commit(change: Change) -> i64 {
    change.commit(Event::new("test.change", &"id", "subject")).await.unwrap()
}

fn first(limit: u32) -> Window {
    Window { after: String::new(), limit }
}

fn snapshot(json: &str) -> Snapshot {
    let tools = vec![Definition { name: "tool".into(), json: json.into() }];
    Snapshot { definitions: Definitions { tools, ..Definitions::default() }, ..Snapshot::empty() }
}

async fn add_secret(change: &mut Change, name: &str, kind: SecretKind) -> SecretId {
    let id = SecretId::random();
    let secret = StoredSecret {
        sealed: Keyring::generate(&master())
            .seal(Slot::Secret(change.team(), &id), &Secret::new("value")),
        id,
        name: name.into(),
        kind,
        binding: None,
        created_at: change.at(),
        updated_at: change.at(),
    };
    change.put_secret(&secret).await.unwrap();
    assert_eq!(change.secret(name).await.unwrap().as_ref(), Some(&secret));
    secret.id
}

fn server(slug: &str, secrets: &[&SecretId]) -> Server {
    let header = |id: &&SecretId| {
        (id.to_string(), ValueRef { secret: (*id).clone(), prefix: String::new(), by_name: false })
    };
    let headers: BTreeMap<_, _> = secrets.iter().map(header).collect();
    let url = Masked { shown: "https://example.com/mcp".into(), secret: None };
    Server {
        id: ServerId::random(),
        layer: Layer::Team,
        slug: slug.parse().unwrap(),
        name: "Robert'); DROP TABLE servers; --".into(),
        description: "é 😀 $1".into(),
        enabled: true,
        system: false,
        stateless: false,
        limits: Default::default(),
        timeout_seconds: 120,
        endpoint: StoredEndpoint::Remote { url, headers },
        dialect: Dialect { transport: Transport::Http, revisions: vec![Revision::MODERN] },
        choice: DialectChoice::default(),
        sign_in: StoredSignIn::default(),
    }
}

async fn add_server(change: &mut Change, slug: &str, secrets: &[&SecretId]) -> Server {
    let server = server(slug, secrets);
    change.put_server(&server).await.unwrap();
    change.put_snapshot(&server.id, SnapshotState::Accepted, &snapshot("{}")).await.unwrap();
    server
}
