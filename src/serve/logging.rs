//! The flags for the log, and errors that have to be in its format.

use crate::cli;
use anyhow::Result;
use clap::{Args, ValueEnum};
use std::{env, process::ExitCode};
use toolgate_telemetry::log;

const FORMAT_VARIABLE: &str = "TOOLGATE_LOG_FORMAT";

#[derive(Args, Clone, Copy)]
pub struct Logging {
    /// How the log on standard error is written
    #[arg(long, env = FORMAT_VARIABLE, default_value = "text", ignore_case = true, value_name = "FORMAT")]
    log_format: Format,
    /// The least that is logged; debug adds a line for each call
    #[arg(
        long,
        env = "TOOLGATE_LOG_LEVEL",
        default_value = "info",
        ignore_case = true,
        value_name = "LEVEL"
    )]
    log_level: Level,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

impl Logging {
    /// Starts the log, runs `serve`, and reports the error that ends it.
    pub fn around(self, serve: impl FnOnce() -> Result<()>) -> ExitCode {
        let level = match self.log_level {
            Level::Error => tracing::Level::ERROR,
            Level::Warn => tracing::Level::WARN,
            Level::Info => tracing::Level::INFO,
            Level::Debug => tracing::Level::DEBUG,
        };
        log::start(self.log_format == Format::Json, level);
        match serve() {
            Err(error) if self.log_format == Format::Json => {
                tracing::error!("{error:#}");
                ExitCode::FAILURE
            }
            ended => cli::report(ended),
        }
    }

    /// On standard output, which a container's log joins with standard error.
    pub fn notice(self, text: &str) -> Result<()> {
        match self.log_format {
            Format::Text => cli::line(text),
            Format::Json => cli::line(&log::as_events(text)),
        }
    }
}

/// For a command line that can't be parsed, so that its words are all there is to go by.
pub fn report_misuse(error: &clap::Error) -> ExitCode {
    let words: Vec<_> =
        env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let mut rest = words.iter().flat_map(|word| word.splitn(2, '='));
    let is_serve = rest.next() == Some("serve");
    let flag = rest.skip_while(|word| *word != "--log-format").nth(1).map(String::from);
    let format = flag.or_else(|| env::var(FORMAT_VARIABLE).ok()).unwrap_or_default();
    if !(is_serve && error.use_stderr() && format.eq_ignore_ascii_case("json")) {
        error.exit();
    }
    log::start(true, tracing::Level::ERROR);
    tracing::error!("{}", error.to_string().trim_start_matches("error: ").trim_end());
    ExitCode::from(error.exit_code() as u8)
}
