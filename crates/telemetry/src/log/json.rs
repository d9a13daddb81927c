//! An event as one flat JSON object.

use serde_json::{Map, Value};
use std::fmt;
use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

pub(super) struct AsJson;

impl<S, N> FormatEvent<S, N> for AsJson
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut fields = Fields::new(*event.metadata().level());
        event.record(&mut fields);
        writeln!(out, "{}", Value::Object(fields.0))
    }
}

/// Each line of a text that is not blank, in the form of an event.
pub fn as_events(text: &str) -> String {
    let event = |line: &str| {
        let mut fields = Fields::new(Level::INFO);
        fields.add("message", line);
        Value::Object(fields.0).to_string()
    };
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(event).collect::<Vec<_>>().join("\n")
}

struct Fields(Map<String, Value>);

impl Fields {
    fn new(level: Level) -> Self {
        let mut fields = Self(Map::new());
        fields.add("timestamp", format!("{:.6}", jiff::Timestamp::now()));
        fields.add("level", level.as_str());
        fields
    }

    fn add(&mut self, name: &str, value: impl Into<Value>) {
        self.0.entry(name).or_insert(value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.add(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add(field.name(), value);
    }
}
