//! What the data plane hears of a change, which no client can see.

use super::*;
use crate::{
    principal::who,
    scope::{Caller, Visitor},
};
use parking_lot::Mutex;
use serde_json::{from_value, json};
use toolgate_egress::Rules;
use toolgate_model::{
    AgentId, ConnectionId, DialectChoice, Health, HealthState, InspectError, Inspection, KeyUse,
    RouteChange, ServerId, ServerSpec, Target, TeamId,
    api::{Problem, TestCall, TestResult, ToolMatches, ToolQuery},
};

#[derive(Default)]
struct Listener(Mutex<Vec<RouteChange>>);

impl DataPlane for Listener {
    fn apply(&self, changes: Vec<RouteChange>) {
        self.0.lock().extend(changes);
    }

    fn trust_until(&self, _: std::time::Instant, _: i64) {
        unreachable!("the database is not shared")
    }

    fn inspect(
        &self,
        _: Target,
        _: DialectChoice,
    ) -> BoxFuture<'_, Result<Inspection, InspectError>> {
        unreachable!("no server is added")
    }

    fn discard_files(&self, _: ServerId) -> BoxFuture<'_, ()> {
        unreachable!("no server is removed")
    }

    fn connections_with_files(&self) -> BoxFuture<'_, Vec<ConnectionId>> {
        Box::pin(async { Vec::new() })
    }

    fn discard_connections(&self, _: Vec<ConnectionId>) -> BoxFuture<'_, ()> {
        unreachable!("no connection has files")
    }

    fn discard_team(&self, _: TeamId) -> BoxFuture<'_, ()> {
        unreachable!("no team is removed")
    }

    fn take_suspects(&self) -> BoxFuture<'_, Vec<ServerId>> {
        Box::pin(std::future::pending())
    }

    fn health(&self, _: &ServerId) -> Health {
        Health::default()
    }

    fn each_server(&self, _: &mut dyn FnMut(&ServerSpec, HealthState)) {}

    fn test_call(
        self: Arc<Self>,
        _: KeyGrant,
        _: TestCall,
    ) -> BoxFuture<'static, Result<TestResult, Problem>> {
        unreachable!("no tool is called")
    }

    fn search_tools(
        &self,
        _: AgentId,
        _: ToolQuery,
    ) -> BoxFuture<'_, Result<ToolMatches, Problem>> {
        unreachable!("no tool is looked for")
    }

    fn take_key_uses(&self) -> Vec<KeyUse> {
        Vec::new()
    }
}

#[tokio::test]
async fn minting_rebuilds_no_routing() {
    let (folder, plane) = (tempfile::tempdir().unwrap(), Arc::new(Listener::default()));
    let data_dir = folder.path().join("data");
    let own_listener = ([127, 0, 0, 1], 0).into();
    let rules = Rules { allow_loopback: false, own_listener, private_networks: Vec::new() };
    let (public_base_url, egress) = ("http://localhost".into(), Egress::new(rules).into());
    let oauth_addresses = OAuthAddresses {
        redirect_base_url: String::clone(&public_base_url),
        client_metadata_url: None,
    };
    let config = Config {
        data_dir,
        database_url: None,
        public_base_url,
        oauth_addresses,
        egress,
        fetches_client_documents: true,
        stale_after: Duration::from_secs(10),
    };
    let control = Control::open(config).await.unwrap();
    let services = control.start_services(plane.clone()).await.unwrap();
    let operator = Caller::operator(Visitor::new(services, String::new()));
    let team = operator.enter("default", who::OWNER).await.unwrap();
    team.create_application(from_value(json!({"name": "shop"})).unwrap()).await.unwrap();
    team.create_agent(from_value(json!({"name": "bot"})).unwrap()).await.unwrap();
    assert!(matches!(plane.0.lock().drain(..).next_back(), Some(RouteChange::PutAgent(_))));

    for thread in [None, Some("t1"), Some("t1")] {
        let request = json!({"agent": "bot", "user": "u1", "thread": thread});
        team.mint_key("shop", from_value(request).unwrap()).await.unwrap();
    }

    assert!(plane.0.lock().is_empty());
}
