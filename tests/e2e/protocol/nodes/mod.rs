//! Sessions, processes and parked calls behind a load balancer that keeps no client on one node.

mod failover;
mod wire;

use super::{changes::*, held::create, tasks::task_client, *};
use crate::{
    trust::held::{approve, held},
    world::Node,
};
use futures_util::future::join_all;
use http::Method;
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};
use toolgate_testkit::{ERAS, Gate, eventually};

/// Counts its calls in each session or process.
fn counter() -> Tool {
    let counts = Arc::new(Mutex::new(HashMap::new()));
    Tool::new("count").handler(move |call| {
        let mut counts = counts.lock().unwrap();
        let count = counts.entry(call.request.session.clone()).or_insert(0);
        *count += 1;
        std::future::ready(Reply::text(count.to_string()))
    })
}

async fn node(world: &World) -> Node {
    world.second_node().await.expect("this test needs PostgreSQL")
}

/// The same client, whose next request the balancer sends to `node`.
fn via(node: &Node, client: &Client) -> Client {
    let mut client = client.clone();
    client.url = format!("{}{}", node.url, &client.url[client.url.find("/mcp").unwrap()..]);
    client
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_session_or_process_exists_once_and_keeps_counting_through_every_node() {
    let world = World::start().await;
    let script = |script: Script| script.tools([counter(), Tool::new("echo")]);
    let servers = serve(&world, &SERVERS[1..], script).await;
    let (second, third) = (node(&world).await, node(&world).await);

    for crm in &servers {
        let (client, count) = (crm.client(crm.revision).await, crm.name("count"));
        let clients = [via(&second, &client), via(&third, &client), client];
        let racing = join_all(clients.iter().map(|client| client.call(&count, "{}"))).await;
        let mut counts: Vec<_> = racing.iter().map(Answer::text).collect();
        counts.sort();
        assert_eq!(counts, ["1", "2", "3"], "{}", crm.slug);

        let pinned =
            world.client_at(&format!("/mcp-proxy/server/{}", crm.slug), &crm.agent, crm.revision);
        let pinned = pinned.with_capabilities(clients[0].capabilities.clone()).connect().await;
        assert_eq!(via(&second, &pinned).call("count", "{}").await.text(), "4");
        let large = json!({"text": "é".repeat(20_000)});
        for client in &clients {
            assert_eq!(reported(&client.call(&crm.name("echo"), &large).await), large);
        }
    }
    assert_eq!(records(&world, 28).await.iter().filter(|it| it.ends_with(" ok")).count(), 28);

    let shared = &servers[3];
    shared.share_sessions().await;
    for (count, node) in ["1", "2"].into_iter().zip([&second, &third]) {
        let agent = shared.another_agent(count, &[]).await;
        let client = via(node, &shared.client_of(&agent, LEGACY).await);
        assert_eq!(client.call(&shared.name("count"), "{}").await.text(), count);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_tester_and_an_approved_call_reach_the_same_process_from_any_node() {
    let (world, _crm, bot) = World::with_crm(Wire::Stdio, [counter()]).await;
    let (other, count) = (node(&world).await, "mcp__crm__count");
    for (expected, url) in ["1", "2"].into_iter().zip([&world.url, &other.url]) {
        let path = format!("{url}/api/v1{TEAM}/agents/bot/test");
        let test = Client::new(&path, LEGACY).with_key(&world.operator_token()).bare(Method::POST);
        let tested = test.body(json!({"tool": count}).to_string()).send().await.body;
        assert_eq!(tested.get(&["outcome"]), "ok");
        assert!(tested.string(&["result"]).unwrap().contains(&format!("\"{expected}\"")));
    }

    let client = world.client(&bot, MODERN).await;
    let first = via(&other, &client).call(count, "{}").await.text().parse::<u32>().unwrap();
    world.set_tool(&bot, "*", "ask").await;
    eventually("the new mode to reach the holder", || async {
        via(&other, &client).tool_names().await.contains(&"tool_resume".into()).then_some(())
    })
    .await;
    let id = held(&client.call(count, "{}").await);
    approve(&world, &id).await;
    assert_eq!(client.call("tool_resume", json!({"id": id})).await.text(), (first + 1).to_string());

    let poller = task_client(&world, &bot);
    let (task, id) = create(&poller, json!({"name": count, "arguments": {"n": 1}})).await;
    approve(&world, &id).await;
    let done = eventually("the task to end", || async {
        poller.request("tasks/get", &task).await.result();
        let now = via(&other, &poller).request("tasks/get", &task).await.result();
        (now["status"] == "completed").then_some(now)
    });
    assert_eq!(done.await["result"]["content"][0]["text"], (first + 2).to_string());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_question_is_answered_and_a_call_cancelled_through_another_node() {
    let world = World::start().await;
    let servers = serve(&world, &SERVERS, |script| script.tool(asking_tool())).await;
    let (second, third) = (node(&world).await, node(&world).await);

    for crm in &servers {
        let (legacy, call) = (crm.client(LEGACY).await, crm.call("ask", form("Who?")));
        for (caller, answerer) in [(&second, &third), (&third, &second)] {
            let mut exchange = open(via(caller, &legacy).prepare("tools/call", &call)).await;
            via(answerer, &legacy).respond(&next(&mut exchange).await, accepted()).await;
            assert_eq!(reported(&exchange.finish().await.unwrap()), accepted());
        }

        let modern = crm.client(MODERN).await;
        let asked = via(&third, &modern).request("tools/call", &call).await.result();
        let again = retry(&call, &asked, &accepted());
        assert_eq!(reported(&modern.request("tools/call", &again).await), accepted());

        let mut exchange =
            open(via(&third, &legacy).prepare_with_id(77, "tools/call", &call)).await;
        let question = next(&mut exchange).await;
        legacy.notify(CANCELLED, json!({"requestId": 77})).await;
        let last = exchange.finish().await.unwrap().body;
        assert_eq!(last.get(&["params", "requestId"]), question.get(&["id"]));

        assert_eq!(legacy.bare(Method::DELETE).send().await.status, 200);
        assert_eq!(via(&second, &legacy).list_tools().await.status, 404);
    }
    // Between modern peers, each round is a call of its own.
    let records = records(&world, 5 * 4 + 2).await;
    assert_eq!(records.iter().filter(|it| it.ends_with(" cancelled")).count(), 5);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_call_that_needs_no_session_runs_on_the_node_that_it_came_to() {
    let mut world = World::start().await;
    let gate = Gate::default();
    let tools = [Tool::new("get"), Tool::new("slow").held_at(&gate)];
    let modern = MockServer::on(Wire::Json).revisions(&[MODERN]);
    let legacy = MockServer::on(Wire::Json).revisions(&[LEGACY]).sessionless();
    let mut servers = Vec::new();
    for (slug, script) in [("new", modern), ("old", legacy)] {
        servers.push(script.tools(tools.clone()).start().await);
        world.add_server(slug, servers.last().unwrap()).await;
    }
    let (bot, other) = (world.agent("bot", &["new", "old"]).await, node(&world).await);
    let mut calls = Vec::new();
    for era in ERAS {
        let client = world.client(&bot, era).await;
        for slug in ["new", "old"] {
            client.call(&format!("mcp__{slug}__get"), "{}").await.text();
            let slow = via(&other, &client).prepare_call(&format!("mcp__{slug}__slow"), "{}");
            calls.push(tokio::spawn(slow.send()));
        }
    }
    gate.reached_by(4).await;

    world.kill();
    gate.release();

    for call in calls {
        assert_eq!(call.await.unwrap().text(), "{}");
    }
}
