//! Metrics, traces and the log.

mod collector;
mod log;
mod metrics;
mod traces;

use crate::world::{ApiReply, World};
use serde_json::{Value, json};
use toolgate_testkit::{Client, Outgoing};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const PRIVATE: &str = "private-marker";

/// A call with a private argument, and with `meta` in its `_meta`.
fn call_with(client: &Client, tool: &str, meta: Value) -> Outgoing {
    let params = json!({"name": tool, "arguments": {"q": PRIVATE}, "_meta": client.meta(meta)});
    client.prepare("tools/call", params)
}

/// Under a host name that the gateway does not know.
async fn scrape(world: &World, token: &str) -> ApiReply {
    let request = world.anonymous(http::Method::GET, "/metrics");
    ApiReply::of(request.header("host", "10.0.0.7:8000").bearer_auth(token)).await
}

async fn metric(world: &World, series: &str) -> Option<f64> {
    value_in(&scrape(world, &world.operator_token()).await.text, series)
}

fn value_in(page: &str, series: &str) -> Option<f64> {
    page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}
