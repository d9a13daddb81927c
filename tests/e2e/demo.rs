//! `toolgate serve --demo`, followed as a new user would.

use crate::world::{World, run};
use serde_json::{Value, json};
use tokio::process::Command;
use toolgate_testkit::{Client, LEGACY, MODERN, eventually};

/// The one paragraph of the demo's output that holds `text`.
pub async fn printed(world: &World, text: &str) -> String {
    let complete = || Some(world.output()).filter(|output| output.contains(" calls list\n"));
    let output = eventually("the demo's output", || async { complete() }).await;
    output.split("\n\n").find(|paragraph| paragraph.contains(text)).unwrap().to_owned()
}

pub async fn paste(command: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env_remove("TOOLGATE_TOKEN");
    run(shell, "").await.ok()
}

async fn configured_client(world: &World, revision: &str) -> Client {
    let configuration: Value = serde_json::from_str(&printed(world, "mcpServers").await).unwrap();
    let entry = &configuration["mcpServers"]["toolgate"];
    let key = entry["headers"]["Authorization"].as_str().unwrap().strip_prefix("Bearer ").unwrap();
    Client::new(entry["url"].as_str().unwrap(), revision).with_key(key).connect().await
}

#[tokio::test]
async fn the_printed_commands_work_as_printed() {
    let world = World::options().without_loopback().args(&["--demo"]).start().await;
    assert!(paste(&printed(&world, "curl ").await).await.contains("Welcome to Toolgate"));
    world.ended_calls(1).await;
    assert!(paste(&printed(&world, " calls list").await).await.contains("list_notes"));
}

#[tokio::test]
async fn notes_are_kept_for_clients_of_both_eras_and_over_a_second_start() {
    let mut world = World::options().args(&["--demo"]).start().await;
    let client = configured_client(&world, LEGACY).await;
    assert_eq!(client.server_tool_names().await.len(), 4);
    world.cli(&["agent", "set-tool", "demo", "*add_note", "on"]).await.ok();
    let note = json!({"title": "Shopping", "text": "Oat milk\nCrème fraîche"});
    assert_eq!(client.call("mcp__notes__add_note", note).await.text(), "Saved as note 2.");
    let incomplete = client.call("mcp__notes__add_note", json!({"title": "No text"})).await;
    assert!(incomplete.failure().contains("`text`"));
    world.server_action("notes", "disable").await;

    world.restart().await;
    let client = configured_client(&world, MODERN).await;
    let found = client.call("mcp__notes__search_notes", json!({"query": "CRÈME"})).await;
    assert_eq!(found.text(), "2: Shopping");
    let read = client.call("mcp__notes__read_note", json!({"id": 2})).await;
    assert_eq!(read.text(), "Shopping\n\nOat milk\nCrème fraîche");

    let server = world.cli(&["server", "list", "--json"]).await.json();
    assert_eq!(server["revisions"], json!([MODERN, LEGACY]));
    assert_eq!(server["confined"], cfg!(target_os = "linux"));
}
