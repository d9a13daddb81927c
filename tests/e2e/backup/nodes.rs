//! Backups and master key rotation with several nodes, by the steps in `docs/backup.md`.

use super::*;
use crate::api::refused;
use toolgate_testkit::{Client, eventually};

const OLD_KEY: &str = "the-first-master-key-of-at-least-32-characters";

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_key_file_is_not_replaced_while_another_node_runs() {
    let world = World::start().await;
    let (node, before) = (world.second_node().await.unwrap(), contents(&world.data_dir()));
    let mut rotate = world.cli_command(&["master-key", "rotate"]);
    rotate.env("TOOLGATE_URL", &node.url);
    assert!(run(rotate, "").await.failed().contains("Another node"));
    assert!(contents(&world.data_dir()) == before);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn nodes_follow_a_rotation_once_each_has_the_new_key() {
    let given = |key| World::options().env("TOOLGATE_MASTER_KEY", key);
    let mut world = given(OLD_KEY).start().await;
    let (crm, bot) = add_crm(&world).await;
    let rotate = async |world: &World| world.post("/master-key/rotate", json!({})).await;
    assert!(refused(&rotate(&world).await, 409, "new_key_missing").contains("not a file"));

    let unprepared = world.second_node().await.unwrap();
    world.options = given(OLD_KEY).env("TOOLGATE_NEW_MASTER_KEY", OTHER_KEY);
    world.restart().await;
    assert!(refused(&rotate(&world).await, 409, "new_key_missing").contains("Another node"));
    drop(unprepared);
    let node = world.second_node().await.unwrap();
    let key = eventually("the old node's sessions to end", async || {
        Some(rotate(&world).await).filter(|reply| reply.status == 200)
    });
    let key = key.await.json;
    assert!(key["retired_id"].is_string() && key["file"].is_null(), "{key}");
    assert_eq!(rotate(&world).await.ok(), key);

    // The other node still has both keys, and opens what is sealed under the new one.
    world.options = given(OTHER_KEY);
    world.restart().await;
    let value = format!("{SECRET}-2");
    world.put(&at("secrets/crm.header.X-Key"), json!({"value": value})).await.ok();
    let client = Client::new(&format!("{}/mcp", node.url), MODERN).with_key(&bot.key);
    eventually("the new secret", async || {
        client.call(LOOKUP, "{}").await.text();
        (crm.tool_calls().last().unwrap().header("x-key") == Some(&*value)).then_some(())
    })
    .await;
    assert_eq!(audited(&world, "master_key.rotate").await.len(), 1);

    world.options = given(OLD_KEY);
    assert!(run(world.serve_command(), "").await.failed().contains("master key is not the one"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_backup_that_reads_the_database_itself_makes_no_running_node_reload() {
    let world = World::start().await;
    let file = world.files().join("backup");
    let mut backup = world.cli_command(&["backup", "--offline", file.to_str().unwrap()]);
    backup.env("TOOLGATE_DATABASE_URL", world.database.url().unwrap());
    run(backup, "").await.ok();

    // The answer comes once the node has caught up.
    world.post("/teams", json!({"name": "later"})).await.ok();
    assert!(!world.log().contains("all routes are reloaded"));
}
