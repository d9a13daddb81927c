//! What one node learns of another's changes, by polling alone.

use super::relay::Relay;
use crate::api::{at, refused};
use crate::trust::held::held;
use crate::world::{Agent, ApiReply, Node, PASSWORD, World};
use http::Method;
use serde_json::json;
use tokio::net::TcpListener;
use toolgate_testkit::{LEGACY, MODERN, MockServer, Tool, Wire, eventually, within};

const LOOKUP: &str = "mcp__crm__lookup";
const RELOADED: &str = "all routes are reloaded";

async fn two_nodes(wire: Wire, flags: &[&str]) -> (World, MockServer, Agent, Relay, Node) {
    let (world, crm, bot) = World::with_crm(wire, [Tool::new("lookup").read_only()]).await;
    let (relay, mut command) = (Relay::to(&world).await, world.serve_command());
    command.args(flags).env("TOOLGATE_DATABASE_URL", relay.url.as_str());
    let node = world.node("b", command).await;
    node.client("/mcp", &bot).call(LOOKUP, "{}").await.text();
    (world, crm, bot, relay, node)
}

async fn answers_with(node: &Node, agent: &Agent, status: u16) {
    let client = node.client("/mcp", agent);
    let is_so = || async { (client.list_tools().await.status == status).then_some(()) };
    eventually(&format!("the status {status}"), is_so).await;
}

async fn readiness(world: &World) -> u16 {
    let probe = world.anonymous(Method::GET, "/readyz").header("host", "10.1.2.3:8000");
    ApiReply::of(probe).await.status
}

async fn revoke_key(world: &World, agent: &Agent) {
    let keys = at(&format!("agents/{}/keys", agent.name));
    let id = world.get(&keys).await.ok()["items"][0]["id"].take();
    world.post(&at(&format!("keys/{}/revoke", id.as_str().unwrap())), json!({})).await.ok();
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn what_one_node_makes_works_at_once_on_another_and_what_it_ends_soon_stops() {
    let (mut world, crm, bot, relay, mut b) = two_nodes(Wire::Json, &[]).await;
    let new = world.agent("new", &["crm"]).await;
    b.client("/mcp", &new).call(LOOKUP, "{}").await.text();
    for (slug, path, tool) in
        [("one", "/mcp", "mcp__one__lookup"), ("two", "/mcp-proxy/server/two", "lookup")]
    {
        world.add_server(slug, &crm).await;
        world.put(&at(&format!("agents/bot/servers/{slug}")), json!({})).await.ok();
        b.client(path, &bot).call(tool, "{}").await.text();
    }
    let unknown = b.client("/mcp", &bot).call("mcp__crm__other", "{}").await;
    assert_eq!(unknown.error()["data"]["code"], "unknown_tool");

    // Each node changes one agent in turn, and obeys both changes when it answers.
    for (off, on) in [("one", "two"), ("two", "one")].repeat(3) {
        world.set_tool(&bot, &format!("mcp__{off}__*"), "off").await;
        world.swap_with(&mut b);
        world.set_tool(&bot, &format!("mcp__{on}__*"), "on").await;
        let names = world.client(&bot, LEGACY).await.server_tool_names().await;
        assert_eq!(names, [LOOKUP.to_owned(), format!("mcp__{on}__lookup")]);
    }

    // The steps of a file arrive together.
    let file = world.files().join("toolgate.yaml");
    let exported = world.cli(&["export"]).await.ok();
    world.server_action("crm", "disable").await;
    world.server_action("one", "disable").await;
    let tools_become = async |count: usize| {
        let client = b.client("/mcp", &bot);
        let is_so = || async { (client.server_tool_names().await.len() == count).then_some(()) };
        eventually("the other node's tools", is_so).await;
    };
    tools_become(0).await;
    std::fs::write(&file, exported).unwrap();
    world.cli(&["apply", file.to_str().unwrap()]).await.ok();
    tools_become(2).await;

    revoke_key(&world, &new).await;
    answers_with(&b, &new, 401).await;
    relay.until("a notice", |state| state.notices > 0).await;
    assert!(!world.node_log("b").contains(RELOADED) && !world.log().contains(RELOADED));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_forwarded_call_obeys_a_change_that_its_first_node_has_acknowledged() {
    let (world, crm, bot, _relay, _holder) = two_nodes(Wire::Stdio, &[]).await;
    let client = world.client(&bot, MODERN).await;
    for round in 0..3 {
        world.set_tool(&bot, "*", "ask").await;
        held(&client.call(LOOKUP, json!({"round": round})).await);
        world.set_tool(&bot, "*", "on").await;
        assert_eq!(client.call(LOOKUP, "{}").await.text(), "{}");
    }
    assert_eq!(crm.tool_calls().len(), 4);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_call_that_waits_for_its_holder_is_recorded_if_its_client_leaves_or_its_key_is_revoked() {
    let (world, crm, bot) = World::with_crm(Wire::Stdio, [Tool::new("lookup")]).await;
    let stranger = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut command = world.serve_command();
    command.args(["--node-url", &format!("http://{}", stranger.local_addr().unwrap())]);
    let holder = world.node("b", command).await;
    holder.client("/mcp", &bot).call(LOOKUP, "{}").await.text();
    let client = world.client(&bot, MODERN).await;
    let waiting = async || {
        let call = tokio::spawn(client.prepare_call(LOOKUP, "{}").send());
        (call, within("the call to be offered", stranger.accept()).await.unwrap())
    };

    let (call, _unanswered) = waiting().await;
    call.abort();
    world.ended_calls(2).await;

    let (call, unanswered) = waiting().await;
    revoke_key(&world, &bot).await;
    drop(unanswered);
    assert_eq!(call.await.unwrap().failure_code(), "grant_changed");
    let calls = world.ended_calls(3).await;
    let mut outcomes: Vec<_> = calls.iter().map(|it| it["outcome"].as_str().unwrap()).collect();
    outcomes.sort_unstable();
    assert_eq!(outcomes, ["cancelled", "ok", "refused"]);
    assert_eq!(crm.tool_calls().len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_whose_database_goes_silent_refuses_calls_and_recovers_with_all_it_missed() {
    let (mut world, crm, bot, relay, mut b) = two_nodes(Wire::Json, &["--stale-after", "2"]).await;
    let kept = world.agent("kept", &["crm"]).await;
    answers_with(&b, &kept, 200).await;

    // A change is under way on the node, and holds its turn.
    relay.state.send_modify(|state| state.silent_from = Some("change_number + 1"));
    world.swap_with(&mut b);
    let stuck = world.api(Method::POST, "/teams").json(&json!({"name": "stuck"}));
    let stuck = tokio::spawn(ApiReply::of(stuck));
    relay.until("the silence", |state| state.is_silent).await;
    eventually("it to be unready", || async { (readiness(&world).await == 503).then_some(()) })
        .await;
    world.swap_with(&mut b);
    let answer = b.client("/mcp", &bot).call(LOOKUP, "{}").await;
    assert_eq!((answer.status, &answer.error()["data"]["code"]), (503, &json!("stale_routes")));
    assert_eq!(crm.tool_calls().len(), 1);

    revoke_key(&world, &bot).await;
    world.database.execute(&world.data_dir(), "DELETE FROM recent_changes");
    relay.state.send_modify(|state| state.is_silent = false);
    answers_with(&b, &kept, 200).await;
    assert!(world.node_log("b").contains(RELOADED));
    answers_with(&b, &bot, 401).await;
    refused(&stuck.await.unwrap(), 503, "database_failed");
    world.swap_with(&mut b);
    eventually("it to take a change", || async {
        (world.post("/teams", json!({"name": "later"})).await.status == 201).then_some(())
    })
    .await;
    assert_eq!(readiness(&world).await, 200);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_went_back_is_obeyed_even_at_the_same_number() {
    let (world, _crm, bot, _relay, b) = two_nodes(Wire::Json, &[]).await;
    let later = world.agent("later", &["crm"]).await;
    answers_with(&b, &later, 200).await;

    let other_history = "DELETE FROM agents WHERE name = 'later';
                         UPDATE installation SET audit_head = sha256(audit_head)";
    world.database.execute(&world.data_dir(), other_history);
    answers_with(&b, &later, 401).await;
    b.client("/mcp", &bot).call(LOOKUP, "{}").await.text();

    let earlier = "DELETE FROM agent_keys; UPDATE installation SET change_number = 1";
    world.database.execute(&world.data_dir(), earlier);
    answers_with(&b, &bot, 401).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn wrong_passwords_count_over_all_nodes() {
    let mut world = World::start().await;
    let mut b = world.node("b", world.serve_command()).await;
    world.person("ann", &[]).await;
    world.sign_in("ann@example.com", PASSWORD).await.ok();
    for _ in 0..10 {
        refused(&world.sign_in("ann@example.com", "wrong").await, 401, "bad_credentials");
        world.swap_with(&mut b);
    }
    refused(&world.sign_in("ann@example.com", PASSWORD).await, 429, "too_many_attempts");
}
