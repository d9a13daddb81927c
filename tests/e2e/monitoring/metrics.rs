//! `/metrics`

use super::*;
use crate::world::{Agent, TEAM};
use toolgate_testkit::{Gate, MODERN, Receiver, Reply, Tool, eventually};

const TOKEN: &str = "a-token-for-metrics-only";
const QUERIES: [&str; 2] = [
    include_str!("../../../deploy/grafana/toolgate.json"),
    include_str!("../../../deploy/prometheus/alerts.yaml"),
];
const MANUAL: &str = include_str!("../../../docs/monitoring.md");

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let is_here = |word: &str| word.starts_with("process_") && cfg!(target_os = "linux");
    words.filter(move |word| word.starts_with("toolgate_") || is_here(word))
}

#[tokio::test]
async fn a_scrape_counts_calls_by_server_and_has_what_the_dashboard_and_alerts_query() {
    let options = World::options().env("TOOLGATE_METRICS_TOKEN", TOKEN);
    let collector = Receiver::start().await;
    let world = options.env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url()).start().await;
    let gate = Gate::default();
    let failing = Tool::new("fail").replies(Reply::error(-32000, "no"));
    let crm = world.serve("crm", [Tool::new("slow").held_at(&gate), failing, Tool::new("erase")]);
    let (crm, bot) = (crm.await, world.agent("bot", &["crm"]).await);
    world.set_tool(&bot, "mcp__crm__erase", "ask").await;
    let client = world.client(&bot, MODERN).await;

    for token in ["", &bot.key] {
        let reply = scrape(&world, token).await;
        assert!(reply.status == 401 && !reply.text.contains("toolgate_"));
    }
    let elsewhere = world.anonymous(http::Method::GET, &format!("/api/v1{TEAM}/servers"));
    assert_eq!(ApiReply::of(elsewhere.bearer_auth(TOKEN)).await.status, 401);

    tokio::join!(client.call("mcp__crm__slow", "{}"), async {
        gate.reached_by(1).await;
        assert_eq!(metric(&world, "toolgate_calls_in_flight").await, Some(1.0));
        gate.release();
    });
    for tool in ["mcp__crm__fail", "mcp__crm__erase", "invented"] {
        client.call(tool, "{}").await;
    }
    client.request("invented/method", "{}").await;
    let stranger = Agent { key: "invented".into(), ..bot.clone() };
    world.client_at("/mcp", &stranger, MODERN).list_tools().await;
    assert_eq!(metric(&world, r#"toolgate_server_up{server="crm"}"#).await, Some(1.0));
    crm.stop().await;
    client.call("mcp__crm__slow", "{}").await.failure();

    let page = scrape(&world, TOKEN).await.text;
    for (series, expected) in [
        (r#"toolgate_calls_total{server="crm",outcome="ok"}"#, 1.0),
        (r#"toolgate_calls_total{server="crm",outcome="error"}"#, 1.0),
        (r#"toolgate_calls_total{server="crm",outcome="held"}"#, 1.0),
        (r#"toolgate_calls_total{server="(none)",outcome="refused"}"#, 1.0),
        (r#"toolgate_call_duration_seconds_count{server="crm"}"#, 3.0),
        (r#"toolgate_call_problems_total{code="unknown_tool"}"#, 1.0),
        (r#"toolgate_refused_requests_total{code="unauthorized"}"#, 1.0),
        ("toolgate_approvals_pending", 1.0),
        ("toolgate_ready", 1.0),
    ] {
        assert_eq!(value_in(&page, series), Some(expected), "{series} in {page}");
    }
    assert!(value_in(&page, "toolgate_connections").unwrap() >= 1.0 && !page.contains("invented"));
    let served: Vec<_> = page.lines().filter_map(|line| line.split(['{', ' ']).next()).collect();
    for name in QUERIES.into_iter().flat_map(names_in) {
        assert!(served.contains(&name), "{name} is queried, but not served");
    }
    for family in page.lines().filter(|line| line.starts_with("# TYPE")).flat_map(names_in) {
        assert!(MANUAL.contains(&format!("`{family}`")), "{family} is not in the manual");
    }

    assert!(world.delete(&format!("{TEAM}/agents/bot")).await.status < 300);
    assert!(world.delete(&format!("{TEAM}/servers/crm")).await.status < 300);
    world.database.execute(&world.data_dir(), "ALTER TABLE approvals RENAME TO unreadable");
    let page = eventually("the calls to be let go", || async {
        let page = scrape(&world, TOKEN).await.text;
        (value_in(&page, "toolgate_calls_in_flight") == Some(0.0)).then_some(page)
    });
    let page = page.await;
    assert!(
        value_in(&page, "toolgate_database_up") == Some(0.0) && !page.contains("crm"),
        "{page}"
    );
}
