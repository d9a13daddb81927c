//! Collects the findings of one definition, within limits.

use crate::invisible::is_invisible;
use toolgate_model::{Finding, ScanRule};

const MOST_FINDINGS: usize = 20;
const EXCERPT_CHARS: usize = 160;
const PLACE_CHARS: usize = 300;
/// How much of the text before a fault its excerpt shows.
const LEAD_BYTES: usize = 24;

/// What a rule found in one string, at a byte offset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub rule: ScanRule,
    pub at: usize,
    pub withholds: bool,
}

impl Hit {
    pub fn sure(rule: ScanRule, at: usize) -> Self {
        Self { rule, at, withholds: true }
    }
}

#[derive(Default)]
pub(crate) struct Findings(pub Vec<Finding>);

impl Findings {
    /// Keeps one finding for each rule and place. Doubts never crowd out a reason to withhold.
    pub fn add(&mut self, hit: Hit, place: &str, text: &str) {
        let is_full = self.0.len() == MOST_FINDINGS;
        let last_doubt = self.0.iter().rposition(|finding| !finding.withholds);
        if is_full && (!hit.withholds || last_doubt.is_none()) {
            return;
        }
        let from = text.floor_char_boundary(hit.at.saturating_sub(LEAD_BYTES));
        let lead = if from > 0 { "…" } else { "" };
        let finding = Finding {
            rule: hit.rule,
            place: excerpt(place, PLACE_CHARS),
            excerpt: lead.to_owned() + &excerpt(&text[from..], EXCERPT_CHARS),
            withholds: hit.withholds,
        };
        let same = self.0.iter().position(|it| it.rule == hit.rule && it.place == finding.place);
        match same.or(last_doubt.filter(|_| is_full)) {
            Some(at) if hit.withholds && !self.0[at].withholds => self.0[at] = finding,
            Some(_) => {}
            None => self.0.push(finding),
        }
    }

    /// For a fault of form, where `what` explains it in place of an excerpt.
    pub fn explain(&mut self, rule: ScanRule, place: &str, what: &str) {
        self.add(Hit { rule, at: 0, withholds: rule != ScanRule::RepairedSchema }, place, what);
    }
}

/// A text as a finding would quote it, but uncut: on one line, invisible characters spelled out.
pub fn whole_excerpt(text: &str) -> String {
    excerpt(text, usize::MAX)
}

fn excerpt(text: &str, most: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == most || shown.len() / 3 > most => return shown + "…",
            '\n' | '\r' | '\t' => shown.push(' '),
            _ if is_invisible(c) => shown += &format!("<U+{:04X}>", u32::from(c)),
            _ => shown.push(c),
        }
    }
    shown
}
