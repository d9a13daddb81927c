//! `toolgate import`

mod agent;
mod machine;
mod show;

use super::{
    Session,
    api::{decode, into_problem},
    input, output, parse,
};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use futures_util::{StreamExt, stream};
use machine::Machine;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    path::PathBuf,
};
use toolgate_control::preview_entry;
use toolgate_import::{Configuration, Entry};
use toolgate_model::{
    api::{Client, DEFAULT_TEAM, ImportEntry, ImportStatus},
    limits::MIB,
};

/// Claude Code keeps its history in the same file.
const MAX_FILE_BYTES: usize = 64 * MIB;
const AT_ONCE: usize = 4;
const CLIENTS: &[&str] = &[
    "claude-code",
    "claude-desktop",
    "cursor",
    "vscode",
    "windsurf",
    "codex",
    "gemini-cli",
    "zed",
];

#[derive(Args)]
pub struct Options {
    /// The client's configuration, or - for standard input
    file: PathBuf,
    /// Show what the file holds, without a gateway
    #[arg(long)]
    dry_run: bool,
    /// Attach the servers to this agent, new or not, and print the client's new configuration
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Whose file it is [default: told from its path and contents]
    #[arg(long, value_parser = parse::one_of::<Client>(CLIENTS))]
    client: Option<Client>,
    /// A variable or a VS Code input; the value may be @{prompt}, @{stdin} or @{file:PATH}
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Import just this entry
    #[arg(long, value_name = "SLUG")]
    only: Vec<String>,
    /// Run this entry's command unconfined, where it can read the gateway's data
    #[arg(long, value_name = "SLUG")]
    no_sandbox: Vec<String>,
    /// The team to work on
    #[arg(long, default_value = DEFAULT_TEAM, value_name = "NAME")]
    team: String,
    /// Print one object a line for each server
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(options: Options) -> Result<()> {
    let session =
        (!options.dry_run).then(|| Session::new(&options.team, options.json)).transpose()?;
    let is_shared = session.as_ref().is_none_or(|session| session.api.is_local());
    let Configuration { client, entries } = options.read(is_shared)?;
    let shown = match &session {
        Some(session) => options.import(session, &entries).await?,
        None => {
            let shown = Vec::from_iter(entries.iter().map(preview_entry));
            show::preview(&shown, options.json)?;
            shown
        }
    };
    let has_failed = |entry: &&ImportEntry| {
        entry.status == ImportStatus::Failed
            || (entry.status == ImportStatus::Incomplete && !options.dry_run)
    };
    let failed = Vec::from_iter(shown.iter().filter(has_failed).map(|entry| &entry.name));
    if let Some((session, name)) = session.as_ref().zip(options.agent.clone()) {
        let servers = shown.iter().filter_map(|entry| entry.server.clone()).collect();
        agent::attach(session, name, servers, client.unwrap_or(Client::ClaudeCode)).await?;
    }
    ensure!(
        failed.is_empty(),
        "{} of {} can't be imported: {}. The others are not affected.",
        failed.len(),
        shown.len(),
        output::one_line(&output::joined(&failed))
    );
    Ok(())
}

impl Options {
    fn text(&self) -> Result<String> {
        let text = match self.file.as_os_str() == "-" {
            true => input::read_text(std::io::stdin(), MAX_FILE_BYTES),
            false => (File::open(&self.file).map_err(Into::into))
                .and_then(|file| input::read_text(file, MAX_FILE_BYTES)),
        };
        text.with_context(|| format!("Could not read {}", self.file.display()))
    }

    fn read(&self, is_shared: bool) -> Result<Configuration> {
        let (text, path) = (self.text()?, std::path::absolute(&self.file)?);
        let workspace = machine::project_of(&path).map_or_else(std::env::current_dir, Ok)?;
        let mut machine = Machine { given: BTreeMap::new(), workspace, is_shared };
        for pair in &self.var {
            let (name, value) = pair.split_once('=').context("Write --var as NAME=VALUE.")?;
            machine.given.insert(name.to_owned(), input::fill(value, name)?);
        }
        let read = |machine: &Machine| -> Result<Configuration> {
            let read = toolgate_import::read(&text, &path.to_string_lossy(), self.client, machine);
            let mut read = read.map_err(|it| anyhow!("{} (code: {})", it.message, it.code))?;
            for slug in self.only.iter().chain(&self.no_sandbox) {
                let is_listed = read.entries.iter().any(|entry| entry.slug == *slug);
                ensure!(is_listed, "No entry has the slug {slug}. --dry-run lists them.");
            }
            read.entries.retain(|entry| self.only.is_empty() || self.only.contains(&entry.slug));
            Ok(read)
        };
        let first = read(&machine)?;
        let servers = first.entries.iter().filter_map(|entry| entry.server.as_ref().ok());
        let missing = servers.flat_map(|server| &server.missing);
        let inputs = BTreeSet::from_iter(missing.filter(|name| name.starts_with("input:")));
        if inputs.is_empty() || self.dry_run || !input::has_terminal() {
            return Ok(first);
        }
        for name in inputs {
            machine.given.insert(name.clone(), input::prompt(name)?.into());
        }
        read(&machine)
    }

    /// With an agent, standard output is left to its configuration.
    async fn import(&self, session: &Session, entries: &[Entry]) -> Result<Vec<ImportEntry>> {
        let import = async |entry: &Entry| -> Result<ImportEntry> {
            let mut shown = preview_entry(entry);
            let request = entry.request(self.no_sandbox.contains(&entry.slug));
            if let Some(request) = request.filter(|_| shown.status == ImportStatus::Ready) {
                shown.record(match session.api.post(&["import", "server"], &request).await {
                    Ok(reply) => Ok(decode(reply)?),
                    Err(error) => Err(into_problem(error)?),
                });
            }
            Ok(shown)
        };
        let mut results = stream::iter(entries).map(&import).buffered(AT_ONCE);
        let mut all = Vec::new();
        for entry in entries {
            let message = format!("Checking {}; a first start may download packages", entry.slug);
            let Some(shown) = output::with_progress(&message, results.next()).await else { break };
            let shown = shown?;
            match show::outcome(&shown, &session.api.team_flag()) {
                Some(_) if self.json => output::json(&serde_json::to_value(&shown)?)?,
                Some(text) if self.agent.is_some() => output::note(&text),
                Some(text) => output::line(&text)?,
                None => {}
            }
            show::remarks(&shown);
            all.push(shown);
        }
        Ok(all)
    }
}
