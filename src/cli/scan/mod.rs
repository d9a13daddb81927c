//! `toolgate scan`: the gateway's scanner, with no gateway running.

mod file;
mod remote;

use super::{output, server::SECRETS_HELP};
use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use std::process::ExitCode;
use toolgate_model::{Definition, Definitions};
use toolgate_scan::{Report, Verdict, effect, scan};

const WITHHELD: u8 = 1;
const UNREADABLE: u8 = 2;

#[derive(Args)]
#[command(after_help = format!(
    "Exits with 1 if anything is withheld, and with 2 if the input can't be read.\n\n{SECRETS_HELP}"
))]
pub struct Options {
    /// A server's URL, or a file (- for standard input) with a tools/list reply, its result or an array of tools
    #[arg(value_name = "FILE|URL")]
    source: String,
    /// Send a header to the server
    #[arg(long, short = 'H', value_name = "'Name: value'")]
    header: Vec<String>,
    /// Print one object a line for each tool, in order
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    outbound: crate::serve::OutboundOptions,
}

/// Returns the exit status.
pub async fn run(options: Options) -> ExitCode {
    match judge(&options).await {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => WITHHELD.into(),
        Err(error) => {
            super::report(Err(error));
            UNREADABLE.into()
        }
    }
}

/// Whether everything passed.
async fn judge(options: &Options) -> Result<bool> {
    let scheme = options.source.split_once("://").map(|(scheme, _)| scheme.to_lowercase());
    let (definitions, left_out) = if matches!(scheme.as_deref(), Some("http" | "https")) {
        let outbound = options.outbound.read()?;
        let inspection = remote::inspect(&options.source, &options.header, &outbound).await?;
        (inspection.definitions, inspection.warnings)
    } else {
        ensure!(options.header.is_empty(), "--header is for a URL. Leave it out to scan a file.");
        (Definitions { tools: file::read(&options.source)?, ..Definitions::default() }, Vec::new())
    };
    let report = scan(&definitions);
    output::warnings(&left_out);
    // A reader that leaves early must not turn a failed scan into a pass.
    match print(&definitions, &report, options.json) {
        Err(error) if !error.is::<output::ReaderLeft>() => return Err(error),
        _ => {}
    }
    let mut verdicts = report.tools.iter().chain(others(&definitions, &report).map(|it| it.1));
    Ok(left_out.is_empty() && !verdicts.any(Verdict::withholds))
}

/// What a server advertises besides tools, each with a label.
fn others<'a>(
    definitions: &'a Definitions,
    report: &'a Report,
) -> impl Iterator<Item = (String, &'a Verdict)> {
    let labelled = |kind: &'static str, list: &'a [Definition], verdicts: &'a [Verdict]| {
        list.iter().map(move |it| format!("{kind} {}", it.name)).zip(verdicts)
    };
    labelled("prompt", &definitions.prompts, &report.prompts)
        .chain(labelled(
            "resource template",
            &definitions.resource_templates,
            &report.resource_templates,
        ))
        .chain([("instructions".to_owned(), &report.instructions)])
}

fn print(definitions: &Definitions, report: &Report, as_json: bool) -> Result<()> {
    for (tool, verdict) in definitions.tools.iter().zip(&report.tools) {
        if as_json {
            output::json(&json!({
                "name": tool.name,
                "verdict": word(verdict),
                "effect": effect(tool),
                "findings": verdict.findings,
            }))?;
        } else {
            described(&tool.name, verdict).try_for_each(|line| output::line(&line))?;
        }
    }
    for (label, verdict) in others(definitions, report) {
        for line in described(&label, verdict) {
            if as_json { output::note(&line) } else { output::line(&line)? }
        }
    }
    if as_json {
        return Ok(());
    }
    let withheld = report.tools.iter().filter(|verdict| verdict.withholds()).count();
    output::line(&format!(
        "Scanned {}: {withheld} withheld.",
        output::counted(report.tools.len(), "tool")
    ))
}

fn word(verdict: &Verdict) -> &'static str {
    if verdict.withholds() { "withheld" } else { "pass" }
}

/// No lines for what has no findings.
fn described(label: &str, verdict: &Verdict) -> impl Iterator<Item = String> {
    let heading = (!verdict.findings.is_empty()).then(|| format!("{label}: {}", word(verdict)));
    let findings = verdict.findings.iter().map(|finding| {
        let weight = if finding.withholds { "" } else { " (note)" };
        let place =
            if finding.place.is_empty() { String::new() } else { format!(" at {}", finding.place) };
        format!("  {}{weight}{place}: {}", output::word(&finding.rule), finding.excerpt)
    });
    heading.into_iter().chain(findings).map(|line| output::one_line(&line))
}
