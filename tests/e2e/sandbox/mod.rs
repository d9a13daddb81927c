//! What a stdio server can reach, and that it ends.

mod lifetime;
mod outbound;
#[cfg(target_os = "linux")]
mod reach;

use crate::world::World;
use serde_json::{Value, json};
use std::{fs, path::PathBuf};
use toolgate_testkit::{Client, LEGACY};

/// The server `shell`, and an agent that has it.
struct Shell(Client);

impl Shell {
    async fn add(world: &World, arguments: &[&str], mut settings: Value) -> Self {
        let script = file(world, "server/main.py", include_str!("shell_server.py"));
        settings["command"] = [&["python3", script.to_str().unwrap()], arguments].concat().into();
        world.try_add("shell", settings).await.ok();
        Self::connect(world, "bot").await
    }

    async fn connect(world: &World, agent: &str) -> Self {
        Self(world.client(&world.agent(agent, &["shell"]).await, LEGACY).await)
    }

    /// Standard output and standard error together.
    async fn run(&self, script: &str) -> String {
        self.0.call("mcp__shell__run", json!({"script": script})).await.text()
    }
}

fn file(world: &World, name: &str, text: &str) -> PathBuf {
    let path = world.files().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}
