//! OpenTelemetry traces, sent as OTLP over HTTP.

mod context;
mod export;
mod otlp;
mod settings;
mod tracer;

pub use context::{Context, Contexts, TRACEPARENT, TRACESTATE};
pub use export::Exporter;
pub use otlp::{Kind, Span};
pub use tracer::Tracer;
