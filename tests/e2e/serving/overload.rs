//! One team's flood is turned away, and another team's calls go on.

use super::*;
use crate::world::{ApiReply, TEAM};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::task::JoinSet;
use toolgate_testkit::Answer;

/// A client of the team `blue`, whose server `wiki` has `tools`.
async fn other_team(world: &World, wire: Wire, tools: Vec<Tool>) -> (MockServer, Client) {
    world.team("blue").await;
    let wiki = MockServer::on(wire).tools(tools).start().await;
    world.post("/teams/blue/servers", crate::layers::addition("wiki", &wiki)).await.ok();
    let agent = world.agent_in("/teams/blue", json!({"name": "b", "servers": ["wiki"]})).await;
    (wiki, world.client(&agent, MODERN).await)
}

#[track_caller]
fn assert_shed(answer: &Answer, status: u16, code: &str) {
    assert_eq!((answer.status, answer.header("retry-after")), (status, Some("1")), "{answer:?}");
    assert_eq!(answer.error()["data"]["code"], code);
}

#[tokio::test]
async fn a_team_with_a_slow_server_is_shed_at_its_share_and_the_node_at_its_limit() {
    let (world, gate) =
        (World::options().args(&["--max-calls", "4"]).start().await, Gate::default());
    let (crm, agent) = crm_at(&world, &gate).await;
    let tools = vec![Tool::new("read"), Tool::new("slow").held_at(&gate)];
    let (_wiki, other) = other_team(&world, Wire::Json, tools).await;
    let (busy, legacy) = (world.client(&agent, MODERN).await, world.client(&agent, LEGACY).await);
    let mut running: JoinSet<_> =
        (0..2).map(|_| busy.prepare_call("mcp__crm__slow", "{}").send()).collect();
    // Hanging up frees no place while the call goes on.
    let gone = Raw::sending(&world, &bytes_of(&legacy.prepare_call("mcp__crm__slow", "{}"))).await;
    gate.reached_by(3).await;
    drop(gone);

    for client in [&busy, &legacy] {
        assert_shed(&client.call("mcp__crm__lookup", "{}").await, 429, "team_overloaded");
        assert_eq!(client.tool_names().await.len(), 2);
    }
    assert_eq!(other.call("mcp__wiki__read", "{}").await.text(), "{}");
    running.spawn(other.prepare_call("mcp__wiki__slow", "{}").send());
    gate.reached_by(4).await;
    assert_shed(&other.call("mcp__wiki__read", "{}").await, 503, "overloaded");

    gate.release();
    assert!(running.join_all().await.iter().all(|answer| answer.text() == "{}"));
    let records = world.ended_calls(5).await;
    let shed = records.iter().filter(|call| call["code"] == "team_overloaded");
    assert_eq!(
        shed.filter(|call| call["outcome"] == "refused" && call["tool"] == "lookup").count(),
        2
    );
    assert_eq!(crm.tool_calls().len(), 3);
    assert_eq!(busy.call("mcp__crm__lookup", "{}").await.text(), "{}");
}

#[tokio::test]
async fn streams_uploads_and_buffers_have_a_share_for_each_team() {
    let flags = ["--max-connections", "32", "--buffer-memory", "4"];
    let world = World::options().args(&flags).start().await;
    let (_crm, agent) = crm_at(&world, &Gate::default()).await;
    let (_wiki, other) = other_team(&world, Wire::Json, vec![Tool::new("read")]).await;
    let busy = world.client(&agent, MODERN).await;
    let text = |bytes| json!({"text": "x".repeat(bytes)}).to_string();

    let mut streams = Vec::new();
    for _ in 0..21 {
        streams.push(listening(&busy).open().await.unwrap());
    }
    assert!(streams.iter().all(|stream| stream.status() == 200));
    assert_shed(&listening(&busy).send().await, 429, "team_overloaded");
    assert_eq!(listening(&other).open().await.unwrap().status(), 200);
    drop(streams);

    assert_shed(&busy.call("mcp__crm__lookup", text(3 << 20)).await, 503, "over_budget");

    // Each announces 16 MiB, which takes nothing from the budget.
    let stalled = [head_of(&busy.prepare_call("mcp__crm__lookup", "{}"), 16 << 20), b"{".into()];
    let mut uploads = FuturesUnordered::new();
    for _ in 0..7 {
        let mut upload = Raw::sending(&world, &stalled.concat()).await;
        uploads.push(async move { upload.reply().await });
    }
    let refused = uploads.next().await.unwrap();
    assert!(refused.contains(" 429 ") && refused.contains("8 uploads"), "{refused}");
    assert!(other.call("mcp__wiki__read", text(200_000)).await.text() == text(200_000));
}

#[tokio::test]
async fn a_team_takes_neither_every_process_nor_the_idle_one_of_a_smaller_team() {
    let world = World::options().args(&["--max-stdio-processes", "4"]).start().await;
    let gate = Gate::default();
    let _crm = world.serve_on(Wire::Stdio, "crm", [Tool::new("slow").held_at(&gate)]).await;
    let (wiki, other) = other_team(&world, Wire::Stdio, vec![Tool::new("read")]).await;
    let mut running = JoinSet::new();
    for name in ["a", "b", "c"] {
        let client = world.client(&world.agent(name, &["crm"]).await, MODERN).await;
        running.spawn(client.prepare_call("mcp__crm__slow", "{}").send());
    }
    gate.reached_by(3).await;
    let late = world.client(&world.agent("d", &["crm"]).await, MODERN).await;

    assert!(late.call("mcp__crm__slow", "{}").await.failure().contains("this team's share"));
    assert_eq!(other.call("mcp__wiki__read", "{}").await.text(), "{}");
    let started = wiki.processes().len();
    assert_eq!(late.call("mcp__crm__slow", "{}").await.failure_code(), "server_busy");

    gate.release();
    running.join_all().await;
    assert_eq!(late.call("mcp__crm__slow", "{}").await.text(), "{}");
    assert_eq!(other.call("mcp__wiki__read", "{}").await.text(), "{}");
    assert_eq!(wiki.processes().len(), started);
}

#[tokio::test]
async fn stalled_sign_ins_leave_the_api_to_others() {
    let world = World::options().args(&["--trusted-proxy", "127.0.0.1"]).start().await;
    let stalled = b"POST /api/v1/tokens HTTP/1.1\r\nhost: localhost\r\ncontent-length: 1048576\r\n\
                    content-type: application/json\r\nx-forwarded-for: 192.0.2.1\r\n\r\n{";
    let mut replies = FuturesUnordered::new();
    for _ in 0..64 {
        let mut request = Raw::sending(&world, stalled).await;
        replies.push(async move { request.reply().await });
    }

    let refused = replies.next().await.unwrap();
    let marks = [" 429 ", "retry-after: 1", r#""code":"busy""#];
    assert!(marks.iter().all(|mark| refused.contains(mark)), "{refused}");
    let same_source = world.api(http::Method::GET, &format!("{TEAM}/servers"));
    ApiReply::of(same_source.header("x-forwarded-for", "192.0.2.1")).await.ok();
    assert_eq!(world.sign_in("ann@example.com", "a wrong password").await.status, 401);
}
