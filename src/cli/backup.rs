//! `toolgate backup`, `restore` and `master-key`.

use super::{Api, Session, api, output, parse, whole_file::WholeFile};
use crate::serve::Storage;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use std::{
    fs::File,
    io::{self, BufReader},
    path::PathBuf,
};
use toolgate_control::{BACKUP_END, Site};
use toolgate_model::api::{DEFAULT_TEAM, MasterKeyView};

#[derive(Args)]
pub struct Backup {
    /// The file to write, which appears only once it is complete
    file: String,
    /// Read the database itself, for a gateway that is stopped
    #[arg(long)]
    offline: bool,
    #[command(flatten, next_help_heading = "With --offline")]
    storage: Storage,
}

#[derive(Args)]
pub struct Restore {
    /// What `toolgate backup` wrote
    file: PathBuf,
    /// The backup's master key, unless it is in TOOLGATE_MASTER_KEY or a data directory here
    #[arg(long, value_name = "FILE")]
    master_key_file: Option<PathBuf>,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
pub enum KeyAction {
    /// Show which master key is in use
    Show,
    /// Replace the master key while the gateway runs
    Rotate,
}

fn site(storage: &Storage) -> Result<Site> {
    let (data_dir, database_url) = storage.resolved()?;
    Ok(Site { data_dir, database_url })
}

pub async fn back_up(options: Backup) -> Result<()> {
    let Backup { file: name, offline, storage } = options;
    // Otherwise the backup would be of whichever gateway answers, and not of the one named.
    let names_storage = std::env::args_os().any(|word| {
        ["--data-dir", "--database-url"].iter().any(|flag| word.to_string_lossy().starts_with(flag))
    });
    ensure!(
        offline || !names_storage,
        "--data-dir and --database-url are for a stopped gateway: add --offline. For a running \
         one, set TOOLGATE_URL and TOOLGATE_DATA_DIR."
    );
    ensure!(name != "-", "A backup goes to a file. Give its name.");
    let path = parse::with_home(&name);
    ensure!(may_replace(&path), "{name} exists and is not a backup. Choose another name.");
    let mut file = WholeFile::create(&path)?;
    let (key_id, key_file) = match offline {
        true => {
            let write = async |bytes: Vec<u8>| {
                file.write(&bytes).map_err(|it| io::Error::other(format!("{it:#}")))
            };
            (site(&storage)?.back_up(write).await?, None)
        }
        false => download(&mut file).await.map(|key| (key.id, key.file))?,
    };
    file.finish()?;
    let place = key_file.map(|file| format!(", which is in {file}")).unwrap_or_default();
    output::line(&format!("Wrote {}.", path.display()))?;
    output::line(&format!(
        "Only the master key {key_id} can restore it{place}. The backup does not hold the key: \
         keep a copy in another safe place."
    ))
}

/// A slip of the hand must not put a backup in the place of the key or the database.
fn may_replace(path: &std::path::Path) -> bool {
    let is_file = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    !is_file || File::open(path).and_then(toolgate_control::is_backup).unwrap_or(false)
}

async fn download(file: &mut WholeFile) -> Result<MasterKeyView> {
    let api = Api::from_environment(DEFAULT_TEAM)?.outside_teams();
    let key = api.get(&["master-key"]).await;
    if api::problem_code(&key) == Some("gateway_unreachable") {
        output::note("To back up a gateway that is stopped, add --offline.");
    }
    let (key, mut tail): (MasterKeyView, _) = (api::decode(key?)?, Vec::new());
    let each = |bytes: &[u8]| {
        tail.extend_from_slice(bytes);
        tail.drain(..tail.len().saturating_sub(BACKUP_END.len()));
        file.write(bytes)
    };
    api.download_new(&["backup"], each).await?;
    ensure!(tail == BACKUP_END, "The backup broke off, so nothing was written. Try again.");
    Ok(key)
}

pub async fn restore(options: Restore) -> Result<()> {
    let site = site(&options.storage)?;
    let file = File::open(&options.file);
    let file = file.with_context(|| format!("Could not read {}", options.file.display()))?;
    // Where `toolgate backup` looks for the gateway on this machine.
    let own = api::variable("TOOLGATE_DATA_DIR").map(PathBuf::from);
    let usual: Vec<_> = own.into_iter().chain(super::default_data_dir().ok()).collect();
    let restored = site.restore(BufReader::new(file), options.master_key_file.as_deref(), &usual);
    let (taken_at, key_file) = restored.await.context("The restore failed")?;
    let taken_at = output::time(taken_at);
    let place = match site.database_url {
        Some(_) => "the PostgreSQL database".to_owned(),
        None => site.data_dir.display().to_string(),
    };
    output::line(&format!("Restored the backup of {taken_at} into {place}."))?;
    if let Some(file) = key_file {
        let (from, to) = (file.display(), site.data_dir.display());
        output::line(&format!("Copied its master key from {from} into {to}."))?;
    }
    output::line("Start `toolgate serve` with the same data directory, database and master key.")
}

pub(super) async fn master_key(session: &Session, action: KeyAction) -> Result<()> {
    let api = session.api.outside_teams();
    match action {
        KeyAction::Show => session.show(api.get(&["master-key"]).await?, |key: MasterKeyView| {
            let or_none = |value: Option<String>| value.unwrap_or_else(|| "-".into());
            output::fields(&[
                ("Id", key.id),
                ("File", or_none(key.file)),
                ("New key, ready", or_none(key.new_id)),
                ("Retired key, still given", or_none(key.retired_id)),
            ])
        }),
        KeyAction::Rotate => {
            session.show(api.trigger(&["master-key", "rotate"]).await?, |key: MasterKeyView| {
                output::line(&format!("The master key is now {}.", key.id))?;
                output::line(&match key.file {
                    Some(file) => format!(
                        "Copy {file} to a safe place, and take a new backup. Earlier backups need \
                         the old key, which is beside it: move that away too."
                    ),
                    None => "Restart each node in turn with that key in TOOLGATE_MASTER_KEY, and \
                             take a new backup. Keep the old key for earlier backups."
                        .to_owned(),
                })
            })
        }
    }
}
