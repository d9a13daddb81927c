//! What the gateway knows about itself and its user.

use crate::Outbound;
use std::{
    collections::BTreeMap,
    env, io,
    path::{Path, PathBuf},
};

pub(crate) type Variables = BTreeMap<String, String>;

pub(crate) struct Host {
    pub data_dir: PathBuf,
    pub binary: PathBuf,
    pub home: PathBuf,
    pub key_files: Vec<PathBuf>,
    /// The gateway's environment, without its own settings.
    pub variables: Variables,
    pub outbound: Outbound,
}

impl Host {
    pub fn current(data_dir: &Path) -> io::Result<Self> {
        let (own, variables): (Variables, Variables) = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .partition(|(name, _)| name.starts_with("TOOLGATE_"));
        let key_files = own.iter().filter(|(name, _)| names_key_file(name));
        Ok(Self {
            data_dir: std::path::absolute(data_dir)?,
            binary: env::current_exe()?,
            home: env::home_dir().unwrap_or_else(|| "/nonexistent".into()),
            key_files: key_files.filter_map(|(_, path)| std::path::absolute(path).ok()).collect(),
            variables,
            outbound: Outbound::default(),
        })
    }

    /// The path that `variable` names, or else `default` under the user's home.
    pub fn path(&self, variable: &str, default: &str) -> PathBuf {
        let named = self.variables.get(variable).map(PathBuf::from);
        named.filter(|path| path.is_absolute()).unwrap_or_else(|| self.home.join(default))
    }

    pub fn config_home(&self) -> PathBuf {
        self.path("XDG_CONFIG_HOME", ".config")
    }

    pub fn data_home(&self) -> PathBuf {
        self.path("XDG_DATA_HOME", ".local/share")
    }
}

/// Authorities are no secret, and their file may well be the system's own bundle.
pub fn names_key_file(variable: &str) -> bool {
    variable.starts_with("TOOLGATE_")
        && variable.ends_with("_FILE")
        && variable != "TOOLGATE_CA_FILE"
}

/// The entries of a folder. One that can't be listed has none.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}
