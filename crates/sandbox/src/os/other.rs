//! Systems without Landlock. A server there gets a clean environment and nothing more.

use crate::{LaunchError, grants::Grant};
use rustix::process::Pid;
use std::{io, path::Path};

/// Whether this machine can run a server in the sandbox.
pub fn check_confinement() -> Result<(), LaunchError> {
    Err(LaunchError::NoLandlock)
}

pub(crate) fn hide_memory() -> io::Result<()> {
    Ok(())
}

pub(crate) fn running_binary(path: &Path) -> &Path {
    path
}

pub(crate) fn become_supervisor() -> io::Result<()> {
    Ok(())
}

pub(crate) fn children() -> Vec<Pid> {
    Vec::new()
}

pub(crate) fn confine_thread(grants: Option<&[Grant]>) -> io::Result<()> {
    grants.map_or(Ok(()), |_| Err(io::ErrorKind::Unsupported.into()))
}
