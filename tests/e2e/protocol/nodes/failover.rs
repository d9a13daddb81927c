//! A holder that is killed, frozen or drained.

use super::*;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use std::future::ready;

fn pid(id: u32) -> Pid {
    Pid::from_raw(id.try_into().unwrap()).unwrap()
}

async fn process_ends(id: u32) {
    eventually("the process to end", || ready(test_kill_process(pid(id)).err())).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn another_node_takes_over_from_a_killed_one_and_repeats_no_call() {
    let gate = Gate::default();
    let tools = [counter(), Tool::new("pay").held_at(&gate), asking_tool()];
    let (mut world, crm, bot) = World::with_crm(Wire::Stdio, tools).await;
    let client =
        world.client_at("/mcp", &bot, LEGACY).with_capabilities(json!({"elicitation": {}}));
    let (client, other) = (client.connect().await, node(&world).await);
    assert_eq!(client.call("mcp__crm__count", "{}").await.text(), "1");
    let client = via(&other, &client);
    let mut asking = open(client.prepare_call("mcp__crm__ask", form("Who?"))).await;
    next(&mut asking).await;
    let paying = tokio::spawn(client.prepare_call("mcp__crm__pay", "{}").send());
    gate.reached_by(1).await;

    world.kill();

    assert_eq!(paying.await.unwrap().failure_code(), "outcome_unknown");
    assert_eq!(asking.finish().await.unwrap().failure_code(), "outcome_unknown");
    assert_eq!(client.call("mcp__crm__count", "{}").await.text(), "1");
    assert_eq!(crm.tool_calls().len(), 4);
    world.url = other.url.clone();
    let calls = world.calls().await;
    let lost = calls.iter().filter(|call| call["code"] == "outcome_unknown");
    let mut lost: Vec<_> = lost.map(|call| call["tool"].as_str().unwrap()).collect();
    lost.sort_unstable();
    assert_eq!(lost, ["ask", "pay"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_frozen_node_loses_its_lease_and_ends_its_process_when_it_wakes() {
    let (world, crm, bot) = World::with_crm(Wire::Stdio, [counter()]).await;
    let (client, other) = (world.client(&bot, MODERN).await, node(&world).await);
    let count = async |client: &Client| client.call("mcp__crm__count", "{}").await.text();
    assert_eq!([count(&client).await, count(&via(&other, &client)).await], ["1", "2"]);
    let connection = crm.tool_calls()[0].connection;
    let process = crm.processes().into_iter().find(|it| it.connection == connection).unwrap();

    kill_process(pid(world.process_id()), Signal::STOP).unwrap();
    assert_eq!(count(&via(&other, &client)).await, "1");
    kill_process(pid(world.process_id()), Signal::CONT).unwrap();

    process_ends(process.id).await;
    eventually("the node to catch up", || async {
        (client.list_tools().await.status == 200).then_some(())
    })
    .await;
    assert_eq!(count(&client).await, "2");
    assert_eq!(crm.tool_calls().len(), 4);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_draining_node_finishes_its_calls_and_hands_over_sessions_with_their_settings() {
    let mut world = World::start().await;
    let script = |script: Script| announcing(script).tools([counter(), asking_tool()]);
    let crm = serve(&world, &[(Wire::Stdio, LEGACY)], script).await.remove(0);
    let legacy = crm.client(LEGACY).await;
    let modern = crm.client_of(&crm.another_agent("other", &[]).await, MODERN).await;
    let [count, log, announce] = ["count", "log", "announce"].map(|tool| crm.name(tool));
    let (ask, deal) = (crm.call("ask", form("Who?")), crm.uri(DEAL));
    let _server = crm.server;
    assert_eq!(legacy.call(&count, "{}").await.text(), "1");
    assert_eq!(modern.call(&count, "{}").await.text(), "1");
    legacy.request("logging/setLevel", json!({"level": "error"})).await.result();
    let other = node(&world).await;
    let (legacy, modern) = (via(&other, &legacy), via(&other, &modern));
    let update = async || {
        legacy.call(&announce, json!({"method": UPDATED, "params": {"uri": DEAL}})).await.text();
    };
    let mut stream = listen(&legacy, json!({"resourceSubscriptions": [deal]})).await;
    update().await;
    assert_eq!(next(&mut stream).await.get(&["params", "uri"]), deal);
    let parked = modern.request("tools/call", &ask).await.result();
    let mut asking = open(legacy.prepare("tools/call", &ask)).await;
    let question = next(&mut asking).await;

    let meanwhile = async {
        eventually("a new process", || async {
            (legacy.call(&count, "{}").await.text() == "1").then_some(())
        })
        .await;
        legacy.respond(&question, accepted()).await;
        assert_eq!(reported(&asking.finish().await.unwrap()), accepted());
        let again = retry(&ask, &parked, &accepted());
        assert_eq!(reported(&modern.request("tools/call", again).await), accepted());
    };
    assert!(tokio::join!(world.stop(), meanwhile).0.success());

    stream.finish().await.unwrap();
    assert_eq!(legacy.call(&count, "{}").await.text(), "2");
    assert!(legacy.call(&log, "{}").await.earlier.is_empty());
    let mut stream = open(legacy.bare(Method::GET)).await;
    assert_eq!(repeat_until_heard(&mut stream, update).await.get(&["params", "uri"]), deal);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_that_starts_while_the_only_other_drains_takes_over_at_once() {
    let gate = Gate::default();
    let tools = [counter(), Tool::new("pay").held_at(&gate)];
    let (mut world, _crm, bot) = World::with_crm(Wire::Stdio, tools).await;
    let client = world.client(&bot, MODERN).await;
    let paying = tokio::spawn(client.prepare_call("mcp__crm__pay", "{}").send());
    gate.reached_by(1).await;
    kill_process(pid(world.process_id()), Signal::TERM).unwrap();
    eventually("the port to close", || async { client.bare(Method::GET).open().await.err() }).await;

    let other = node(&world).await;

    assert_eq!(via(&other, &client).call("mcp__crm__count", "{}").await.text(), "1");
    gate.release();
    assert_eq!(paying.await.unwrap().text(), "{}");
    assert!(world.exit().await.success());
}
