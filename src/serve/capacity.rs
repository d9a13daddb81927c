//! How much a node takes on, worked out from its flags and from what the system allows it.

use super::memory::memory_limit;
use clap::{Args, value_parser};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::{num::NonZeroUsize, time::Duration};
use toolgate_listener::ConnectionLimits;
use toolgate_model::limits::{BUFFER_BYTES, MIB, REPLY_BYTES};
use toolgate_proxy::LoadLimits;

const MOST_CONNECTIONS: usize = 50_000;
const MOST_CALLS: usize = 8192;
/// The most that macOS grants when its hard limit is unlimited.
const PORTABLE_FILE_LIMIT: u64 = 10_240;

#[derive(Args)]
pub struct Capacity {
    /// The most calls in flight [default: 8192, or a quarter of the limit on open files]
    #[arg(long, env = "TOOLGATE_MAX_CALLS", value_name = "N")]
    max_calls: Option<NonZeroUsize>,
    /// The most client connections [default: 50000, or five eighths of the limit on open files]
    #[arg(long, env = "TOOLGATE_MAX_CONNECTIONS", value_name = "N")]
    max_connections: Option<NonZeroUsize>,
    /// Memory for requests and replies in transit [default: 1024, or a quarter of the memory allowed]
    #[arg(long, env = "TOOLGATE_BUFFER_MEMORY", value_parser = value_parser!(u32).range(1..), value_name = "MIB")]
    buffer_memory: Option<u32>,
    /// Close a connection that is idle for this long; keep it above your load balancer's
    #[arg(long, env = "TOOLGATE_CLIENT_TIMEOUT", default_value = "75", value_parser = value_parser!(u32).range(1..), value_name = "SECONDS")]
    client_timeout: u32,
}

impl Capacity {
    /// Leaves descriptors for connections to servers, processes and the database.
    pub fn connections(&self) -> ConnectionLimits {
        let default = (file_limit() / 8 * 5).min(MOST_CONNECTIONS);
        ConnectionLimits {
            most: self.max_connections.map_or(default, NonZeroUsize::get),
            client_time: Duration::from_secs(self.client_timeout.into()),
        }
    }

    pub fn load(&self) -> LoadLimits {
        let connections = self.connections().most;
        let default = (file_limit() / 4).min(MOST_CALLS).min(connections.div_ceil(2));
        LoadLimits {
            calls: self.max_calls.map_or(default, NonZeroUsize::get),
            streams: connections - connections / 8,
            uploads: connections.div_ceil(4),
        }
    }

    pub fn buffer_bytes(&self) -> usize {
        // A message can be held twice while it is scrubbed, and a team has half of the budget.
        let default = || (memory_limit() / 4).clamp(2 * REPLY_BYTES, BUFFER_BYTES);
        self.buffer_memory.map_or_else(default, |mib| mib as usize * MIB)
    }
}

/// Each call in flight holds two sockets, and the usual soft limit is 256 or 1,024.
pub fn raise_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(PORTABLE_FILE_LIMIT);
    if current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

fn file_limit() -> usize {
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}
