//! One gateway, with its own port, data directory and database, for one test.

mod api;
mod browser;
mod cli;
mod gateway;
mod nodes;
mod people;
mod setup;

pub use api::ApiReply;
pub use browser::{Browser, between};
pub use cli::{CliOutput, Waiting, run};
pub use people::{PASSWORD, Person, link_token};
pub use setup::{Agent, TEAM, all_on};

use gateway::Gateway;
use std::path::{Path, PathBuf};
use std::{ffi::OsString, fs, process::ExitStatus};
use tempfile::TempDir;
use tokio::process::Command;
use toolgate_store::{Database, Store, testing::TestDatabase};
use toolgate_vault::{Keyring, MasterKey, Sealed};

/// How `toolgate serve` is started. Changes take effect at the next start.
#[derive(Clone)]
#[must_use]
pub struct Options {
    allow_loopback: bool,
    listen: String,
    args: Vec<String>,
    env: Vec<(String, OsString)>,
}

impl Options {
    pub fn without_loopback(self) -> Self {
        Self { allow_loopback: false, ..self }
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|&arg| arg.into()));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub async fn start(self) -> World {
        let mut world = self.prepare().await;
        world.restart().await;
        world
    }

    /// A world whose gateway has not been started.
    pub async fn prepare(self) -> World {
        let root = tempfile::Builder::new().prefix("toolgate-test-").tempdir().unwrap();
        for folder in ["home", "files"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        World {
            options: self,
            url: String::new(),
            gateway: None,
            http,
            database: TestDatabase::create(),
            root,
        }
    }
}

/// Dropping it ends the gateway and removes its files. A failed test prints the gateway's log.
pub struct World {
    pub options: Options,
    /// Such as `http://127.0.0.1:40123`. Each start picks a new port.
    pub url: String,
    gateway: Option<Gateway>,
    http: reqwest::Client,
    /// A fresh PostgreSQL database if `TOOLGATE_TEST_DATABASE_URL` is set.
    pub database: TestDatabase,
    root: TempDir,
}

/// Another gateway on a world's database. Dropping it is `kill -9`.
pub struct Node {
    pub url: String,
    _gateway: Gateway,
}

impl World {
    /// Default settings, but for `--allow-loopback`: that is where the test's servers are.
    pub fn options() -> Options {
        Options {
            allow_loopback: true,
            listen: "127.0.0.1:0".into(),
            args: Vec::new(),
            env: Vec::new(),
        }
    }

    pub async fn start() -> Self {
        Self::options().start().await
    }

    pub fn data_dir(&self) -> PathBuf {
        self.root.path().join("data")
    }

    /// An empty folder for the test's own files, outside the data directory.
    pub fn files(&self) -> PathBuf {
        self.root.path().join("files")
    }

    /// What sign-ins have left on this machine, without their locks.
    pub fn kept_files(&self) -> Vec<PathBuf> {
        let folder = fs::read_dir(self.root.path().join("home/.local/state/toolgate"));
        let files = folder.into_iter().flatten().map(|entry| entry.unwrap().path());
        files.filter(|file| file.extension().is_some_and(|it| it == "json")).collect()
    }

    pub fn operator_token(&self) -> String {
        fs::read_to_string(self.data_dir().join("operator-token")).unwrap().trim().into()
    }

    /// What the gateway wrote to standard error, over all starts.
    pub fn log(&self) -> String {
        read(&self.log_file())
    }

    pub fn log_file(&self) -> PathBuf {
        self.root.path().join(gateway::LOG_FILE)
    }

    /// What the gateway wrote to standard output since it last started.
    pub fn output(&self) -> String {
        read(&self.root.path().join(gateway::OUTPUT_FILE))
    }

    pub fn process_id(&self) -> u32 {
        self.gateway.as_ref().expect("the gateway is running").id()
    }

    /// Later starts listen where this one does.
    pub fn keep_port(&mut self) {
        self.options.listen = self.url.split_once("://").unwrap().1.into();
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.gateway = None;
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn stop(&mut self) -> ExitStatus {
        self.gateway.take().expect("the gateway is running").terminate().await
    }

    /// Waits for an exit that the test has caused.
    pub async fn exit(&mut self) -> ExitStatus {
        self.gateway.take().expect("the gateway is running").exit().await
    }

    pub fn master_key(&self) -> MasterKey {
        let key = fs::read_to_string(self.data_dir().join("master-key")).unwrap();
        MasterKey::new(&toolgate_model::Secret::new(key.trim())).unwrap()
    }

    pub async fn keyring(&self) -> Keyring {
        let mut wrapped = self.database.column(&self.data_dir(), "SELECT * FROM keyring").await;
        Keyring::unwrapped(&Sealed::from_stored(wrapped.remove(0)), &[self.master_key()]).unwrap()
    }

    /// Stops the gateway, and opens its database.
    pub async fn stopped_store(&mut self) -> Store {
        assert!(self.stop().await.success());
        let database = Database::connect(&self.database.location(&self.data_dir())).await.unwrap();
        Store::open(database, &[self.master_key()]).await.unwrap()
    }

    /// Stops the gateway if it is running, then starts it on the same data.
    pub async fn restart(&mut self) {
        if self.gateway.is_some() {
            assert!(self.stop().await.success());
        }
        let (gateway, url) = Gateway::start(self.serve_command(), self.root.path()).await;
        (self.gateway, self.url) = (Some(gateway), url);
    }

    /// It has the configuration as it is now. `None` on SQLite, which takes one process.
    pub async fn second_node(&self) -> Option<Node> {
        self.database.url()?;
        let (_gateway, url) = Gateway::start(self.serve_command(), &self.files()).await;
        Some(Node { url, _gateway })
    }

    /// For a test of a start that fails: pass it to [`run`].
    pub fn serve_command(&self) -> Command {
        let mut command = self.binary();
        command.args(["serve", "--listen", &self.options.listen]);
        command.args(self.options.allow_loopback.then_some("--allow-loopback"));
        command.envs(self.database.url().map(|url| ("TOOLGATE_DATABASE_URL", url)));
        command.args(&self.options.args).envs(self.options.env.iter().cloned());
        command
    }

    /// The binary, cut off from the developer's own settings and home.
    fn binary(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolgate"));
        for (name, _) in std::env::vars_os() {
            let is_setting = |prefix| name.to_string_lossy().starts_with(prefix);
            let is_proxy = name.to_string_lossy().to_uppercase().ends_with("_PROXY");
            if is_proxy
                || ["TOOLGATE_", "XDG_", "OTEL_", "PUBLIC_BASE_URL"].into_iter().any(is_setting)
            {
                command.env_remove(name);
            }
        }
        command
            .env("HOME", self.root.path().join("home"))
            .env("TOOLGATE_DATA_DIR", self.data_dir());
        command.env_remove("SSH_CONNECTION");
        command.current_dir(self.files()).kill_on_drop(true);
        command
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        let panicked = log.contains("panicked at");
        if std::thread::panicking() || panicked {
            eprintln!("--- the gateway's log\n{log}");
            assert!(std::thread::panicking(), "the gateway panicked");
        }
    }
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}
