//! A private file that appears only once it is complete.

use anyhow::{Context, Result, ensure};
use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

pub struct WholeFile {
    path: PathBuf,
    incomplete: NamedTempFile,
}

impl WholeFile {
    pub fn create(path: &Path) -> Result<Self> {
        // Putting a file in its place would break a device, a pipe or a link to one.
        let is_special = path.symlink_metadata().is_ok_and(|found| !found.is_file());
        ensure!(!is_special, "{} is not a plain file. Name one that is.", path.display());
        let incomplete = tempfile::Builder::new().prefix(".incomplete-").tempfile_in(folder(path));
        Ok(Self { path: path.to_owned(), incomplete: incomplete.with_context(failed(path))? })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.incomplete.write_all(bytes).with_context(failed(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let Self { path, incomplete } = self;
        incomplete.as_file().sync_all().with_context(failed(&path))?;
        incomplete.persist(&path).with_context(failed(&path))?;
        // Not every file system can sync a folder.
        let _ = File::open(folder(&path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn failed(path: &Path) -> impl FnOnce() -> String {
    move || format!("Could not write {}", path.display())
}
