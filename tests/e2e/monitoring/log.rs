//! `--log-format` and `--log-level`

use super::*;
use crate::world::run;
use toolgate_testkit::{MODERN, MockServer, Receiver, Tool, Wire};

fn objects_in(log: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("no JSON: {line}"));
    log.lines().map(parse).collect()
}

#[tokio::test]
async fn every_line_is_json_and_none_has_a_secret_at_the_fullest_level() {
    let collector = Receiver::start().await;
    collector.answer(403, &[]);
    let options = World::options().args(&["--log-format", "json", "--log-level", "debug"]);
    let options = options.env("OTEL_EXPORTER_OTLP_HEADERS", format!("x-key={PRIVATE}"));
    let endpoint = format!("{}/{PRIVATE}", collector.url());
    let mut world = options.env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint).start().await;
    let crm = MockServer::on(Wire::Json).path(&format!("/mcp?token={PRIVATE}"));
    let crm = crm.tool(Tool::new("find")).start().await;
    world.add_server("crm", &crm).await;
    let bot = world.agent("bot", &["crm"]).await;
    let client = world.client(&bot, MODERN).await;
    call_with(&client, "mcp__crm__find", json!({"traceparent": PARENT})).send().await.text();
    let forged = "a\"}\n{\"level\":\"ERROR";
    client.call(forged, "{}").await.error();
    assert!(world.stop().await.success());

    let (log, lines) = (world.log(), objects_in(&world.log()));
    assert!(
        ![PRIVATE, &bot.key, &world.operator_token()].iter().any(|it| log.contains(it)),
        "{log}"
    );
    let notice = objects_in(&world.output());
    assert!(notice[2]["message"].as_str().unwrap().starts_with(&world.url), "the one-time link");
    let calls: Vec<_> = lines.iter().filter(|line| line["message"] == "call").collect();
    let fields = |at: usize| ["level", "tool", "outcome"].map(|key| calls[at][key].clone());
    assert_eq!([fields(0), fields(1)], [["DEBUG", "find", "ok"], ["DEBUG", forged, "refused"]]);
    assert!(calls[0]["trace_id"] == TRACE && log.contains("It answered 403"), "{log}");

    for (flag, cause) in [("--public-base-url=x", "public base URL"), ("--workers=0", "--workers")]
    {
        let mut command = world.serve_command();
        command.arg(flag);
        let lines = objects_in(&run(command, "").await.failed());
        let [line] = &lines[..] else { panic!("{lines:?}") };
        assert!(line["level"] == "ERROR" && line["message"].as_str().unwrap().contains(cause));
    }
}
