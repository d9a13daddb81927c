//! Reading, checking and exporting the logs, and how long they are kept.

use super::common::nullable;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::num::NonZeroU16;
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditOutcome {
    /// The change was made.
    Ok,
    /// The request was not allowed or not valid.
    Refused,
    /// A server or the gateway failed.
    Failed,
}

/// One change, or one attempt at a change. Names are those at the time.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditRecord {
    /// The entry's place in the chain, which all teams share.
    pub number: String,
    #[schema(value_type = String, format = DateTime)]
    pub time: Timestamp,
    /// Null once the team has been removed.
    pub team: Option<String>,
    pub team_id: String,
    pub actor: String,
    /// The address that the request came from.
    pub source: Option<String>,
    /// Such as `server.add`.
    pub action: String,
    pub outcome: AuditOutcome,
    pub subject: String,
    pub subject_id: String,
    #[schema(value_type = Value)]
    pub before: Box<RawValue>,
    #[schema(value_type = Value)]
    pub after: Box<RawValue>,
    /// Hexadecimal.
    pub hash: String,
}

/// Which entries to list. Every filter that is given must match exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditQuery {
    /// Entries made at or after this time.
    #[param(value_type = Option<String>, format = DateTime)]
    pub since: Option<Timestamp>,
    /// Entries made before this time.
    #[param(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
    /// Entries about the agent of this name, its keys or its servers.
    pub agent: Option<String>,
    /// Entries made by this user, or about them.
    pub user: Option<String>,
    /// Entries about the server with this slug, or about its use.
    pub server: Option<String>,
    /// Entries that grant, withdraw or redefine a tool, by the server's own name for it.
    pub tool: Option<String>,
    /// Such as `server.add`.
    pub action: Option<String>,
    #[param(inline)]
    pub outcome: Option<AuditOutcome>,
    /// The most entries on a page: 100 by default, 1,000 at most.
    pub limit: Option<u32>,
    /// The `next_cursor` of the previous page. Pages run from the newest entry to the oldest.
    pub cursor: Option<String>,
}

/// The newest entry of the chain. Keep it away from the database, and verify against it later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChainHead {
    /// The entry's number, a colon, and its hash.
    pub head: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct VerifyQuery {
    /// A head that was exported earlier, which the chain must still pass through.
    pub head: Option<String>,
    /// The `next_cursor` of the previous reply. Give the same `head` again with it.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Verification {
    /// True only once the whole chain has been checked, and nothing is wrong.
    pub intact: bool,
    /// A long chain takes several requests. Null once there is a verdict.
    pub next_cursor: Option<String>,
    /// How many entries this request found in order.
    pub entries: u64,
    /// The first thing that is wrong.
    pub fault: Option<ChainFault>,
    /// The present head, if the log is intact.
    pub head: Option<String>,
    /// The number of the last entry that retention dropped.
    pub dropped_through: Option<String>,
    /// Retention has dropped the entry of the head that was given, so it was not compared.
    pub head_expired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChainFault {
    pub code: FaultKind,
    /// The entry's number, if the fault is in one.
    pub number: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    EntryAltered,
    EntryMissing,
    EntryInserted,
    HeadForged,
    HeadDiffers,
    RetentionForged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Jsonl,
    Csv,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    /// `jsonl` by default.
    #[param(inline)]
    pub format: Option<ExportFormat>,
}

/// For how many days each log keeps a record. Null keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Retention {
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub calls_days: Option<NonZeroU16>,
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub audit_days: Option<NonZeroU16>,
    /// Kept here too, since the audit entry that says so expires.
    pub changed_by: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub changed_at: Option<Timestamp>,
}

/// A field that is left out stays as it is, and null keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RetentionEdit {
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub calls_days: Option<Option<NonZeroU16>>,
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub audit_days: Option<Option<NonZeroU16>>,
}
