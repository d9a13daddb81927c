//! A backup of a busy gateway, and what a restore accepts and refuses.

use super::*;
use std::{cell::Cell, os::unix::fs::PermissionsExt};
use toolgate_testkit::Provider;

/// Not even an empty database is left.
async fn assert_empty(world: &World) {
    assert!(!key_file(world).exists() && !world.data_dir().join("toolgate.db").exists());
    assert!(!world.data_dir().join("incomplete-restore").exists());
    if world.database.url().is_some() {
        let tables = "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema";
        assert_eq!(world.database.column::<i64>(&world.data_dir(), tables).await, [0]);
    }
}

/// On PostgreSQL, the data goes to SQLite and back.
#[tokio::test]
async fn a_backup_taken_under_load_restores_into_either_database_and_everything_works() {
    let (world, provider) = (World::start().await, Provider::start().await);
    let (crm, bot) = add_crm(&world).await;
    let _wiki = world.protected("wiki", &provider, json!({})).await;
    world.authorize("wiki", "shared", &provider, "ann").await.ok();
    let (reader, asker) =
        (world.agent("reader", &["wiki"]).await, world.agent("asker", &["crm"]).await);
    world.set_tool(&asker, "*", "ask").await;
    // More than one part of the file holds.
    let held = json!({"note": SECRET.repeat(5000)});
    world.client(&asker, MODERN).await.call(LOOKUP, &held).await;
    let client = world.client(&bot, MODERN).await;
    client.call(LOOKUP, json!({})).await.text();

    let (file, is_done) = (world.files().join("taken"), Cell::new(false));
    let load = async {
        while !is_done.get() {
            client.call(LOOKUP, json!({"during": true})).await.text();
        }
    };
    let take = async {
        let said = world.cli(&["backup", "taken"]).await.ok();
        is_done.set(true);
        said
    };
    let (said, ()) = tokio::join!(take, load);
    assert!(said.contains(&world.master_key().id()) && said.contains("keep a copy"), "{said}");
    assert_eq!(files(&world.files()), std::slice::from_ref(&file));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let (bytes, key) = (fs::read(&file).unwrap(), fs::read_to_string(key_file(&world)).unwrap());
    assert!(![SECRET, key.trim(), "lookup"].iter().any(|part| holds(&bytes, part)));
    let calls = world.calls().await;

    let stopover = on_sqlite().await;
    restore(&stopover, &file, &key_file(&world)).await.ok();
    offline(&stopover, &["backup", "--offline", "again"]).await.ok();
    let mut moved = World::options().prepare().await;
    restore(&moved, &stopover.files().join("again"), &key_file(&stopover)).await.ok();
    moved.restart().await;

    assert_eq!(moved.calls().await[..2], calls[..2]);
    let approval = moved.get(&at("approvals")).await.ok()["items"][0]["id"].clone();
    moved
        .post(&at(&format!("approvals/{}/approve", approval.as_str().unwrap())), json!({}))
        .await
        .ok();
    moved.client(&asker, MODERN).await.call(LOOKUP, &held).await.text();
    assert_eq!(crm.tool_calls().last().unwrap().header("x-key"), Some(SECRET));
    let identity = moved.client(&reader, MODERN).await.call("mcp__wiki__whoami", "{}").await;
    assert!(identity.text().contains("ann"));
    moved.cli(&["audit", "verify"]).await.ok();
    for action in ["backup.create", "backup.restore"] {
        assert_eq!(audited(&moved, action).await.len(), 2, "{action}");
    }
}

#[tokio::test]
async fn a_restore_that_is_refused_leaves_nothing_and_loses_nothing() {
    let (mut world, target) = (World::start().await, World::options().prepare().await);
    let (_crm, bot) = add_crm(&world).await;
    world.client(&bot, MODERN).await.call(LOOKUP, "{}").await.text();
    world.cli(&["backup", "taken"]).await.ok();
    let (file, key, bad) =
        (world.files().join("taken"), key_file(&world), world.files().join("bad"));

    let needs_key = format!("master key with the id {}", world.master_key().id());
    assert!(offline(&target, &["restore", text(&file)]).await.failed().contains(&needs_key));
    fs::write(&bad, OTHER_KEY).unwrap();
    assert!(restore(&target, &file, &bad).await.failed().contains(&needs_key));
    assert!(
        offline(&target, &["backup", "--offline", "x"]).await.failed().contains("no installation")
    );
    assert!(!target.data_dir().exists());
    assert!(world.cli(&["backup", "bad"]).await.failed().contains("is not a backup"));

    let whole = fs::read(&file).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() - 200] ^= 1;
    let cases =
        [(&whole[..whole.len() - 1], "cut short"), (&altered, "altered"), (b"", "not a Toolgate")];
    for (bytes, cause) in cases {
        fs::write(&bad, bytes).unwrap();
        assert!(restore(&target, &bad, &key).await.failed().contains(cause), "{cause}");
        assert_empty(&target).await;
    }
    fs::create_dir_all(target.data_dir()).unwrap();
    fs::write(key_file(&target), OTHER_KEY).unwrap();
    assert!(restore(&target, &file, &key).await.failed().contains("another master key"));
    fs::copy(&key, key_file(&target)).unwrap();
    offline(&target, &["restore", text(&file)]).await.ok();

    world.agent("later", &[]).await;
    let running = if world.database.url().is_some() { "holds data" } else { "another Toolgate" };
    assert!(restore(&world, &file, &key).await.failed().contains(running));
    world.kill();
    let before = contents(&world.data_dir());
    assert!(restore(&world, &file, &key).await.failed().contains("holds data"));
    assert!(contents(&world.data_dir()) == before);
    world.restart().await;
    world.get(&at("agents/later")).await.ok();
}

#[tokio::test]
async fn a_call_that_was_approved_before_the_backup_and_ran_after_it_does_not_run_again() {
    let (world, mut target) = (World::start().await, World::options().prepare().await);
    let (crm, bot) = add_crm(&world).await;
    world.set_tool(&bot, "*", "ask").await;
    let client = world.client(&bot, MODERN).await;
    client.call(LOOKUP, "{}").await;
    let approval = world.get(&at("approvals")).await.ok()["items"][0]["id"].clone();
    world.cli(&["approval", "approve", approval.as_str().unwrap()]).await.ok();
    world.cli(&["backup", "taken"]).await.ok();
    client.call(LOOKUP, "{}").await.text();

    restore(&target, &world.files().join("taken"), &key_file(&world)).await.ok();
    target.restart().await;
    let again = target.client(&bot, MODERN).await.call(LOOKUP, "{}").await;
    assert!(again.result().to_string().contains("may or may not"));
    assert_eq!(crm.tool_calls().len(), 1);
}
