//! A closed-loop load generator: one call in flight on each connection.
//!
//! Connections shake hands, warm up and fall quiet before the clock starts, and are drained before
//! it stops. The first call that fails ends the run.

mod callers;
mod client;
mod dial;
mod plan;
mod reply;

use crate::{Header, LEGACY, MODERN, parse_header};
use anyhow::{Context, Result};
use client::Client;
use plan::{Plan, Scenario};
use serde_json::json;
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};
use tokio::{task::JoinSet, time::timeout};

const CALL_WAIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// On loopback, such as http://127.0.0.1:8000/mcp.
    #[arg(long)]
    url: hyper::Uri,
    /// The PEM certificate to trust, for an https URL.
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// A JSON list of `key` and `tools`. Each `echo` takes one key, and one of its tools.
    #[arg(long, value_name = "FILE")]
    callers: Option<PathBuf>,
    #[arg(long, value_parser = parse_header, value_name = "'NAME: VALUE'")]
    header: Vec<Header>,
    /// What the gateway puts before a tool's name.
    #[arg(long, default_value = "")]
    prefix: String,
    #[arg(long, default_value = MODERN, value_parser = [MODERN, LEGACY])]
    protocol: String,
    #[arg(long, default_value = "echo")]
    scenario: Scenario,
    /// Calls the tool through `tool_call`.
    #[arg(long)]
    deferred: bool,
    /// Bytes for `blob` and `measure`, milliseconds for `wait`, the tools for `list` and `search`.
    #[arg(long, default_value_t = 0)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    connections: usize,
    /// The most calls in flight; the other connections stay open, and wait their turn.
    #[arg(long)]
    at_once: Option<usize>,
    #[arg(long, default_value_t = 0.2, value_name = "SECONDS")]
    warmup: f64,
    #[arg(long, default_value_t = 1.0)]
    seconds: f64,
    /// Prints a line after the warm-up, and waits for a line of input both then and after the
    /// report, so that the caller can read counters while every connection is open and quiet.
    #[arg(long)]
    pause: bool,
}

pub async fn run(options: Options) -> Result<()> {
    let plan: &Plan = Box::leak(Box::new(Plan::new(&options)?));
    let clients = (0..options.connections).map(|number| Client::new(plan, number)).collect();
    let (clients, warmup) = phase(clients, Duration::try_from_secs_f64(options.warmup)?).await?;
    if options.pause {
        println!("warm");
        std::io::stdin().read_line(&mut String::new())?;
    }

    let started = Instant::now();
    let (_clients, mut latencies_us) =
        phase(clients, Duration::try_from_secs_f64(options.seconds)?).await?;
    let seconds = started.elapsed().as_secs_f64();
    latencies_us.sort_unstable();
    let calls = latencies_us.len();
    let percentile = |percent: usize| latencies_us.get(calls * percent / 100);
    let report = json!({
        "calls": calls,
        "warmup_calls": warmup.len(),
        "calls_per_s": (calls as f64 / seconds).round(),
        "p50_us": percentile(50),
        "p99_us": percentile(99),
    });
    println!("{report}");
    if options.pause {
        std::io::stdin().read_line(&mut String::new())?;
    }
    Ok(())
}

/// Runs every client for `length`, and at least once. Returns them with each call's latency.
async fn phase(clients: Vec<Client>, length: Duration) -> Result<(Vec<Client>, Vec<u64>)> {
    let end = Instant::now() + length;
    let mut tasks: JoinSet<_> = clients.into_iter().map(|client| drive(client, end)).collect();
    let (mut clients, mut all_latencies_us) = (Vec::new(), Vec::new());
    while let Some(result) = tasks.join_next().await {
        let (client, latencies_us) = result??;
        clients.push(client);
        all_latencies_us.extend(latencies_us);
    }
    Ok((clients, all_latencies_us))
}

async fn drive(mut client: Client, end: Instant) -> Result<(Client, Vec<u64>)> {
    let mut latencies_us = Vec::new();
    loop {
        let _turn = client.plan.turns.acquire().await?;
        let sent = Instant::now();
        timeout(CALL_WAIT, client.step()).await.context("a call timed out")??;
        let answered = Instant::now();
        latencies_us.push((answered - sent).as_micros() as u64);
        if answered >= end {
            return Ok((client, latencies_us));
        }
    }
}
