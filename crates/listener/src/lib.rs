//! Accepts connections and hands each request to its plane.

// The future of a connection holds that of a whole call.
#![recursion_limit = "256"]

mod api_places;
mod connection;
mod connections;
mod cors;
mod door;
mod front;
mod identity;
mod line;
mod memory;
mod recycler;
mod tls;
mod unread;
mod workers;

pub use api_places::SourceOf;
pub use connections::ConnectionLimits;
pub use front::{Front, METRICS_PATH};
pub use identity::TlsError;
pub use recycler::Recycler;
pub use tls::Tls;
pub use workers::Workers;
