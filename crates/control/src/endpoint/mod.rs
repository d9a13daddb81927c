//! A server's endpoint with its secrets opened, while it is checked, edited or published.

#![expect(
    clippy::disallowed_methods,
    reason = "here alone the control plane reads secrets: to check, mask, seal and publish them"
)]

mod binding;
mod checks;
mod editing;
mod likeness;
mod packed;
mod sign_in;
mod storage;

pub(crate) use binding::{admits, client_binding, origin_binding};
pub(crate) use checks::{secret_value, url as checked_url};
pub(crate) use likeness::Likeness;
pub(crate) use sign_in::ClientSecret;
pub(crate) use storage::{Sealer, free_secret_name, is_empty_value, opened};

use crate::credentials::{Credentials, in_command, in_url, masked};
use std::{collections::BTreeMap, path::PathBuf, time::Duration};
use toolgate_model::{Endpoint, LocalCommand, Remote, Secret, ServerId, Target, TeamId};
use toolgate_store::StoredSecret;

#[derive(Clone)]
pub(crate) struct Draft {
    address: Address,
    /// The row that holds the address, if it has a token and was not entered just now.
    kept_address: Option<StoredSecret>,
    /// Headers for a URL, and variables for a command.
    values: BTreeMap<String, Value>,
}

#[derive(Clone)]
enum Address {
    Url(Secret),
    Command(Command),
}

#[derive(Clone)]
struct Command {
    /// The program, then its arguments.
    words: Vec<Secret>,
    cwd: Option<String>,
    allow_paths: Vec<String>,
    confined: bool,
}

#[derive(Clone)]
struct Value {
    prefix: String,
    text: Secret,
    by_name: bool,
    /// `None` for a value that was entered just now.
    kept: Option<StoredSecret>,
}

impl Value {
    fn whole(&self) -> String {
        format!("{}{}", self.prefix, self.text.expose())
    }
}

impl Command {
    fn exposed(&self) -> Vec<&str> {
        self.words.iter().map(Secret::expose).collect()
    }

    fn shown(&self) -> Vec<String> {
        let words = self.exposed();
        words.iter().zip(in_command(&words)).map(|(word, tokens)| masked(word, &tokens)).collect()
    }
}

fn shown_url(url: &Secret) -> String {
    masked(url.expose(), &in_url(url.expose()))
}

impl Draft {
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.address, Address::Command(_))
    }

    pub(crate) fn target(&self, team: TeamId, server: ServerId, timeout_seconds: u32) -> Target {
        let timeout = Duration::from_secs(timeout_seconds.into());
        Target {
            team,
            server,
            in_thread: false,
            endpoint: self.endpoint(),
            credentials: self.credentials(),
            timeout,
        }
    }

    pub(crate) fn endpoint(&self) -> Endpoint {
        let values = self.values.iter();
        let values = values.map(|(name, value)| (name.clone(), Secret::new(value.whole())));
        match &self.address {
            Address::Url(url) => {
                Endpoint::Remote(Remote { url: url.clone(), headers: values.collect() })
            }
            Address::Command(command) => Endpoint::Local(LocalCommand {
                program: command.words[0].expose().to_owned(),
                args: command.words[1..].to_vec(),
                env: values.collect(),
                cwd: command.cwd.as_ref().map(PathBuf::from),
                allow_paths: command.allow_paths.iter().map(PathBuf::from).collect(),
                confined: command.confined,
            }),
        }
    }

    fn credentials(&self) -> Vec<Secret> {
        let mut credentials = Credentials::default();
        match &self.address {
            Address::Url(url) => credentials.add_url(url.expose()),
            Address::Command(command) => {
                for token in in_command(&command.exposed()).concat() {
                    credentials.add_token(token);
                }
            }
        }
        for (name, value) in &self.values {
            credentials.add_value(name, &value.prefix, value.text.expose(), value.by_name);
        }
        credentials.into_secrets()
    }

    fn label(&self, name: &str) -> String {
        format!("the {} `{name}`", if self.is_local() { "variable" } else { "header" })
    }
}
