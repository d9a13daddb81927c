//! The fields of a record, and the numbers under which their columns are stored.

use super::Damaged;
use jiff::Timestamp;
use toolgate_model::{CallEntry, Outcome, Whose, api::CallRecord};

/// An entry stores the position, a block the name. Add at the end only.
pub(super) const OUTCOMES: [(Outcome, &str); 8] = [
    (Outcome::Ok, "ok"),
    (Outcome::Error, "error"),
    (Outcome::Refused, "refused"),
    (Outcome::Failed, "failed"),
    (Outcome::Unknown, "unknown"),
    (Outcome::Cancelled, "cancelled"),
    (Outcome::Running, "running"),
    (Outcome::Held, "held"),
];

/// A field that holds text. The order is stored: add at the end only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// The run of the process that took the call.
    Run,
    Outcome,
    AgentId,
    Agent,
    ServerId,
    Server,
    KeyId,
    User,
    Thread,
    Method,
    Tool,
    Code,
    Credential,
    Approval,
}

/// A field that holds an integer. The order is stored: add at the end only.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// With the run, this identifies the call.
    Call,
    StartedUs,
    DurationUs,
    RequestBytes,
    ReplyBytes,
}

impl Label {
    pub const COUNT: usize = Self::Approval as usize + 1;

    pub fn of_outcome(outcome: Outcome) -> &'static str {
        let listed = OUTCOMES.iter().find(|(listed, _)| *listed == outcome);
        listed.expect("every outcome is listed").1
    }

    pub fn outcome_named(name: &str) -> Option<Outcome> {
        OUTCOMES.iter().find(|(_, listed)| *listed == name).map(|(outcome, _)| *outcome)
    }
}

impl Number {
    pub const COUNT: usize = Self::ReplyBytes as usize + 1;
    /// Labels are stored under numbers from 0, integers under numbers from here.
    pub(super) const FIRST_COLUMN: usize = 40;
}

/// A set of columns: bit `n` stands for the column stored under `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fields(pub i64);

impl Fields {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(i64::MAX);

    pub fn of_labels(labels: impl Iterator<Item = Label>) -> Self {
        Self(labels.fold(0, |bits, label| bits | 1 << label as u32))
    }

    pub fn with(self, number: Number) -> Self {
        Self(self.0 | 1 << (Number::FIRST_COLUMN + number as usize))
    }
}

/// One record, as a value for each field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    pub labels: [&'a str; Label::COUNT],
    pub numbers: [u64; Number::COUNT],
}

impl<'a> Row<'a> {
    pub fn new(run: &'a str, entry: &CallEntry<'a>) -> Self {
        // A wildly wrong clock must not make a record that can't be shown.
        let started_us = entry.started_us.clamp(0, Timestamp::MAX.as_microsecond()) as u64;
        Self {
            labels: [
                run,
                Label::of_outcome(entry.outcome),
                entry.agent_id,
                entry.agent,
                entry.server_id,
                entry.server,
                entry.key_id,
                entry.user,
                entry.thread,
                entry.method,
                entry.tool,
                entry.code,
                entry.credential,
                entry.approval,
            ],
            numbers: [
                entry.number,
                started_us,
                entry.duration_us,
                entry.request_bytes,
                entry.reply_bytes,
            ],
        }
    }

    pub fn label(&self, label: Label) -> &'a str {
        self.labels[label as usize]
    }

    pub fn number(&self, number: Number) -> u64 {
        self.numbers[number as usize]
    }

    pub fn to_record(self, sequence: Option<i64>) -> Result<CallRecord, Damaged> {
        let text = |label| self.label(label).to_owned();
        let optional = |label| Some(text(label)).filter(|text| !text.is_empty());
        let outcome = Label::outcome_named(self.label(Label::Outcome));
        let started_us = i64::try_from(self.number(Number::StartedUs)).map_err(|_| Damaged)?;
        Ok(CallRecord {
            id: format!("call-{}-{}", self.label(Label::Run), self.number(Number::Call)),
            time: Timestamp::from_microsecond(started_us).map_err(|_| Damaged)?,
            agent: text(Label::Agent),
            user: optional(Label::User),
            server: optional(Label::Server),
            tool: optional(Label::Tool),
            outcome: outcome.ok_or(Damaged)?,
            code: optional(Label::Code),
            method: text(Label::Method),
            duration_us: self.number(Number::DurationUs),
            request_bytes: self.number(Number::RequestBytes),
            reply_bytes: self.number(Number::ReplyBytes),
            agent_id: text(Label::AgentId),
            server_id: optional(Label::ServerId),
            key_id: optional(Label::KeyId),
            thread: optional(Label::Thread),
            credential: [Whose::Shared, Whose::User, Whose::Fallback, Whose::Agent]
                .into_iter()
                .find(|whose| whose.as_str() == self.label(Label::Credential)),
            approval: optional(Label::Approval),
            sequence: sequence.map(|sequence| sequence.to_string()),
        })
    }
}
