//! The process's log, on standard error: one line for each event.

mod json;

pub use json::as_events;

use json::AsJson;
use std::{
    backtrace::{Backtrace, BacktraceStatus},
    fmt::Debug,
    io::{IsTerminal, stderr},
    panic::{self, PanicHookInfo},
};
use toolgate_model::visible;
use tracing::{Level, Subscriber, field::Field};
use tracing_subscriber::{
    Layer,
    field::MakeExt,
    filter::Targets,
    fmt::{self, MakeWriter, format},
    layer::SubscriberExt,
};

pub fn start(as_json: bool, level: Level) {
    let subscriber = subscriber(as_json, level, stderr, stderr().is_terminal());
    if tracing::subscriber::set_global_default(subscriber).is_ok() && as_json {
        panic::set_hook(Box::new(log_panic));
    }
}

fn subscriber(
    as_json: bool,
    level: Level,
    output: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
    colours: bool,
) -> impl Subscriber + Send + Sync {
    let lines = fmt::layer().with_writer(output).with_target(false);
    let lines = match as_json {
        true => lines.event_format(AsJson).boxed(),
        false => lines
            .with_ansi(colours)
            .fmt_fields(format::debug_fn(on_one_line).delimited(" "))
            .boxed(),
    };
    // Libraries quote headers, connection strings and password files, even in their warnings.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("toolgate", level))
}

/// What a server said must not pose as a line of ours, or steer a terminal.
fn on_one_line(out: &mut format::Writer<'_>, field: &Field, value: &dyn Debug) -> std::fmt::Result {
    let text = visible(&format!("{value:?}")).replace('\n', "\\n");
    match field.name() {
        "message" => out.write_str(&text),
        name => write!(out, "{name}={text}"),
    }
}

fn log_panic(panic: &PanicHookInfo<'_>) {
    let (thread, backtrace) = (std::thread::current(), Backtrace::capture());
    let is_wanted = backtrace.status() == BacktraceStatus::Captured;
    let backtrace = is_wanted.then(|| backtrace.to_string());
    tracing::error!(thread = thread.name(), backtrace, "{panic}");
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;
    use std::{io, sync::Arc};

    const FORGED: &str = "a\n{\"level\":\"ERROR\"}\u{1b}[2J";

    #[derive(Default)]
    struct Written(parking_lot::Mutex<Vec<u8>>);

    impl io::Write for &Written {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.lock().write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    fn lines_of(as_json: bool, act: impl FnOnce()) -> Vec<String> {
        let written = Arc::new(Written::default());
        let subscriber = subscriber(as_json, Level::DEBUG, written.clone(), false);
        tracing::subscriber::with_default(subscriber, act);
        String::from_utf8_lossy(&written.0.lock()).lines().map(Into::into).collect()
    }

    #[test]
    fn an_event_or_a_panic_is_one_line_and_libraries_have_none() {
        let events = || {
            tracing::error!(target: "sqlx_postgres::options", "a password");
            tracing::debug!(cause = %FORGED, "it said {FORGED}");
        };
        let [text] = &lines_of(false, events)[..] else { panic!("not one line") };
        assert!(text.contains("it said a\\n{") && text.contains(" cause=a\\n{"), "{text}");
        assert!(!text.contains('\u{1b}'));

        let lines = lines_of(true, || {
            events();
            let usual = panic::take_hook();
            panic::set_hook(Box::new(log_panic));
            let _ = panic::catch_unwind(|| panic!("out of\nbounds"));
            panic::set_hook(usual);
        });
        let parsed: Vec<Value> = lines.iter().map(|it| serde_json::from_str(it).unwrap()).collect();
        let [event, panic] = &parsed[..] else { panic!("{lines:?}") };
        assert_eq!((&event["level"], &event["cause"]), (&"DEBUG".into(), &FORGED.into()));
        assert!(panic["message"].as_str().unwrap().ends_with("out of\nbounds"));
    }
}
