//! Scan results and diffs, for a person to read.

use crate::cli::output::{self, line, word};
use anyhow::Result;
use toolgate_model::{
    DefinitionChange, DefinitionKind, FieldChange, Finding, ScanState, ScanSummary, SnapshotId,
    Suspension, api::ServerDetail,
};

pub(super) fn state(scan: &ScanSummary) -> &'static str {
    match scan.state {
        ScanState::NotScanned => "Not scanned yet",
        ScanState::Passed => "Passed",
        ScanState::Failed => "Failed",
    }
}

pub(super) fn summary(scan: &ScanSummary) -> String {
    let counts = [(scan.withheld, "withheld"), (scan.waived, "waived")];
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}"));
    output::joined(
        [state(scan).to_owned()].into_iter().chain(scan.at.map(output::time)).chain(counts),
    )
}

/// The accepted definitions that have findings.
pub(super) fn flagged(detail: &ServerDetail) -> Result<()> {
    for one in detail.flagged.iter().filter(|one| !one.findings.is_empty()) {
        let verdict = match &one.waiver {
            Some(waiver) => format!("Waived by {} on {}", waiver.by, output::time(waiver.at)),
            None if one.withheld => "Withheld".to_owned(),
            None => "Offered with findings".to_owned(),
        };
        line(&format!("\n{verdict}: {}", title(one.kind, &one.name)))?;
        findings(&one.findings)?;
        let (slug, print) = (&detail.server.slug, &one.fingerprint);
        match &one.waiver {
            Some(waiver) => {
                output::fields(&[("  Reason:", waiver.reason.clone())])?;
                line(&format!("  To withhold it again: toolgate server unwaive {slug} {print}"))?;
            }
            None if one.withheld && one.findings.iter().all(Finding::is_waivable) => {
                line(&format!("  To offer it anyway: toolgate server waive {slug} {print}"))?;
            }
            None => {}
        }
    }
    Ok(())
}

pub(super) fn changes(all: &[DefinitionChange]) -> Result<()> {
    for one in all {
        let effect = one.effect.map(|effect| format!(" ({})", word(&effect))).unwrap_or_default();
        line(&format!("{} {}{effect}", word(&one.change), title(one.kind, &one.name)))?;
        fields(&one.fields)?;
        findings(&one.findings)?;
        if let Some(print) = one.fingerprint.as_ref().filter(|_| one.withheld) {
            line(&format!(
                "  It fails the scan, and is withheld if accepted. Fingerprint: {print}"
            ))?;
        }
        if let Some(why) = &one.suspension {
            suspension(why, why.fields != one.fields)?;
        }
    }
    Ok(())
}

fn suspension(suspension: &Suspension, has_changed_since: bool) -> Result<()> {
    let cause = suspension.cause.in_words();
    line(&format!("  It is suspended since {}, when {cause}.", output::time(suspension.at)))?;
    if has_changed_since {
        line("  The change then was:")?;
        fields(&suspension.fields)?;
        findings(&suspension.findings)?;
    }
    Ok(())
}

pub(super) fn how_to_decide(slug: &str, snapshot: &SnapshotId) -> Result<()> {
    line(&format!(
        "\nAgents see none of this until it is accepted.\n  \
         Exactly what is shown:  toolgate server accept {slug} {snapshot} [--tool NAME]...\n  \
         None of it:             toolgate server reject {slug} {snapshot}\n  \
         Whatever it has then:   toolgate server sync {slug} --accept"
    ))
}

fn title(kind: DefinitionKind, name: &str) -> String {
    match kind {
        DefinitionKind::Instructions | DefinitionKind::Capabilities => word(&kind),
        _ => format!("{} {}", word(&kind).replace('_', " "), shown(name)),
    }
}

fn fields(all: &[FieldChange]) -> Result<()> {
    for field in all {
        line(&format!("  {}", shown(&field.pointer)))?;
        for (sign, text) in [('-', &field.before), ('+', &field.after)] {
            text.iter().try_for_each(|text| line(&format!("    {sign} {}", shown(text))))?;
        }
    }
    Ok(())
}

fn findings(all: &[Finding]) -> Result<()> {
    all.iter().try_for_each(|Finding { rule, place, excerpt, .. }| {
        let place = if place.is_empty() { String::new() } else { format!(" at {}", shown(place)) };
        line(&format!("  ! {}{place}: {}", word(rule), shown(excerpt)))
    })
}

pub(super) fn shown(text: &str) -> String {
    output::one_line(&toolgate_scan::whole_excerpt(text))
}
