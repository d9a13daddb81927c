//! The data directory, the files that hold keys, and the disk.

use rustix::fs::{Access, access, statvfs};
use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};
use toolgate_model::{api::Diagnosis, shell_word};

const MIB: u64 = 1 << 20;
const FULL_MIB: u64 = 64;
const LOW_MIB: u64 = 1024;
const OTHERS_READ: u32 = 0o004;

pub(super) fn examine(data_dir: &Path, is_on_sqlite: bool) -> Vec<Diagnosis> {
    let existing = data_dir.ancestors().find(|folder| folder.exists()).unwrap_or(data_dir);
    let is_writable =
        existing.is_dir() && access(existing, Access::WRITE_OK | Access::EXEC_OK).is_ok();
    let mut checks =
        vec![directory(data_dir, existing, is_writable, is_on_sqlite), key_files(data_dir)];
    checks.extend(is_writable.then(|| disk(existing, is_on_sqlite)).flatten());
    checks
}

fn directory(data_dir: &Path, existing: &Path, is_writable: bool, is_on_sqlite: bool) -> Diagnosis {
    let shown = data_dir.display();
    if !is_writable {
        let message = |needs| format!("{shown} can't be written to, and {needs} it.");
        let fix = "Give that folder to the gateway's user, or choose another with --data-dir.";
        match is_on_sqlite {
            true => Diagnosis::fault("data_dir", message("SQLite needs"), fix),
            false => Diagnosis::warning("data_dir", message("stdio servers need"), fix),
        }
    } else if existing != data_dir {
        Diagnosis::ok("data_dir", format!("{shown} is created when it is first needed."))
    } else if mode(data_dir) & 0o077 != 0 {
        let fix = format!("Run `chmod 700 {}`.", word(data_dir));
        Diagnosis::warning("data_dir", format!("Other users can enter {shown}."), fix)
    } else {
        Diagnosis::ok("data_dir", shown)
    }
}

/// The group may read a file that a variable names: that is how containers are given secrets.
fn key_files(data_dir: &Path) -> Diagnosis {
    let own = ["master-key", toolgate_control::OPERATOR_TOKEN_FILE, "toolgate.db"];
    let own = own.map(|name| data_dir.join(name)).into_iter().filter(|it| mode(it) & 0o077 != 0);
    let named = env::vars_os()
        .filter(|(name, _)| toolgate_sandbox::names_key_file(&name.to_string_lossy()));
    let named = named.map(|(_, file)| PathBuf::from(file)).filter(|it| mode(it) & OTHERS_READ != 0);
    let open: Vec<String> = own.chain(named).map(|file| word(&file)).collect();
    if open.is_empty() {
        return Diagnosis::ok("file_modes", "No key file is open to other users.");
    }
    Diagnosis::warning(
        "file_modes",
        format!("Not private to their owner: {}.", open.join(", ")),
        format!("Run `chmod 600 {}`. Replace any key that others may have read.", open.join(" ")),
    )
}

fn disk(folder: &Path, is_on_sqlite: bool) -> Option<Diagnosis> {
    let free =
        statvfs(folder).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) / MIB).ok()?;
    let message = format!("{free} MiB are free.");
    let fix = "Free some space, or keep the logs for less time: see `toolgate settings set --help`. \
               On SQLite, a full disk stops all calls.";
    Some(match free {
        // A node on PostgreSQL may have a tiny scratch volume.
        ..FULL_MIB if is_on_sqlite => Diagnosis::fault("disk", message, fix),
        ..LOW_MIB => Diagnosis::warning("disk", message, fix),
        _ => Diagnosis::ok("disk", message),
    })
}

/// Zero for a file that is not there.
fn mode(path: &Path) -> u32 {
    fs::metadata(path).map_or(0, |file| file.permissions().mode())
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
