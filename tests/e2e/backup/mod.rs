//! Backups, restores, master key rotation, and databases of other formats.

mod formats;
mod nodes;
mod resealing;
mod restoring;
mod rotation;

use crate::api::{at, files};
use crate::world::{Agent, CliOutput, World, run};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use toolgate_store::testing::TestDatabase;
use toolgate_testkit::{MODERN, MockServer, Tool};

const SECRET: &str = "a-marker-that-only-the-server-sees";
const OTHER_KEY: &str = "another-master-key-of-at-least-32-characters";
const LOOKUP: &str = "mcp__crm__lookup";

/// A world that has not started, and is on SQLite whatever the other tests use.
async fn on_sqlite() -> World {
    let mut world = World::options().prepare().await;
    world.database = TestDatabase::sqlite();
    world
}

/// The server `crm`, which is sent [`SECRET`], and an agent that may call it.
async fn add_crm(world: &World) -> (MockServer, Agent) {
    let crm = MockServer::with_tools([Tool::new("lookup")]).await;
    world.try_add_server("crm", &crm, json!({"headers": {"X-Key": SECRET}})).await.ok();
    (crm, world.agent("bot", &["crm"]).await)
}

/// A command that reaches the world's database itself.
async fn offline(world: &World, args: &[&str]) -> CliOutput {
    let mut command = world.cli_command(args);
    command.envs(world.database.url().map(|url| ("TOOLGATE_DATABASE_URL", url)));
    run(command, "").await
}

async fn restore(world: &World, backup: &Path, key: &Path) -> CliOutput {
    offline(world, &["restore", text(backup), "--master-key-file", text(key)]).await
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn key_file(world: &World) -> PathBuf {
    world.data_dir().join("master-key")
}

fn contents(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    files(directory).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

fn holds(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    bytes.windows(part.as_ref().len()).any(|window| window == part.as_ref())
}

async fn audited(world: &World, action: &str) -> Vec<Value> {
    let page = world.get(&format!("/audit?action={action}")).await.ok();
    page["items"].as_array().unwrap().clone()
}
