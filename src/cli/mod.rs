//! The commands that are clients of the REST API.

mod agent;
mod api;
mod application;
mod approval;
mod audit;
mod backup;
pub(crate) mod browser;
mod calls;
mod catalog;
mod client;
pub(crate) mod completions;
mod configuration;
mod connection;
mod doctor;
mod email;
mod grants;
mod import;
mod input;
mod kept;
mod key;
mod login;
mod logs;
mod output;
mod parse;
pub(crate) mod scan;
mod secret;
mod semantic;
mod server;
mod settings;
mod sign_in;
mod sso;
mod team;
mod template;
mod thread;
mod token;
mod toolkit;
mod usage;
mod use_limits;
mod user;
mod versions;
mod webhook;
mod whole_file;

pub(crate) use api::{Api, DEFAULT_URL, bearer, client_for, is_missing};
pub(crate) use input::read_file;
pub(crate) use kept::Kept;
pub(crate) use output::{line, note, shell_word};
pub(crate) use parse::with_home;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{path::PathBuf, process::ExitCode};
use toolgate_model::api::DEFAULT_TEAM;

#[derive(Subcommand)]
pub enum Command {
    /// Sign in to a gateway through the browser
    Login(login::Options),
    /// End a login, and revoke its token
    Logout(login::Which),
    /// Add and manage upstream MCP servers
    Server(Group<server::Action>),
    /// Add the servers in an MCP client's configuration file
    Import(import::Options),
    /// Find servers among the presets and in the MCP Registry, and add them
    Catalog(Group<catalog::Action>),
    /// Connect accounts to servers, and list and end the connections
    Connection(Group<connection::Action>),
    /// Search Composio's toolkits, and attach them to agents
    Toolkit(Group<toolkit::Action>),
    /// Create agents and choose their tools
    Agent(Group<agent::Action>),
    /// Publish versions of grants that many agents share
    Template(Group<template::Action>),
    /// See the calls that wait for a person, and approve or deny them
    Approval(Group<approval::Action>),
    /// Create, rotate and revoke the keys that agents present
    Key(Group<key::Action>),
    /// List the MCP clients that people have signed in, and sign them out
    Client(Group<client::Action>),
    /// Manage applications, which mint keys for their own users
    App(Group<application::Action>),
    /// Manage an application's threads and their servers
    Thread(Group<thread::Action>),
    /// Manage the team's write-only secrets
    Secret(Group<secret::Action>),
    /// Announce approvals, changes and broken connections to other systems
    Webhook(Group<webhook::Action>),
    /// Print the configuration as one YAML file, without its secrets
    Export(configuration::Export),
    /// Make the gateway match a configuration file, wholly or not at all
    Apply(configuration::Apply),
    /// Set up email for agents, approval notices and invitations
    Email(Group<email::Action>),
    /// Show and change the admin settings
    Settings(settings::Command),
    /// Create teams, and manage their members
    Team(Group<team::Action>),
    /// Sign in, use a one-time link, and manage people
    User(Group<user::Action>),
    /// Create and revoke your personal API tokens
    Token(Group<token::Action>),
    /// Read the call log
    Calls(Group<calls::Action>),
    /// Read, export and verify the audit log
    Audit(Group<audit::Action>),
    /// Write a backup of everything but the master key, while the gateway runs
    Backup(backup::Backup),
    /// Restore a backup into an empty data directory or PostgreSQL database
    Restore(backup::Restore),
    /// Show and rotate the master key
    MasterKey(Group<backup::KeyAction>),
    /// Check an installation, running or not, and say what to fix
    Doctor(doctor::Options),
}

/// What the commands on one noun share.
#[derive(Args)]
pub struct Group<A: Subcommand> {
    #[command(subcommand)]
    action: Box<A>,
    /// The team to work on
    #[arg(long, global = true, default_value = DEFAULT_TEAM, value_name = "NAME")]
    team: String,
    /// Print the API's object; for a list, one object a line
    #[arg(long, global = true)]
    json: bool,
}

impl<A: Subcommand> Group<A> {
    async fn run(self, act: impl AsyncFnOnce(&Session, A) -> Result<()>) -> Result<()> {
        act(&Session::new(&self.team, self.json)?, *self.action).await
    }
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Login(options) => login::login(options).await,
        Command::Logout(which) => login::logout(which).await,
        Command::Server(group) => group.run(server::run).await,
        Command::Import(options) => import::run(options).await,
        Command::Catalog(group) => group.run(catalog::run).await,
        Command::Connection(group) => group.run(connection::run).await,
        Command::Toolkit(group) => group.run(toolkit::run).await,
        Command::Agent(group) => group.run(agent::run).await,
        Command::Template(group) => group.run(template::run).await,
        Command::Approval(group) => group.run(approval::run).await,
        Command::Key(group) => group.run(key::run).await,
        Command::Client(group) => group.run(client::run).await,
        Command::App(group) => group.run(application::run).await,
        Command::Thread(group) => group.run(thread::run).await,
        Command::Secret(group) => group.run(secret::run).await,
        Command::Webhook(group) => group.run(webhook::run).await,
        Command::Email(group) => group.run(email::run).await,
        Command::Team(group) => group.run(team::run).await,
        Command::User(group) => match *group.action {
            user::Action::Tokenless(action) => sign_in::run(action, group.json).await,
            user::Action::Known(action) => {
                user::run(&Session::new(&group.team, group.json)?, action).await
            }
        },
        Command::Export(options) => configuration::export(options).await,
        Command::Apply(options) => configuration::apply(options).await,
        Command::Token(group) => group.run(token::run).await,
        Command::Settings(command) => command.into_group().run(settings::run).await,
        Command::Calls(group) => group.run(calls::run).await,
        Command::Doctor(options) => doctor::run(options).await,
        Command::Audit(group) => group.run(audit::run).await,
        Command::Backup(options) => backup::back_up(options).await,
        Command::Restore(options) => backup::restore(options).await,
        Command::MasterKey(group) => group.run(backup::master_key).await,
    }
}

/// Writes an error to standard error. A reader that has left, as `head` does, is no failure.
pub fn report(result: Result<()>) -> ExitCode {
    match result {
        Err(error) if !error.is::<output::ReaderLeft>() => {
            output::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

pub fn default_data_dir() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy()
        .context("This user has no home folder. Set TOOLGATE_DATA_DIR to a folder for the data")?;
    Ok(folders.data_dir().join("toolgate"))
}

struct Session {
    api: Api,
    json: bool,
}

impl Session {
    fn new(team: &str, json: bool) -> Result<Self> {
        Ok(Self { api: Api::from_environment(team)?, json })
    }

    fn outside_teams(&self) -> Self {
        Self { api: self.api.outside_teams(), json: self.json }
    }

    /// Prints a reply as it came with `--json`, and otherwise for a person.
    fn show<T: DeserializeOwned>(
        &self,
        reply: Value,
        for_person: impl FnOnce(T) -> Result<()>,
    ) -> Result<()> {
        if self.json { output::json(&reply) } else { for_person(api::decode(reply)?) }
    }

    /// Prints every page of a list.
    async fn list<T: DeserializeOwned, const N: usize>(
        &self,
        path: &[&str],
        header: [&str; N],
        row: impl Fn(T) -> [String; N],
        if_empty: &str,
    ) -> Result<()> {
        self.list_where(path, &(), header, row, if_empty).await
    }

    async fn list_where<T: DeserializeOwned, const N: usize>(
        &self,
        path: &[&str],
        query: &impl serde::Serialize,
        header: [&str; N],
        row: impl Fn(T) -> [String; N],
        if_empty: &str,
    ) -> Result<()> {
        let mut rows = Vec::new();
        match self.json {
            true => self.api.for_each(path, query, None, |item| output::json(&item)).await?,
            false => {
                let add = |item| {
                    rows.push(row(item));
                    Ok(())
                };
                self.api.for_each(path, query, None, add).await?;
            }
        }
        self.table(header, rows, if_empty)
    }

    fn table<const N: usize>(
        &self,
        header: [&str; N],
        rows: Vec<[String; N]>,
        if_empty: &str,
    ) -> Result<()> {
        match (self.json, rows.is_empty()) {
            (true, _) => Ok(()),
            (false, true) => output::line(if_empty),
            (false, false) => output::table(header, rows),
        }
    }

    /// For a reply without a body, where `--json` has nothing to print.
    fn confirm(&self, message: &str) -> Result<()> {
        if self.json { Ok(()) } else { output::line(message) }
    }
}
