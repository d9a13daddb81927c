//! Accepts connections and hands each request to its plane.

mod cors;
mod front;
mod memory;
mod workers;

pub use front::{Front, METRICS_PATH};
pub use workers::Workers;
