//! Metrics, traces and the process's log.

pub mod log;
mod metrics;
mod traces;

pub use metrics::{
    CALLS, CONNECTIONS, EndedCall, Held, Metrics, REFUSED_REQUESTS, ServerTally, Tallies,
};
pub use traces::{Context, Contexts, Exporter, Kind, Span, TRACEPARENT, TRACESTATE, Tracer};
