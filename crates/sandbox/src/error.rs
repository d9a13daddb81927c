//! Why a server was not started.

use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("Could not start {program:?}: {cause}. {advice}")]
    CommandFailed { program: String, cause: String, advice: &'static str },
    #[error("Could not {step}: {cause}. Fix that on the gateway's machine and try again.")]
    Setup { step: String, cause: io::Error },
    #[error("The server can't be given {path:?}: {reason}")]
    PathRefused { path: PathBuf, reason: String },
    #[error(
        "This machine has no Landlock, so the server can't be confined and could read the \
         gateway's data. If you trust it, run it without the sandbox."
    )]
    NoLandlock,
    #[error(
        "The sandbox needs the system call openat2, which is blocked for the gateway. In a systemd \
         unit, turn off RestrictSUIDSGID and DynamicUser. In a container, allow it in the seccomp \
         profile."
    )]
    NoOpenat2,
    #[error(
        "{0} needs its container engine, which the sandbox keeps out of reach. If you trust the \
         command, run it without the sandbox."
    )]
    ContainerEngine(String),
}

impl LaunchError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::CommandFailed { .. } | Self::Setup { .. } | Self::NoOpenat2 => "command_failed",
            Self::PathRefused { .. } => "path_refused",
            Self::NoLandlock | Self::ContainerEngine(_) => "needs_unconfined",
        }
    }

    pub(crate) fn failed(program: &str, cause: impl ToString, advice: &'static str) -> Self {
        Self::CommandFailed { program: program.to_owned(), cause: cause.to_string(), advice }
    }

    pub(crate) fn setup(step: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Setup { step: step.into(), cause }
    }
}
