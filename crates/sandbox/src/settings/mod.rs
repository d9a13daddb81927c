//! The clean environment: the few settings that a server takes over from the gateway's user.

pub(crate) mod outbound;
mod registries;
mod runtimes;

use crate::{
    LaunchError,
    folders::Folders,
    host::{Host, Variables},
};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub(crate) const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const PLAIN: &str = "PATH LANG LANGUAGE TZ USER LOGNAME HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY";
const CERTIFICATES: &str = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE \
    CURL_CA_BUNDLE GIT_SSL_CAINFO GIT_SSL_CAPATH AWS_CA_BUNDLE NIX_SSL_CERT_FILE DENO_CERT \
    HTTPLIB2_CA_CERTS GRPC_DEFAULT_SSL_ROOTS_FILE_PATH CARGO_HTTP_CAINFO";
const CONTAINER_ENGINE: &str = "DOCKER_HOST DOCKER_CONTEXT DOCKER_CERT_PATH DOCKER_TLS_VERIFY \
    CONTAINER_HOST CONTAINERD_ADDRESS XDG_RUNTIME_DIR";

#[derive(Default)]
pub(crate) struct Settings {
    pub env: Variables,
    /// The files and folders that these settings point to.
    pub readable: Vec<PathBuf>,
}

impl Settings {
    /// `words` are those of the command. They decide which registry logins it needs.
    pub fn gather(host: &Host, folders: &Folders, words: &[&str]) -> Result<Self, LaunchError> {
        let mut settings = Self::default();
        settings.env.insert("PATH".into(), DEFAULT_PATH.into());
        for (name, value) in &host.variables {
            if is_among(PLAIN, name) || name.starts_with("LC_") {
                settings.env.insert(name.clone(), value.clone());
            } else if is_among(CERTIFICATES, name) {
                settings.env.insert(name.clone(), value.clone());
                settings.allow_paths_in(value);
            }
        }
        settings.set_path("HOME", &folders.home);
        settings.set_path("TMPDIR", &folders.tmp);
        outbound::add(&mut settings, host, folders)?;
        runtimes::add(&mut settings, host, folders)?;
        registries::add(&mut settings, host, folders, words)?;
        add_git_identity(host, folders)?;
        Ok(settings)
    }

    /// An engine's client is trusted with the machine anyway, and needs the user's own set-up.
    pub fn add_container_engine(&mut self, host: &Host) {
        let named = host.variables.iter().filter(|(name, _)| is_among(CONTAINER_ENGINE, name));
        self.env.extend(named.map(|(name, value)| (name.clone(), value.clone())));
        self.set_path("HOME", &host.home);
        self.set_path("DOCKER_CONFIG", &host.path("DOCKER_CONFIG", ".docker"));
    }

    fn set_path(&mut self, name: &str, path: &Path) {
        self.env.insert(name.to_owned(), path.to_string_lossy().into_owned());
    }

    fn allow_paths_in(&mut self, value: &str) {
        let items = value.split([' ', ',', '"', '\'']).filter(|item| !item.contains("://"));
        let paths = items.flat_map(std::env::split_paths).chain([value.into()]);
        self.readable.extend(paths.filter(|path| path.is_absolute()));
    }
}

/// Without it, a server's commits would fail or carry a made-up author.
fn add_git_identity(host: &Host, folders: &Folders) -> Result<(), LaunchError> {
    let files = [host.config_home().join("git/config"), host.home.join(".gitconfig")];
    // Git itself may accept a file that we can't read, and most servers never run it.
    let text = files.map(|file| read(&file).unwrap_or_default()).join("\n");
    let is_identity = |line: &&str| {
        line.split_once('=').is_some_and(|(key, _)| is_among("name email", key.trim()))
    };
    let identity: Vec<&str> = section(&text, "[user]").filter(is_identity).collect();
    if !identity.is_empty() {
        let copy = write(folders, "gitconfig", &format!("[user]\n{}\n", identity.join("\n")))?;
        folders.link_in_home(".gitconfig", &copy);
    }
    Ok(())
}

/// The lines under a heading of an INI or TOML file.
fn section<'a>(text: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let mut is_inside = false;
    text.lines().map(str::trim).filter(move |line| {
        let is_heading = line.starts_with('[');
        if is_heading {
            is_inside = line.starts_with(heading);
        }
        is_inside && !is_heading
    })
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(name))
}

/// One of the user's settings files. A missing one is empty.
fn read(path: &Path) -> Result<String, LaunchError> {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        // The package manager could not read it either.
        Err(e) if matches!(e.kind(), NotFound | NotADirectory | PermissionDenied) => Ok("".into()),
        Err(error) => Err(LaunchError::setup(format!("read {}", path.display()))(error)),
    }
}

fn write(folders: &Folders, name: &str, text: &str) -> Result<PathBuf, LaunchError> {
    folders.write_setting(name, text).map_err(LaunchError::setup("write the server's settings"))
}

#[cfg(test)]
mod tests;
