//! Starts and confines stdio servers.
//!
//! The gateway works out a plan (program, environment, allowed paths) and hands it to a
//! supervisor, which is this same binary in another mode. The supervisor starts the server
//! inside the sandbox, stays outside itself, and ends the server when the gateway lets go.

mod error;
mod folders;
mod grants;
mod host;
mod launcher;
mod lifeline;
mod plan;
mod process;
mod program;
mod settings;
mod supervisor;

#[cfg_attr(target_os = "linux", path = "os/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "os/other.rs")]
mod os;

#[cfg(test)]
mod fixture;

pub use error::LaunchError;
pub use host::names_key_file;
pub use launcher::Launcher;
pub use os::check_confinement;
pub use plan::is_container_engine;
pub use process::{Launched, Process};
pub use program::check_program;
pub use settings::outbound::{Bundler, Outbound};
pub use supervisor::run_if_supervisor;
