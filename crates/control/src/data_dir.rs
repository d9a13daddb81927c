//! The data directory, and the keys that come from it or from the environment.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};
use toolgate_model::{KeyDigest, Secret, random_text};
use toolgate_store::{Store, StoreError};

pub const OPERATOR_TOKEN_FILE: &str = "operator-token";
const MAX_KEY_BYTES: usize = 4096;
const STICKY_BIT: u32 = 0o1000;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{} can't be used: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("there is no installation to back up. Check --data-dir and the database URL")]
    NothingToBackUp,
    #[error(
        "the database is of an older format, and this version would upgrade it. Take the backup \
         with the version that ran it; nothing was changed"
    )]
    WouldMigrate,
    #[error(
        "the gateway would start with another master key than the backup's. Unset \
         TOOLGATE_MASTER_KEY and its _FILE form, or move {} away; nothing was changed",
        .0.display()
    )]
    AnotherMasterKey(PathBuf),
    #[error("{0} and {0}_FILE are both set. Unset one of them")]
    GivenTwice(&'static str),
    #[error(
        "{place} must hold one line of {min_bytes} to {MAX_KEY_BYTES} ASCII characters without \
         spaces. `openssl rand -hex 32` makes a new one"
    )]
    BadKey { place: String, min_bytes: usize },
    #[error(
        "this database needs its master key, and {} is missing. Restore that file, or give the \
         key in TOOLGATE_MASTER_KEY, the same on every node; nothing was changed",
        .0.display()
    )]
    MissingMasterKey(PathBuf),
    #[error(
        "this database is used with an operator token that this node does not have. Give every \
         node the same one in TOOLGATE_OPERATOR_TOKEN; `openssl rand -hex 32` makes a new one"
    )]
    MissingOperatorToken,
    #[error(
        "{cause}. Without a data directory to keep it in, give a key in {variable} or \
         {variable}_FILE, the same on every node; `openssl rand -hex 32` makes one"
    )]
    NowhereToKeep { variable: &'static str, cause: Box<Self> },
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> OpenError {
    move |cause| OpenError::File { path: path.to_owned(), cause }
}

/// Creates the directory, or closes one that exists to other users.
pub(crate) fn prepare(directory: &Path) -> Result<(), OpenError> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory).map_err(at(directory))?;
    let mode = fs::metadata(directory).map_err(at(directory))?.permissions().mode();
    // A shared folder such as /tmp, or a volume of another owner, is not ours to close.
    // The files in it are private all the same.
    let closed = mode & 0o077 == 0
        || (mode & STICKY_BIT == 0
            && fs::set_permissions(directory, Permissions::from_mode(0o700)).is_ok());
    if !closed {
        tracing::warn!("other users can enter the data directory {}", directory.display());
    }
    Ok(())
}

pub(crate) struct KeySource {
    pub(crate) file: &'static str,
    variable: &'static str,
    min_bytes: usize,
}

pub(crate) const MASTER_KEY: KeySource =
    KeySource { file: "master-key", variable: "TOOLGATE_MASTER_KEY", min_bytes: 32 };
pub(crate) const NEW_MASTER_KEY: KeySource =
    KeySource { file: "new-master-key", variable: "TOOLGATE_NEW_MASTER_KEY", ..MASTER_KEY };
pub(crate) const OPERATOR_TOKEN: KeySource =
    KeySource { file: OPERATOR_TOKEN_FILE, variable: "TOOLGATE_OPERATOR_TOKEN", min_bytes: 16 };
pub(crate) const METRICS_TOKEN: KeySource =
    KeySource { file: "metrics-token", variable: "TOOLGATE_METRICS_TOKEN", min_bytes: 16 };

fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl KeySource {
    /// From the variable, the file that its `_FILE` form names, or the data directory.
    pub(crate) fn find(&self, directory: &Path) -> Result<Option<Secret>, OpenError> {
        let own_file = directory.join(self.file);
        match (variable(self.variable), variable(&format!("{}_FILE", self.variable))) {
            (Some(_), Some(_)) => Err(OpenError::GivenTwice(self.variable)),
            (Some(value), None) => self.parse(value.as_encoded_bytes(), self.variable).map(Some),
            (None, Some(path)) => self.read(Path::new(&path)).map(Some),
            (None, None) if own_file.try_exists().map_err(at(&own_file))? => {
                self.read(&own_file).map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    /// Stores `key` for good, or returns the one that another process stored first.
    pub(crate) fn create(&self, directory: &Path, key: &Secret) -> Result<Secret, OpenError> {
        let path = directory.join(self.file);
        prepare(directory)
            .and_then(|()| write_new(directory, &path, key).map_err(at(&path)))
            .map_err(|cause| OpenError::NowhereToKeep {
                variable: self.variable,
                cause: cause.into(),
            })?;
        self.read(&path)
    }

    /// Deletes a key that was just created, and that nothing depends on.
    pub(crate) fn withdraw(&self, directory: &Path) -> Result<(), OpenError> {
        let path = directory.join(self.file);
        fs::remove_file(&path).map_err(at(&path))
    }

    /// Whether the key is a plain file in the data directory, and so ours to replace.
    pub(crate) fn is_own_file(&self, directory: &Path) -> bool {
        let is_set = |form| variable(&format!("{}{form}", self.variable)).is_some();
        let file = directory.join(self.file).symlink_metadata();
        !is_set("") && !is_set("_FILE") && file.is_ok_and(|file| file.is_file())
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Secret, OpenError> {
        let mut bytes = Vec::new();
        let file = File::open(path).map_err(at(path))?;
        file.take(2 * MAX_KEY_BYTES as u64).read_to_end(&mut bytes).map_err(at(path))?;
        self.parse(&bytes, &path.display().to_string())
    }

    fn parse(&self, bytes: &[u8], place: &str) -> Result<Secret, OpenError> {
        let text = String::from_utf8_lossy(bytes);
        let key = text.trim_start_matches('\u{feff}').trim_ascii();
        let valid = (self.min_bytes..=MAX_KEY_BYTES).contains(&key.len())
            && key.bytes().all(|byte| byte.is_ascii_graphic());
        let error = || OpenError::BadKey { place: place.to_owned(), min_bytes: self.min_bytes };
        valid.then(|| Secret::new(key)).ok_or_else(error)
    }
}

/// `found`, or else a new one, unless other nodes have theirs already.
#[expect(clippy::disallowed_methods, reason = "the operator token is compared as a digest")]
pub(crate) async fn operator_token(
    store: &Store,
    directory: &Path,
    found: Option<Secret>,
) -> Result<Secret, OpenError> {
    let (is_made_up, new) = (found.is_none(), Secret::new(format!("tgo_{}", random_text::<52>())));
    let token = found.map_or_else(|| OPERATOR_TOKEN.create(directory, &new), Ok)?;
    if store.note_operator_token(KeyDigest::of(token.expose().as_bytes()), is_made_up).await? {
        return Ok(token);
    }
    OPERATOR_TOKEN.withdraw(directory)?;
    Err(OpenError::MissingOperatorToken)
}

/// The file appears whole or not at all, with mode 0600, and never replaces another.
#[expect(clippy::disallowed_methods, reason = "a new key goes into its private file")]
pub(crate) fn write_new(directory: &Path, path: &Path, key: &Secret) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    writeln!(file, "{}", key.expose())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => File::open(directory)?.sync_all(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "0123456789abcdef0123456789abcdef";

    #[test]
    fn a_key_file_reads_the_same_however_it_was_saved() {
        for saved in [KEY.into(), format!("{KEY}\n"), format!("\u{feff}{KEY}\r\n\r\n")] {
            assert_eq!(MASTER_KEY.parse(saved.as_bytes(), "file").unwrap(), Secret::new(KEY));
        }
        let utf16: Vec<u8> = KEY.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bad in [&b""[..], b"short", &utf16, format!("{KEY}\n{KEY}").as_bytes(), &[b'a'; 5000]] {
            let message = MASTER_KEY.parse(bad, "file").unwrap_err().to_string();
            assert!(message.starts_with("file must hold one line") && !message.contains(KEY));
        }
    }

    #[test]
    fn a_key_is_created_privately_and_never_replaced() {
        let parent = tempfile::tempdir().unwrap();
        let directory = parent.path().join("data");
        for offered in [KEY.to_owned(), KEY.to_uppercase()] {
            let stored = MASTER_KEY.create(&directory, &Secret::new(offered)).unwrap();
            assert_eq!(stored, Secret::new(KEY));
        }
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&directory), mode(&directory.join("master-key"))), (0o700, 0o600));
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }
}
