use super::{assert_mentions, typed};
use crate::world::{Agent, CliOutput, World, run};
use serde_json::{Value, json};
use std::fs;
use toolgate_testkit::{MODERN, MockServer, Provider, Reply, Tool, Wire};

const TOKEN: &str = "s3cret-0123456789abcdef";
const IMPORT: &str = "/teams/default/import";

async fn mock(wire: Wire, needs_token: bool) -> MockServer {
    let tools =
        ["read", "erase"].map(|name| Tool::new(name).read_only().replies(Reply::text("done")));
    let script = MockServer::on(wire).tools(tools);
    match needs_token {
        true => script.require_header("authorization", &format!("Bearer {TOKEN}")).start().await,
        false => script.start().await,
    }
}

async fn import(world: &World, file: &str, flags: &[&str]) -> CliOutput {
    let mut command = world.cli_command(&["import", file]);
    command.args(flags).env("TOKEN", TOKEN);
    run(command, "").await
}

fn save(world: &World, name: &str, configuration: &Value) {
    let text = format!("\u{feff}// mine\n{configuration:#}").replace('\n', "\r\n");
    fs::write(world.files().join(name), text).unwrap();
}

async fn paste(world: &World, path: &str, servers: Value, mut request: Value) -> Value {
    request["text"] = json!({"mcpServers": servers}).to_string().into();
    world.post(path, request).await.ok()["entries"].take()
}

#[tokio::test]
async fn eight_mixed_servers_go_from_a_claude_code_file_to_working_calls() {
    // The first command is `toolgate serve`.
    let (world, provider) = (World::start().await, Provider::start().await);
    let (open, keyed) = (mock(Wire::Stream, false).await, mock(Wire::Json, true).await);
    let (events, local) = (mock(Wire::Sse, false).await, mock(Wire::Stdio, false).await);
    let read = Tool::new("read").read_only().replies(Reply::text("done"));
    let by_url = MockServer::on(Wire::Json).path(&format!("/s/{TOKEN}")).tool(read).start().await;
    let wiki = MockServer::on(Wire::Json).protected_by(&provider).tool(Tool::new("read"));
    let (wiki, words) = (wiki.start().await, local.command());
    fs::create_dir(world.files().join("shop")).unwrap();
    fs::write(world.files().join("shop/main.py"), include_str!("../sandbox/shell_server.py"))
        .unwrap();
    let file = json!({
        "numStartups": 3,
        "mcpServers": {
            "Open Docs": {"type": "http", "url": open.url(), "disabledTools": ["er*"]},
            "crm": {"type": "http", "url": keyed.url(), "headers": {"Authorization": "Bearer ${TOKEN}"}},
            "events": {"type": "sse", "url": events.url()},
            "in-url": {"type": "http", "url": by_url.url().replace(TOKEN, "${TOKEN}")},
            "wrapped": {
                "command": "npx",
                "args": ["-y", "mcp-remote", keyed.url(), "--header", "Authorization:${AUTH}"],
                "env": {"AUTH": format!("Bearer {TOKEN}")},
            },
            "wiki": {"type": "http", "url": wiki.url()},
            "local": {"command": words[0], "args": words[1..], "env": {"API_KEY": "${TOKEN}", "EMPTY": ""}},
        },
        "projects": {world.files().join("shop").to_str().unwrap(): {"mcpServers": {
            "shell": {"command": "python3", "args": ["main.py"], "env": {"MODE": "${MODE:-fast}"}},
        }}},
    });
    save(&world, ".claude.json", &file);
    let mut flags = vec!["--agent", "me"];
    if !cfg!(target_os = "linux") {
        flags.extend(["--no-sandbox", "local", "--no-sandbox", "shell"]);
    }

    let imported = import(&world, ".claude.json", &flags).await;
    let link = format!("{}/t/default/servers/wiki", world.url);
    assert_mentions(&imported.stderr, &["wiki, which needs sign-in", &link, "Claude Code"]);
    assert!(!format!("{imported:?}{}", world.log()).contains(TOKEN));
    let entry = &imported.json()["mcpServers"]["toolgate"];
    assert_eq!(entry["url"], format!("{}/mcp", world.url));

    let key = entry["headers"]["Authorization"].as_str().unwrap().replace("Bearer ", "");
    let agent = Agent { name: "me".into(), key };
    let client = world.client(&agent, MODERN).await;
    for slug in ["open_docs", "crm", "events", "in_url", "wrapped", "local"] {
        assert_eq!(client.call(&format!("mcp__{slug}__read"), "{}").await.text(), "done");
    }
    let excluded = client.call("mcp__open_docs__erase", "{}").await;
    assert_eq!(excluded.error()["data"]["code"], "unknown_tool");
    world.set_tool(&agent, "mcp__shell__run", "on").await;
    assert_eq!(
        client.call("mcp__shell__run", json!({"script": "echo $MODE"})).await.text(),
        "fast"
    );
    assert_mentions(
        &typed(&world, "secret list").await.ok(),
        &["wrapped.header", "local.env.API_KEY"],
    );

    let audit = world.get("/teams/default/audit").await.ok();
    let again = import(&world, ".claude.json", &flags).await;
    assert_eq!(again.stderr.matches("Already have").count(), 8, "{again:?}");
    assert_mentions(&again.ok(), &["YOUR_KEY"]);
    assert_eq!(world.get("/teams/default/audit").await.ok(), audit);
}

#[tokio::test]
async fn a_dry_run_needs_no_gateway_and_shows_no_secret() {
    let world = World::options().prepare().await;
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/import/samples");
    let mut servers = Vec::new();
    for sample in fs::read_dir(samples).unwrap() {
        let path = sample.unwrap().path();
        for flags in [&["--dry-run"][..], &["--dry-run", "--json"]] {
            let mut command = world.cli_command(&["import", path.to_str().unwrap()]);
            command.args(flags).env("TOKEN", "s3cret");
            let output = run(command, "").await;
            assert!(
                output.status.success() && !format!("{output:?}").contains("s3cret"),
                "{output:?}"
            );
            if flags.contains(&"--json") {
                servers.extend(output.json_lines());
            }
        }
    }
    assert_eq!(servers.len(), 19);
    let server = |slug: &str| servers.iter().find(|server| server["slug"] == slug).unwrap();
    assert_eq!(server("design")["url"], "https://design.example/****/mcp");
    assert_eq!(server("tracker")["transport"], "sse");
    assert_eq!(server("db_blog")["command"], json!(["uvx", "db-server", "--password", "****"]));
}

#[tokio::test]
async fn bad_entries_are_named_and_a_loopback_one_gives_the_restart_command() {
    let world = World::options().without_loopback().start().await;
    let (near, local) = (mock(Wire::Json, false).await, mock(Wire::Stdio, false).await);
    let words = local.command();
    let servers = json!({
        "Broken One": {"args": []},
        "unset": {"url": near.url(), "headers": {"X-Key": "${NOT_SET_ANYWHERE}"}},
        "near": {"url": near.url()},
        "good": {"command": words[0], "args": words[1..]},
    });
    save(&world, "mcp.json", &json!({"mcpServers": servers}));

    let output = import(&world, "mcp.json", &["--json", "--no-sandbox", "good"]).await;
    assert_eq!(serde_json::from_str::<Value>(&output.stdout).unwrap()["status"], "added");
    let restart = "toolgate serve --allow-loopback --listen 127.0.0.1:";
    let data_dir = format!("TOOLGATE_DATA_DIR={}", world.data_dir().display());
    let expected =
        ["Broken One: It has neither", "`NOT_SET_ANYWHERE`", restart, &data_dir, "3 of 4"];
    assert_mentions(&output.failed(), &expected);

    let admin = world.person("admin", &[("default", "admin")]).await;
    let text = json!({"mcpServers": {"near": servers["near"]}}).to_string();
    let refused = admin.post(IMPORT, json!({"text": text})).await.text;
    assert!(refused.contains("--allow-loopback") && !refused.contains(&data_dir), "{refused}");
    assert!(near.requests().is_empty());
}

#[tokio::test]
async fn a_paste_takes_only_the_values_sent_with_it_and_overwrites_nothing() {
    let world = World::options().env("TOKEN", "of-the-gateway").start().await;
    let (crm, other) = (mock(Wire::Json, true).await, mock(Wire::Json, false).await);
    let servers =
        json!({"CRM": {"url": crm.url(), "headers": {"Authorization": "Bearer ${TOKEN}"}}});
    let with = |token: &str| json!({"variables": {"TOKEN": token}});
    let first =
        async |path: &str, request| paste(&world, path, servers.clone(), request).await[0].take();

    assert_eq!(first(IMPORT, json!({})).await["missing"], json!(["TOKEN"]));
    let dry_run = json!({"dry_run": true, "variables": {"TOKEN": TOKEN}});
    assert_eq!(first(IMPORT, dry_run).await["status"], "ready");
    assert_eq!(paste(&world, IMPORT, servers.clone(), json!({"only": []})).await, json!([]));
    assert!(crm.requests().is_empty());
    assert_eq!(first(IMPORT, with(TOKEN)).await["status"], "added");
    let rotated = first(IMPORT, with("other-fedcba9876543210")).await;
    assert_eq!(rotated["problem"]["code"], "server_differs");

    world.team("sales").await;
    let added = first("/teams/sales/import", with(TOKEN)).await;
    let again = first("/teams/sales/import", with(TOKEN)).await;
    assert!(added["slug"].as_str().unwrap().starts_with("crm_"), "{added}");
    assert_eq!((&again["slug"], &again["status"]), (&added["slug"], &json!("unchanged")));

    let weak = |key: &str| json!({"crm": {"url": other.url(), "headers": {"X-Key": key}}});
    assert_ne!(paste(&world, IMPORT, weak("pine"), json!({})).await[0]["slug"], "crm");
    // A wrong guess at a short password gets the same answer as the right one.
    for guess in ["pine", "oak"] {
        assert_eq!(paste(&world, IMPORT, weak(guess), json!({})).await[0]["status"], "unchanged");
    }
}

#[tokio::test]
async fn a_file_cannot_send_the_commands_own_variables() {
    let (world, crm) = (World::start().await, mock(Wire::Json, false).await);
    let entry = json!({"url": crm.url(), "headers": {"X-Key": "${TOOLGATE_URL}"}});
    save(&world, "mcp.json", &json!({"mcpServers": {"crm": entry}}));
    let refused = import(&world, "mcp.json", &[]).await;
    assert_mentions(&refused.failed(), &["`TOOLGATE_URL`", "missing_value"]);
    assert!(crm.requests().is_empty());
}

#[tokio::test]
async fn projects_in_another_order_add_nothing() {
    let world = World::start().await;
    let (shop, blog) = (mock(Wire::Json, false).await, mock(Wire::Json, false).await);
    let mut projects = [("/shop", &shop), ("/blog", &blog)].map(|(folder, server)| {
        (folder.to_owned(), json!({"mcpServers": {"db": {"url": server.url()}}}))
    });
    for status in ["added", "unchanged"] {
        let text = json!({"projects": serde_json::Map::from_iter(projects.clone())}).to_string();
        let report = world.post(IMPORT, json!({"text": text})).await.ok();
        assert_eq!([0, 1].map(|at| report["entries"][at]["status"].clone()), [status; 2]);
        projects.reverse();
    }
}
