//! Rotating the master key of one node, whose key is a file in its data directory.

use super::*;
use crate::client_sign_in::App;
use std::cell::Cell;

#[tokio::test]
async fn one_command_replaces_the_key_amid_changes_and_ends_no_session() {
    let mut world = World::start().await;
    world.keep_port();
    let (crm, bot) = add_crm(&world).await;
    let ada = world.session(&world.person("ada", &[("default", "admin")]).await).await;
    let app = App::register(&world).await;
    let tokens = app.sign_in(&ada, "bot").await;
    let session = world.client(&bot, "2025-06-18").await;
    let (old, old_id) = (fs::read_to_string(key_file(&world)).unwrap(), world.master_key().id());
    let wrapped: Vec<Vec<u8>> =
        world.database.column(&world.data_dir(), "SELECT * FROM keyring").await;
    world.cli(&["backup", "earlier"]).await.ok();

    let (is_done, mut value) = (Cell::new(false), String::new());
    let changes = async {
        for turn in 0.. {
            let is_last = is_done.get();
            value = format!("{SECRET}-{turn}");
            world.put(&at("secrets/crm.header.X-Key"), json!({"value": value})).await.ok();
            session.call(LOOKUP, "{}").await.text();
            if is_last {
                break;
            }
        }
    };
    let rotate = async {
        let key = world.cli(&["master-key", "rotate", "--json"]).await.json();
        is_done.set(true);
        key
    };
    let (key, ()) = tokio::join!(rotate, changes);
    assert!(key["id"] == world.master_key().id() && key["id"] != old_id, "{key}");
    assert_eq!(audited(&world, "master_key.rotate").await.len(), 1);

    world.kill();
    assert!(!contents(&world.data_dir()).values().any(|bytes| holds(bytes, &wrapped[0])));
    let mut with_old = world.serve_command();
    with_old.env("TOOLGATE_MASTER_KEY", &old);
    assert!(run(with_old, "").await.failed().contains("master key is not the one"));
    world.restart().await;
    session.call(LOOKUP, "{}").await.text();
    assert_eq!(crm.tool_calls().last().unwrap().header("x-key"), Some(&*value));
    assert_eq!(app.status(&tokens).await, 200);
    app.refresh(&tokens).await.ok();
    ada.post("/me/tokens", json!({})).await.ok();
    world.cli(&["audit", "verify"]).await.ok();

    let (target, earlier) = (on_sqlite().await, world.files().join("earlier"));
    // On the gateway's own machine, a restore finds the key that a backup needs, even a retired one.
    let beside = world.files().join("beside");
    let said = world.cli(&["restore", "earlier", "--data-dir", text(&beside)]).await.ok();
    assert!(said.contains(&format!("master-key.{old_id}")), "{said}");
    assert_eq!(fs::read_to_string(beside.join("master-key")).unwrap(), old);
    assert!(restore(&target, &earlier, &key_file(&world)).await.failed().contains(&old_id));
    restore(&target, &earlier, &world.data_dir().join(format!("master-key.{old_id}"))).await.ok();
}

#[tokio::test]
async fn a_rotation_that_stopped_before_or_after_its_commit_is_finished() {
    let mut world = World::start().await;
    let (_crm, bot) = add_crm(&world).await;
    let (file, new_file) = (key_file(&world), world.data_dir().join("new-master-key"));
    let old = fs::read(&file).unwrap();

    fs::write(&new_file, OTHER_KEY).unwrap();
    world.restart().await;
    let sealed_under = resealing::header_of_secrets(&world).await;
    let new_id = world.get("/master-key").await.ok()["new_id"].clone();
    assert_eq!(world.post("/master-key/rotate", json!({})).await.ok()["id"], new_id);
    assert_ne!(resealing::header_of_secrets(&world).await, sealed_under);

    world.kill();
    fs::rename(&file, &new_file).unwrap();
    fs::write(&file, old).unwrap();
    world.restart().await;
    assert_eq!((fs::read_to_string(&file).unwrap(), new_file.exists()), (OTHER_KEY.into(), false));
    world.client(&bot, MODERN).await.call(LOOKUP, "{}").await.text();
}
