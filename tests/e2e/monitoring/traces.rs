//! Traces, and the context that reaches a server.

use super::{collector::spans, *};
use crate::world::{Options, TEAM};
use toolgate_testkit::{ERAS, MODERN, MockServer, Receiver, Reply, Tool, Wire, eventually};

const OTHER: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

fn sending_to(collector: &Receiver) -> Options {
    World::options().env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url())
}

/// The `traceparent` and `tracestate` in the last call's `_meta`, and its `traceparent` header.
fn told(server: &MockServer) -> Value {
    let call = server.tool_calls().pop().unwrap();
    let meta = &call.body.get(&["params"])["_meta"];
    json!([meta["traceparent"], meta["tracestate"], call.header("traceparent")])
}

#[track_caller]
fn span_with<'a>(spans: &'a [Value], fields: &Value) -> &'a Value {
    let fits = |span: &&Value| fields.as_object().unwrap().iter().all(|(key, it)| span[key] == *it);
    spans.iter().find(fits).unwrap_or_else(|| panic!("no {fields} in {spans:#?}"))
}

fn context_of(span: &Value) -> String {
    format!("00-{}-{}-01", span["trace"].as_str().unwrap(), span["id"].as_str().unwrap())
}

#[tokio::test]
async fn a_trace_goes_from_the_caller_through_two_spans_to_the_server() {
    let collector = Receiver::start().await;
    let options = sending_to(&collector).env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=a%20b");
    let options = options.env("OTEL_SERVICE_NAME", "gate").env("OTEL_BSP_SCHEDULE_DELAY", "600000");
    let mut world = options.start().await;
    let failing = Tool::new("fail").replies(Reply::error(-32000, PRIVATE));
    let crm = world.serve("crm", [Tool::new("find").replies(Reply::text(PRIVATE)), failing]).await;
    let files = world.serve_on(Wire::Stdio, "files", [Tool::new("read")]).await;
    let bot = world.agent("bot", &["crm", "files"]).await;
    let client = world.client(&bot, MODERN).await;

    let meta = json!({"traceparent": PARENT, "tracestate": "a=1"});
    call_with(&client, "mcp__crm__find", meta).header("traceparent", OTHER).send().await.text();
    let told_crm = told(&crm);
    let by_header = call_with(&client, "mcp__files__read", json!({})).header("traceparent", OTHER);
    by_header.send().await.text();
    let unsampled = PARENT.replace("-01", "-00");
    call_with(&client, "mcp__crm__find", json!({"traceparent": unsampled})).send().await.text();
    assert_eq!(told(&crm)[0], unsampled);
    call_with(&client, "mcp__crm__fail", json!({"traceparent": "bad"})).send().await.error();
    client.call("invented", "{}").await.error();
    assert!(collector.posts().is_empty() && world.stop().await.success());

    let (spans, post) = (spans(&collector), collector.post(0).await);
    assert_eq!(spans.len(), 7, "{spans:#?}");
    assert_eq!(
        [post.header("x-key"), post.header("content-type")],
        ["a b", "application/x-protobuf"]
    );
    assert!(!post.body.contains(PRIVATE) && !post.body.contains(&bot.key));
    let served = json!({
        "name": "tools/call mcp__crm__find", "kind": 2, "failed": false, "service.name": "gate",
        "trace": TRACE, "parent": "b7ad6b7169203331", "state": "a=1", "link": "00f067aa0ba902b7",
        "mcp.method.name": "tools/call", "mcp.protocol.version": MODERN, "toolgate.agent": "bot",
        "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "mcp__crm__find",
    });
    let served = span_with(&spans, &served);
    let sent = json!({"name": "tools/call find", "kind": 3, "trace": TRACE, "parent": served["id"], "server.address": "127.0.0.1"});
    let sent = span_with(&spans, &sent);
    assert_eq!(told_crm, json!([context_of(sent), "a=1", context_of(sent)]));
    assert!(
        [&served["start"], &sent["start"], &sent["end"], &served["end"]]
            .map(Value::as_u64)
            .is_sorted()
    );

    let piped = span_with(&spans, &json!({"network.transport": "pipe", "trace": OTHER[3..35]}));
    assert_eq!(told(&files)[0], context_of(piped));
    let failed = span_with(&spans, &json!({"kind": 3, "failed": true, "error.type": "-32000"}));
    assert_eq!(told(&crm)[0], context_of(failed));
    span_with(&spans, &json!({"id": failed["parent"], "parent": "", "error.type": "-32000"}));
    span_with(
        &spans,
        &json!({"name": "tools/call", "error.type": "-32602", "toolgate.code": "unknown_tool"}),
    );
}

#[tokio::test]
async fn without_traces_the_callers_context_passes_through() {
    let collector = Receiver::start().await;
    let mut world = sending_to(&collector).env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc").start().await;
    assert!(world.log().contains("Traces are off") && world.log().contains("gRPC"));
    let crm = world.serve("crm", [Tool::new("find")]).await;
    let (bot, tool) = (world.agent("bot", &["crm"]).await, "mcp__crm__find");
    let meta = json!({"traceparent": PARENT, "tracestate": "a=1"});
    for revision in ERAS {
        let client = world.client(&bot, revision).await;
        call_with(&client, tool, meta.clone()).header("traceparent", OTHER).send().await.text();
        assert_eq!(told(&crm), json!([PARENT, "a=1", OTHER]));
        let by_header = call_with(&client, tool, json!({})).header("tracestate", "b=2");
        by_header.header("traceparent", OTHER).send().await.text();
        assert_eq!(told(&crm), json!([OTHER, "b=2", OTHER]));
        client.call(tool, "{}").await.text();
        assert_eq!(told(&crm), json!([null, null, null]));
    }

    world.set_tool(&bot, tool, "ask").await;
    let client = world.client(&bot, MODERN).await;
    let held = call_with(&client, tool, json!({})).send().await.failure();
    let id = &held[held.find("apr-").unwrap()..][..24];
    world.post(&format!("{TEAM}/approvals/{id}/approve"), json!({})).await.ok();
    call_with(&client, tool, meta).send().await.text();
    assert_eq!(told(&crm), json!([PARENT, null, null]));
    assert!(world.stop().await.success() && collector.posts().is_empty());
}

#[tokio::test]
async fn a_collector_on_loopback_that_hangs_costs_spans_and_no_call() {
    let collector = Receiver::start().await;
    let gate = collector.hold();
    let options = sending_to(&collector).without_loopback().env("OTEL_BSP_MAX_QUEUE_SIZE", "2");
    let world = options.env("OTEL_EXPORTER_OTLP_TIMEOUT", "0").start().await;
    let client = world.client(&world.agent_from(json!({"name": "bot"})).await, MODERN).await;
    for number in 1..=10 {
        client.call("invented", "{}").await.error();
        if number == 2 {
            gate.reached_by(1).await;
        }
    }
    assert_eq!(metric(&world, r#"toolgate_spans_total{result="dropped"}"#).await, Some(6.0));

    collector.answer(401, &[]);
    gate.release();
    let failed = || metric(&world, r#"toolgate_spans_total{result="failed"}"#);
    eventually("the queue to empty", || async { failed().await.filter(|it| *it == 2.0) }).await;
    assert_eq!(metric(&world, r#"toolgate_spans_total{result="sent"}"#).await, Some(2.0));
    assert!(world.log().contains("It answered 401"));
}
