//! Toolgate, a self-hosted MCP gateway.

mod cli;
mod connect;
mod demo;
mod serve;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: toolgate_listener::Recycler = toolgate_listener::Recycler;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gateway
    Serve(Box<serve::Options>),
    /// Connect a client that only speaks stdio to the gateway
    Connect(connect::Options),
    /// Check tool definitions for poisoning, without a gateway
    Scan(cli::scan::Options),
    #[command(flatten)]
    Client(cli::Command),
    /// Print a shell's completion script
    Completions(cli::completions::Options),
    /// The demo's notes server, on stdio
    #[command(hide = true)]
    DemoNotes,
}

fn main() -> ExitCode {
    if let Some(code) = toolgate_sandbox::run_if_supervisor() {
        return code;
    }
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return serve::report_misuse(&error),
    };
    cli::report(match arguments.command {
        Command::Serve(options) => {
            return options.logging.around(|| block_on(serve::run(*options)));
        }
        Command::Connect(options) => block_on(connect::run(options)),
        Command::Scan(options) => match block_on(async { Ok(cli::scan::run(options).await) }) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Command::Client(command) => block_on(cli::run(command)),
        Command::Completions(options) => cli::completions::run(&options, &Arguments::command()),
        Command::DemoNotes => demo::serve_notes(),
    })
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A blocking read of standard input or a slow name lookup must not delay the exit.
    runtime.shutdown_background();
    result
}
