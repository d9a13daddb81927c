//! Each format's data in `tests/formats` opens whole, and a newer format is left alone.

mod generate;

use super::*;
pub use toolgate_store::testing::CURRENT_FORMAT;

const ADVICE: &str = "A released format never changes: add a migration. Then, or if this format is \
    unreleased, run `cargo test --workspace --test e2e -- --ignored formats::generate`";

pub fn folder(format: i64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}"))
}

fn copy_files(from: &Path, to: &Path) {
    for file in files(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}

async fn with_data(format: i64) -> World {
    let (world, data) = (on_sqlite().await, folder(format).join("data"));
    assert!(data.exists(), "{data:?} is missing. {ADVICE}");
    copy_files(&data, &world.data_dir());
    world
}

/// Only what no passing of time changes. `later_calls` were made after the backup.
pub async fn assert_whole(world: &mut World, format: i64, later_calls: usize) {
    let expected = fs::read(folder(format).join("expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    // The data names ports that were the mocks', and may now be anyone's.
    world.options = World::options().without_loopback();
    world.restart().await;

    let (calls, ids) = (world.calls().await, expected["calls"].as_array().unwrap());
    assert!(ids.iter().all(|id| calls.iter().any(|call| call["id"] == *id)), "{calls:#?}");
    assert_eq!(calls.len(), ids.len() + later_calls);
    for (path, names) in expected["lists"].as_object().unwrap() {
        assert_eq!(&generate::ids(world, path).await, names, "{path}");
    }
    let agent = Agent { name: "bot".into(), key: expected["key"].as_str().unwrap().into() };
    let answer = world.client(&agent, MODERN).await.call("mcp__mirror__reverse", "{}").await;
    assert_eq!(answer.text(), SECRET.chars().rev().collect::<String>());
    world.sign_in("ada@example.com", crate::world::PASSWORD).await.ok();
    world.cli(&["audit", "verify"]).await.ok();
    assert!(!world.log().contains("ERROR"), "{}", world.log());
}

/// Every row of an SQLite database, but for the logs, to which a backup and a restore add.
async fn rows(world: &World) -> Vec<String> {
    let selects = r#"SELECT 'SELECT ''' || s.name || ' '' || ' || group_concat('quote("' || c.name || '")', ' || ')
        || ' FROM ' || s.name FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type = 'table'
        AND s.name NOT GLOB '*call*' AND s.name NOT GLOB 'audit_*' AND s.name <> 'installation' GROUP BY s.name"#;
    let selects: Vec<String> = world.database.column(&world.data_dir(), selects).await;
    world.database.column(&world.data_dir(), &(selects.join(" UNION ALL ") + " ORDER BY 1")).await
}

async fn assert_populated(world: &World) {
    let mut counts = world.database.row_counts(&world.data_dir()).await;
    counts.retain(|_, rows| *rows == 0);
    assert!(counts.is_empty(), "generate.rs must fill these tables: {counts:?}. {ADVICE}");
}

#[tokio::test]
async fn the_data_directory_of_every_format_opens_whole() {
    let (current, fresh) = (with_data(CURRENT_FORMAT).await, on_sqlite().await);
    fs::create_dir(fresh.data_dir()).unwrap();
    fresh.database.open(&fresh.data_dir()).await.close().await;
    let schema = async |world: &World| -> Vec<String> {
        let sql = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name";
        world.database.column(&world.data_dir(), sql).await
    };
    assert!(schema(&current).await == schema(&fresh).await, "The schema has changed. {ADVICE}");
    assert_populated(&current).await;

    for format in 1..=CURRENT_FORMAT {
        assert_whole(&mut with_data(format).await, format, 1).await;
    }
}

#[tokio::test]
async fn the_backup_of_every_format_restores_whole() {
    for format in 1..=CURRENT_FORMAT {
        let (backup, key) = (folder(format).join("backup"), folder(format).join("data/master-key"));
        let mut world = World::options().prepare().await;
        let restored = restore(&world, &backup, &key).await;
        assert!(restored.status.success(), "{} {ADVICE}", restored.stderr);
        if format == CURRENT_FORMAT {
            assert_populated(&world).await;
            offline(&world, &["backup", "--offline", "again"]).await.ok();
            let (original, copy) = (with_data(format).await, on_sqlite().await);
            restore(&copy, &world.files().join("again"), &key).await.ok();
            assert_eq!(rows(&copy).await, rows(&original).await);
        }
        assert_whole(&mut world, format, 0).await;
    }
}

#[tokio::test]
async fn a_newer_database_is_refused_untouched() {
    let mut world = World::start().await;
    let (_crm, bot) = add_crm(&world).await;
    world.client(&bot, MODERN).await.call(LOOKUP, "{}").await.text();
    // While the gateway runs, so that on SQLite only the WAL has it.
    world.database.execute(&world.data_dir(), "INSERT INTO schema_versions VALUES (999)");
    world.kill();
    let state = async |world: &World| match world.database.url() {
        None => (contents(&world.data_dir()), Vec::<String>::new()),
        Some(_) => {
            let all = "SELECT CAST(schema_to_xml(current_schema, true, false, '') AS TEXT)";
            (contents(&world.data_dir()), world.database.column(&world.data_dir(), all).await)
        }
    };

    for _with_wal_and_keys in [true, false] {
        let before = state(&world).await;
        assert!(run(world.serve_command(), "").await.failed().contains("newer version"));
        let backup = offline(&world, &["backup", "--offline", "x"]).await;
        assert!(backup.failed().contains("newer version"));
        assert!(state(&world).await == before);

        world.database.execute(&world.data_dir(), "SELECT * FROM schema_versions");
        for key in ["master-key", "operator-token"] {
            let _ = fs::remove_file(world.data_dir().join(key));
        }
    }
}
