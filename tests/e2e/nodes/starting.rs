//! Nodes that start together, and nodes without a disk.

use super::relay::Relay;
use crate::world::{Agent, World, run};
use futures_util::future::join_all;
use serde_json::json;
use std::fs;
use toolgate_testkit::{MockServer, Tool, eventually};

const KEY: &str = "a-master-key-of-at-least-32-characters";
const TOKEN: &str = "an-operator-token-for-all-nodes";
const UNWRITABLE: &str = "/proc/toolgate";

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn three_nodes_without_disks_start_at_once_on_an_empty_database() {
    let world = World::options().prepare().await;
    // The tests' server asks a user that is named after its database for SCRAM.
    let mut relay = Relay::to(&world).await;
    let (user, password) = (relay.url.path()[1..].to_owned(), toolgate_model::random_text::<20>());
    let execute = |sql: String| world.database.execute(&world.data_dir(), &sql);
    execute(format!(
        "CREATE ROLE {user} LOGIN PASSWORD '{password}'; ALTER DATABASE {user} OWNER TO {user}"
    ));
    relay.url.set_username(&user).and(relay.url.set_password(Some(&password))).unwrap();
    let files =
        [("DATABASE_URL", relay.url.as_str()), ("MASTER_KEY", KEY), ("OPERATOR_TOKEN", TOKEN)];
    let files = files.map(|(name, value)| {
        fs::write(world.files().join(name), format!("{value}\r\n")).unwrap();
        (format!("TOOLGATE_{name}_FILE"), world.files().join(name))
    });
    let without_disk = |mut command: tokio::process::Command| {
        command.env_remove("HOME").env_remove("TOOLGATE_DATABASE_URL").envs(files.clone());
        command.env("TOOLGATE_DATA_DIR", UNWRITABLE);
        command
    };
    let start = |name| world.node(name, without_disk(world.serve_command()));
    let nodes = join_all(["a", "b", "c"].map(start)).await;

    let crm = MockServer::with_tools([Tool::new("lookup").read_only()]).await;
    let cli = async |node: usize, args: &[&str]| {
        let mut command = without_disk(world.cli_command(args));
        command.env("TOOLGATE_URL", &nodes[node].url).env_remove("TOOLGATE_TOKEN");
        run(command, "").await
    };
    cli(0, &["server", "add", "crm", &crm.url()]).await.ok();
    let created = cli(1, &["agent", "create", "bot", "--server", "crm", "--json"]).await.json();
    let bot = Agent { name: "bot".into(), key: created["key"].as_str().unwrap().into() };
    nodes[2].client("/mcp", &bot).call("mcp__crm__lookup", "{}").await.text();
    assert_eq!(cli(0, &["calls", "list", "--json"]).await.json()["tool"], "lookup");
    assert!(relay.state.borrow().saw_scram);
    drop(nodes);
    execute(format!("REASSIGN OWNED BY {user} TO CURRENT_USER; DROP ROLE {user}"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_makes_up_no_key_that_the_others_lack() {
    let mut world = World::options().prepare().await;
    let own = world.files().join("own");
    let refusal = async |world: &World, directory: &str, env: &[(&str, &str)]| {
        let mut command = world.serve_command();
        command.env("TOOLGATE_DATA_DIR", directory).envs(env.iter().copied());
        run(command, "").await.failed()
    };
    assert!(refusal(&world, UNWRITABLE, &[]).await.contains("give a key in TOOLGATE_MASTER_KEY"));
    world.restart().await;

    let (directory, key) = (own.to_str().unwrap(), world.data_dir().join("master-key"));
    assert!(refusal(&world, directory, &[]).await.contains("the same on every node"));
    let with_key = [("TOOLGATE_MASTER_KEY_FILE", key.to_str().unwrap())];
    assert!(refusal(&world, directory, &with_key).await.contains("in TOOLGATE_OPERATOR_TOKEN"));
    assert!(!own.join("master-key").exists() && !own.join("operator-token").exists());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn nodes_that_start_together_set_up_one_demo() {
    let mut world = World::options().args(&["--demo"]).prepare().await;
    let names = ["a", "b", "c"];
    let mut nodes = join_all(names.map(|name| world.node(name, world.serve_command()))).await;
    for name in names {
        eventually("the demo", || async {
            assert!(!world.node_log(name).contains("demo could not"), "{}", world.node_log(name));
            let output = fs::read_to_string(world.files().join(name).join("output")).unwrap();
            output.contains("The demo is ready").then_some(())
        })
        .await;
    }
    world.swap_with(&mut nodes[0]);
    assert_eq!(world.get(&crate::api::at("agents/demo")).await.ok()["servers"], json!(["notes"]));
}
