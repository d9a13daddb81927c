//! A benchmark rig for MCP gateways: a mock upstream and a load generator.
//!
//! It shares no code with the gateway, so a change there can't move the yardstick.

mod catalogs;
mod fixtures;
mod load;
mod upstream;

use anyhow::{Context, Result};
use hyper::header::{HeaderName, HeaderValue};

/// The last protocol revision with `initialize` and sessions.
const LEGACY: &str = "2025-11-25";
/// The stateless protocol revision.
const MODERN: &str = "2026-07-28";
const IDENTITY: &str = r#"{"name":"rig","version":"0.1.0"}"#;

type Header = (HeaderName, HeaderValue);

/// A mock MCP server and a load generator. Each runs on one thread, on loopback only.
#[derive(clap::Parser)]
pub enum Rig {
    /// Serves MCP over Streamable HTTP and prints its port. Under /sse, replies are event streams;
    /// each /catalog/NUMBER has tools of its own.
    Upstream(upstream::http::Options),
    /// Serves MCP on standard input and output.
    Stdio,
    /// Keeps one call in flight on each connection, checks each reply and prints a JSON report.
    Load(Box<load::Options>),
}

impl Rig {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Upstream(options) => upstream::http::serve(options).await,
            Self::Stdio => upstream::stdio::serve(),
            Self::Load(options) => load::run(*options).await,
        }
    }
}

fn parse_header(line: &str) -> Result<Header> {
    let (name, value) = line.split_once(':').context("a header has the form 'Name: value'")?;
    Ok((name.trim().parse()?, value.trim().parse()?))
}
