//! Platform, team and personal servers, and the admin settings.

mod commands;
mod networks;
mod proxy;
mod publishing;
mod separation;
mod stdio;
mod switches;

use crate::{
    api::{column, refused},
    world::{Agent, World},
};
use serde_json::{Value, json};
use toolgate_testkit::{ERAS, LEGACY, MODERN, MockServer, Tool, Wire};

const PLATFORM: &str = "@platform";

/// A gateway with the teams `red` and `blue`.
async fn two_teams() -> World {
    let world = World::start().await;
    world.team("red").await;
    world.team("blue").await;
    world
}

/// The request that adds `server`.
pub fn addition(slug: &str, server: &MockServer) -> Value {
    match server.wire() {
        Wire::Stdio => {
            json!({"slug": slug, "command": server.command(), "confined": cfg!(target_os = "linux")})
        }
        _ => json!({"slug": slug, "url": server.url()}),
    }
}

async fn mock(wire: Wire) -> MockServer {
    MockServer::on(wire).tool(Tool::new("lookup")).start().await
}

/// Starts a server with the tool `lookup`, and adds it to `team`.
async fn serve_in(world: &World, team: &str, slug: &str, wire: Wire) -> MockServer {
    let server = mock(wire).await;
    world.post(&format!("/teams/{team}/servers"), addition(slug, &server)).await.ok();
    server
}

async fn agent_in(world: &World, team: &str, name: &str, slug: &str) -> Agent {
    world.agent_in(&format!("/teams/{team}"), json!({"name": name, "servers": [slug]})).await
}

async fn publish(world: &World, slug: &str, update: Value) -> Value {
    world.patch(&format!("/servers/{slug}/publication"), update).await.ok()
}

async fn set(world: &World, update: Value) -> Value {
    world.patch("/settings", update).await.ok()
}

async fn assert_works(world: &World, agent: &Agent, slug: &str) {
    let client = world.client(agent, LEGACY).await;
    assert_eq!(client.call(&format!("mcp__{slug}__lookup"), "{}").await.text(), "{}");
}

/// On both endpoints and in both eras, the agent has nothing of the server.
async fn assert_out_of_reach(world: &World, agent: &Agent, slug: &str, server: &MockServer) {
    let calls = server.tool_calls().len();
    for revision in ERAS {
        let client = world.client(agent, revision).await;
        assert!(!client.list_tools().await.mentions(slug));
        let error = client.call(&format!("mcp__{slug}__lookup"), "{}").await.error();
        assert_eq!(error["data"]["code"], "unknown_tool");
    }
    let direct = world.client_at(&format!("/mcp-proxy/server/{slug}"), agent, MODERN);
    assert_eq!(direct.call("lookup", "{}").await.status, 404);
    assert_eq!(server.tool_calls().len(), calls);
}
