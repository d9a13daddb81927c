use super::*;
use crate::Location;
use std::os::unix::fs::PermissionsExt;

#[tokio::test]
async fn the_default_team_is_made_once_and_survives_a_restart() {
    let site = Site::new();
    let (store, team) = site.open().await;
    store.database().close().await;
    let (store, again) = site.open().await;
    assert_eq!(team, again);
    let mut tx = store.read(&toolgate_model::TeamId::platform()).await.unwrap();
    let teams = tx.teams(None, toolgate_model::api::TeamKind::Team, true, &first(10)).await;
    assert_eq!(teams.unwrap().items.len(), 1);
    drop(tx);
}

#[tokio::test]
async fn nodes_that_start_together_agree() {
    let site = Site::new();
    let database = site.connect().await.unwrap();
    assert!(!Store::is_installed(&database).await.unwrap());
    let starts = (0..4).map(|_| Store::open(database.clone(), &site.masters));
    let stores = futures_util::future::try_join_all(starts).await.unwrap();
    assert!(Store::is_installed(&database).await.unwrap());
    for store in &stores {
        assert_eq!(store.signer().sign(&["x"]), stores[0].signer().sign(&["x"]));
        assert_eq!(store.audit_entries(0, 10).await.unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_wrong_master_key_is_refused_and_the_right_one_still_works() {
    let site = Site::new();
    let (store, _) = site.open().await;
    let opened = Store::open(store.database().clone(), &[master()]).await;
    assert!(matches!(opened, Err(StoreError::WrongMasterKey)));
    Store::open(store.database().clone(), &site.masters).await.unwrap();
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused() {
    let site = Site::new();
    let database = site.open().await.0.database().clone();
    sqlx::query("INSERT INTO schema_versions VALUES (999)").execute(&database.pool).await.unwrap();
    let opened = Store::open(database, &site.masters).await;
    assert!(matches!(opened, Err(StoreError::TooNew { found: 999, .. })));
}

#[tokio::test]
async fn an_sqlite_directory_is_private_durable_and_for_one_process() {
    let directory = TempDir::new().unwrap();
    let location = Location::Sqlite(directory.path().into());
    let database = Database::open(&location).await.unwrap();
    assert!(matches!(Database::open(&location).await, Err(StoreError::InUse(_))));

    let modes = "SELECT journal_mode, synchronous FROM pragma_journal_mode, pragma_synchronous";
    let modes: (String, i64) = sqlx::query_as(modes).fetch_one(&database.pool).await.unwrap();
    assert_eq!(modes, ("wal".into(), 2));
    for file in ["toolgate.db", "toolgate.db-wal", "toolgate.db-shm"] {
        let metadata = directory.path().join(file).metadata().unwrap();
        assert_eq!(metadata.permissions().mode() & 0o777, 0o600, "{file}");
    }

    database.close().await;
    Database::open(&location).await.unwrap();
}

#[tokio::test]
async fn a_bad_database_url_is_not_repeated() {
    for url in [
        "mysql://user:marker@localhost/db",
        "user marker",
        "postgres://user:marker@localhost:port/db",
        "postgres://user:marker@localhost/db?sslmode=wrong",
    ] {
        let error = Database::connect(&Location::Postgres(Secret::new(url))).await.err().unwrap();
        assert!(!format!("{error} {error:?}").contains("marker"), "{error}");
    }
}
