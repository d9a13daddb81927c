//! After a rotation, no stored value is left under the old key.

use super::*;
use toolgate_model::{Secret, TeamId};
use toolgate_store::{Event, Store, local_actor};
use toolgate_testkit::eventually;
use toolgate_vault::MasterKey;

/// The format's version and the data key's id, with which a sealed value begins.
pub async fn header_of_secrets(world: &World) -> Vec<u8> {
    let sql = "SELECT substr(sealed, 1, 9) FROM secrets";
    world.database.column(&world.data_dir(), sql).await.remove(0)
}

/// A rotation of a stopped gateway that got no further than its commit.
async fn commit_rotation(world: &World) -> Store {
    let (old, new) = ([world.master_key()], MasterKey::new(&Secret::new(OTHER_KEY)).unwrap());
    let store = Store::open(world.database.open(&world.data_dir()).await, &old).await.unwrap();
    let mut change = store.change(&TeamId::platform(), &local_actor("operator")).await.unwrap();
    store.keyring().rotate(&new);
    change.put_keyring(store.keyring(), &new).await.unwrap();
    change.commit(Event::new("master_key.rotate", &new.id(), "master key")).await.unwrap();
    fs::write(key_file(world), OTHER_KEY).unwrap();
    store
}

/// The format's data fills every table, so a new sealed column can't be forgotten.
#[tokio::test]
async fn every_kind_of_value_is_sealed_again() {
    let (folder, mut world) =
        (formats::folder(formats::CURRENT_FORMAT), World::options().prepare().await);
    restore(&world, &folder.join("backup"), &folder.join("data/master-key")).await.ok();
    let old = header_of_secrets(&world).await;
    let store = commit_rotation(&world).await;
    assert_eq!(store.reseal().await.unwrap(), 0);
    store.database().close().await;

    offline(&world, &["backup", "--offline", "rotated"]).await.ok();
    let copy = on_sqlite().await;
    restore(&copy, &world.files().join("rotated"), &key_file(&world)).await.ok();
    let file = fs::read(copy.data_dir().join("toolgate.db")).unwrap();
    assert!(!holds(&file, old) && holds(&file, header_of_secrets(&copy).await));
    formats::assert_whole(&mut world, formats::CURRENT_FORMAT, 0).await;
}

#[tokio::test]
async fn the_next_start_finishes_what_a_rotation_left() {
    let mut world = World::start().await;
    let (crm, bot) = add_crm(&world).await;
    let old = header_of_secrets(&world).await;
    world.kill();
    commit_rotation(&world).await.database().close().await;

    world.restart().await;
    eventually("the new key", async || (header_of_secrets(&world).await != old).then_some(()))
        .await;
    world.restart().await;
    world.client(&bot, MODERN).await.call(LOOKUP, "{}").await.text();
    assert_eq!(crm.tool_calls().last().unwrap().header("x-key"), Some(SECRET));
}
