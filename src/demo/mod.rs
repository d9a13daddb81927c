//! `toolgate serve --demo`: a notes server and an agent, set up through the REST API.

mod notebook;
mod notes_server;
mod tools;

pub use notes_server::serve_notes;

use crate::cli::{self, Api, is_missing, shell_word};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::path::Path;
use toolgate_model::{
    Revision, Secret,
    api::{Client, DEFAULT_TEAM, SampleServer, Setup},
};

const SLUG: &str = "notes";
const AGENT: &str = "demo";
const SUBCOMMAND: &str = "demo-notes";
/// Nodes that start together get in each other's way, and each conflict leaves less to do.
const ATTEMPTS: usize = 5;

/// Returns what to do next, with a new key. Safe to repeat: notes, choices and earlier keys stay.
pub async fn set_up(
    own_url: &str,
    base_url: &str,
    operator_token: &Secret,
    data_dir: &Path,
) -> Result<String> {
    let api = Api::of_own_listener(own_url, DEFAULT_TEAM, operator_token)?;
    let add_both = async || {
        add_server(&api).await.context("Could not set up the demo's notes server")?;
        add_agent(&api).await.context("Could not set up the demo's agent")
    };
    let mut created = add_both().await;
    for _ in 1..ATTEMPTS {
        if created.is_err() {
            created = add_both().await;
        }
    }
    let created = created?;
    let key = created["key"].as_str().context("The API sent no key")?;
    let agent = api.get(&["agents", AGENT]).await?;
    let mut tools = agent["tools"].as_array().into_iter().flatten();
    let tool = tools.find(|tool| tool["server"] == SLUG && tool["tool"] == "list_notes");
    let tool = tool.and_then(|tool| tool["name"].as_str()).context("The demo lacks its tool")?;

    let url = format!("{base_url}/mcp");
    let setup = Setup { url: &url, key: Some(key), program: "toolgate" };
    let config = Client::ClaudeCode.config(&serde_json::from_value(agent.clone())?, &setup);
    Ok(format!(
        "\nThe demo is ready: a server `{SLUG}` and an agent `{AGENT}`.\n\
         Tools that read run at once, and `add_note` waits for your approval.\n\n\
         Connect an MCP client (this is {} for {}):\n\n{}\n\n\
         Or call a tool from another terminal:\n\n{}\n\n\
         Then see the call on record:\n\n{}\n",
        config.file,
        config.title,
        config.text,
        curl(&url, key, tool),
        calls_command(base_url, data_dir)?,
    ))
}

/// `None` if this program's path is unknown, or is not text.
pub fn sample_server() -> Option<SampleServer> {
    let program = std::env::current_exe().ok()?.into_os_string().into_string().ok()?;
    let confined = toolgate_sandbox::check_confinement().is_ok();
    Some(SampleServer { command: vec![program, SUBCOMMAND.to_owned()], confined })
}

async fn add_server(api: &Api) -> Result<()> {
    let SampleServer { command, confined } =
        sample_server().context("The path of this program is unknown, or is not UTF-8")?;
    let existing = api.get(&["servers", SLUG]).await;
    if is_missing(&existing) {
        let server = json!({
            "slug": SLUG, "name": "Notes", "description": "A small notebook, from the demo",
            "command": command, "confined": confined,
        });
        return api.post(&["servers"], &server).await.map(drop);
    }
    ensure!(
        existing?["command"][1] == SUBCOMMAND,
        "Another server has the slug `{SLUG}`. Start without --demo, or with a new --data-dir."
    );
    // The binary may have moved, or be a newer one with other tools.
    api.patch(&["servers", SLUG], &json!({"command": command, "confined": confined})).await?;
    api.trigger(&["servers", SLUG, "enable"]).await?;
    let snapshot = api.trigger(&["servers", SLUG, "sync"]).await?["pending_snapshot"].take();
    if !snapshot.is_null() {
        api.post(&["servers", SLUG, "accept"], &json!({"snapshot": snapshot})).await?;
    }
    Ok(())
}

/// The reply holds `url` and `key`.
async fn add_agent(api: &Api) -> Result<Value> {
    let existing = api.get(&["agents", AGENT]).await;
    if is_missing(&existing) {
        return api.post(&["agents"], &json!({"name": AGENT, "servers": [SLUG]})).await;
    }
    let servers = existing?["servers"].take();
    if !servers.as_array().is_some_and(|servers| servers.contains(&SLUG.into())) {
        api.put(&["agents", AGENT, "servers", SLUG], &json!({})).await?;
    }
    api.post(&["agents", AGENT, "keys"], &json!({"label": "printed by --demo"})).await
}

fn curl(url: &str, key: &str, tool: &str) -> String {
    let meta = json!({
        notes_server::VERSION_KEY: Revision::MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": tool, "arguments": {}, "_meta": meta});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let headers = [
        format!("Authorization: Bearer {key}"),
        "Content-Type: application/json".to_owned(),
        "Accept: application/json, text/event-stream".to_owned(),
        format!("MCP-Protocol-Version: {}", Revision::MODERN),
        "Mcp-Method: tools/call".to_owned(),
        format!("Mcp-Name: {tool}"),
    ];
    let mut lines = vec![format!("curl --noproxy '*' {}", shell_word(url))];
    lines.extend(headers.iter().map(|header| format!("-H {}", shell_word(header))));
    lines.push(format!("-d {}", shell_word(&body.to_string())));
    lines.join(" \\\n  ")
}

/// Names this binary by its path, since after `cargo run` it is not on `PATH`.
fn calls_command(base_url: &str, data_dir: &Path) -> Result<String> {
    let quoted = |path: &Path| shell_word(&path.to_string_lossy());
    let mut command = String::new();
    if base_url != cli::DEFAULT_URL {
        command += &format!("TOOLGATE_URL={} ", shell_word(base_url));
    }
    if cli::default_data_dir().ok().as_deref() != Some(data_dir) {
        command += &format!("TOOLGATE_DATA_DIR={} ", quoted(&std::path::absolute(data_dir)?));
    }
    Ok(format!("{command}{} calls list", quoted(&std::env::current_exe()?)))
}
