//! The stored forms of calls. No I/O.
//!
//! Each form starts with a version byte. What one release stores, every later one must read, so
//! change a form only by adding a version, a field or an outcome.

mod block;
mod builder;
mod bytes;
mod entry;
mod field;
mod hints;
mod labels;
mod numbers;
#[cfg(test)]
pub mod tests;

pub use block::{Block, Rows};
pub use builder::BlockBuilder;
pub use bytes::Damaged;
pub use entry::{Entries, MAX_FRAME_BYTES, Salt, read_frame, write_frame};
pub use field::{Fields, Label, Number, Row};
pub use hints::may_have;
