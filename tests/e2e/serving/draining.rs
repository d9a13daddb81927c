//! What SIGTERM does to calls, streams and connections.

use super::*;
use futures_util::future::join_all;

#[tokio::test]
async fn during_the_delay_readiness_fails_streams_end_and_calls_are_served_with_a_close() {
    let mut world = World::options().args(&["--drain-delay", "600"]).start().await;
    let (_crm, agent) = crm_at(&world, &Gate::default()).await;
    let client = world.client(&agent, MODERN).await;
    let call = bytes_of(&client.prepare_call("mcp__crm__lookup", "{}"));
    let mut kept = Raw::sending(&world, &call).await;
    assert!(!kept.reply().await.contains("connection: close"));
    let stream = listening(&client).open().await.unwrap();

    signal(&world, Signal::TERM);

    stream.finish().await.unwrap().result();
    let mut probe = Raw::sending(&world, b"GET /readyz HTTP/1.1\r\n\r\n").await;
    assert!(probe.reply().await.starts_with("HTTP/1.1 503"));
    for mut connection in [kept, Raw::to(&world).await] {
        connection.send(&call).await;
        let reply = connection.reply().await;
        assert!(
            reply.starts_with("HTTP/1.1 200") && reply.contains("connection: close"),
            "{reply}"
        );
        assert_eq!(connection.closed().await, 0);
    }
    assert!(world.stop().await.success(), "a second signal ends the delay");
}

#[tokio::test]
async fn requests_in_the_accept_queue_are_served_and_a_call_without_its_client_is_finished() {
    let (mut world, gate) = (World::start().await, Gate::default());
    let (_crm, agent) = crm_at(&world, &gate).await;
    let client = world.client(&agent, LEGACY).await;
    let gone = Raw::sending(&world, &bytes_of(&client.prepare_call("mcp__crm__slow", "{}"))).await;
    gate.reached_by(1).await;
    drop(gone);
    let silent = Raw::to(&world).await;

    signal(&world, Signal::STOP);
    let mut queued = Vec::new();
    for _ in 0..200 {
        let call = bytes_of(&client.prepare_call("mcp__crm__lookup", "{}"));
        queued.push(Raw::sending(&world, &call).await);
    }
    signal(&world, Signal::TERM);
    signal(&world, Signal::CONT);

    for mut connection in queued {
        assert!(connection.reply().await.contains(r#""text":"{}""#));
    }
    silent.closed().await;
    gate.release();
    assert!(world.exit().await.success());
    world.restart().await;
    assert!(world.ended_calls(201).await.iter().all(|call| call["outcome"] == "ok"));
}

#[tokio::test]
async fn a_call_that_outlives_the_drain_time_gets_an_answer_and_a_record() {
    let (mut world, gate) =
        (World::options().args(&["--drain-time", "0"]).start().await, Gate::default());
    let (crm, agent) = crm_at(&world, &gate).await;
    let mut calls = Vec::new();
    for revision in ERAS {
        let client = world.client(&agent, revision).await;
        calls.push(tokio::spawn(client.prepare_call("mcp__crm__slow", "{}").send()));
    }
    gate.reached_by(2).await;

    world.restart().await;

    for answer in join_all(calls).await {
        assert_eq!(answer.unwrap().failure_code(), "outcome_unknown");
    }
    assert!(world.ended_calls(2).await.iter().all(|call| call["outcome"] == "unknown"));
    assert_eq!(crm.tool_calls().len(), 2);
    assert!(world.log().contains("--drain-time"));
}
