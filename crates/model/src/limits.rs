//! Limits that more than one crate enforces. `docs/limits.md` lists every limit.

use std::time::Duration;

pub const MIB: usize = 1 << 20;

pub const REQUEST_BYTES: usize = 16 * MIB;
pub const REPLY_BYTES: usize = 64 * MIB;
/// For all messages in transit on a node, unless its memory is limited.
pub const BUFFER_BYTES: usize = 1024 * MIB;
pub const JSON_DEPTH: usize = 128;
pub const TOOLS_PER_SERVER: usize = 10_000;
/// An upstream's name for a tool or prompt.
pub const NAME_BYTES: usize = 256;
pub const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_secs(120);
pub const MAX_CALL_TIMEOUT: Duration = Duration::from_secs(3600);
/// A shorter value would match ordinary text too often to be scrubbed from replies.
pub const MIN_SCRUBBED_BYTES: usize = 12;
/// A configuration file, with the values that it refers to.
pub const CONFIGURATION_BYTES: usize = 16 * MIB;

/// Whether one who holds `held` of something may have more, while `free` is left for everybody.
/// One alone gets three quarters, several settle on equal parts, and a newcomer finds room.
pub fn is_within_share(held: usize, free: usize) -> bool {
    held < free.saturating_mul(3)
}
