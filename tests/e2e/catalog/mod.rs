//! The catalog. Only mocks are dialled, so a preset is always added with another URL.

mod copying;
mod entries;
pub mod mock;
mod presets;

use crate::api::{at, refused};
use crate::world::{ApiReply, World};
use mock::Registry;
use serde_json::{Value, json};
use toolgate_testkit::{MODERN, MockServer, Tool, Wire};

const SECRET: &str = "Zm9vYmFyYmF6cXV4MTIzNDU2Nzg5MGFiY2RlZg";

async fn with_registry(entries: impl IntoIterator<Item = Value>) -> (World, Registry) {
    let (world, registry) = (World::start().await, Registry::start().await);
    entries.into_iter().for_each(|server| registry.publish(server));
    world.cli(&["catalog", "registry", "on", "--url", &registry.url, "--wait"]).await.ok();
    (world, registry)
}

fn path(id: &str) -> String {
    at(&format!("catalog/{}", id.replace('/', "%2F")))
}

async fn add(world: &World, id: &str, request: Value) -> ApiReply {
    world.post(&format!("{}/add", path(id)), request).await
}

async fn ids(world: &World, words: &[&str]) -> Vec<String> {
    let found = world.cli(&[&["catalog", "search", "--json"], words].concat()).await.json_lines();
    found.iter().map(|entry| entry["id"].as_str().unwrap().to_owned()).collect()
}

/// An agent's call reaches the server, and nothing shows the secret.
async fn works_and_hides_the_secret(world: &World, slug: &str, server: &MockServer) {
    let agent = world.agent(slug, &[slug]).await;
    world.client(&agent, MODERN).await.call(&format!("mcp__{slug}__lookup"), "{}").await.text();
    assert_eq!(server.tool_calls().len(), 1);
    for place in [&format!("servers/{slug}"), "secrets", "audit"] {
        assert!(!world.get(&at(place)).await.ok().to_string().contains(SECRET), "{place}");
    }
    assert!(!world.log().contains(SECRET));
}
