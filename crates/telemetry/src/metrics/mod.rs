//! What the gateway counts, and the page that Prometheus scrapes.

mod calls;
mod counters;
mod page;
mod process;

pub use calls::{EndedCall, ServerTally, Tallies};
pub use counters::Held;
pub use page::Metrics;

use counters::{Codes, Level};

pub static CALLS: Level = Level::new();
pub static CONNECTIONS: Level = Level::new();
/// Those that were turned away before they became a call.
pub static REFUSED_REQUESTS: Codes = Codes::new();

impl Metrics {
    /// It reads files, so it blocks.
    pub fn add_process(&mut self) {
        self.gauge("toolgate_calls_in_flight", "Calls that have not ended.", CALLS.now() as f64);
        let connections = CONNECTIONS.now() as f64;
        self.gauge("toolgate_connections", "Open connections of clients.", connections);
        let help = "Requests that were turned away before they became a call.";
        self.counters("toolgate_refused_requests", help, "code", REFUSED_REQUESTS.all());
        let version = [(env!("CARGO_PKG_VERSION"), 1.0)];
        self.gauges("toolgate_build_info", "The version that is running.", "version", version);
        process::measure(self);
    }
}
