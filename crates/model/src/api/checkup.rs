//! What `toolgate doctor` reports.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What the node that answers finds, about itself and the whole installation.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Checkup {
    pub version: String,
    pub installation: Installation,
    /// Null unless the operator has set it.
    pub public_base_url: Option<String>,
    pub checks: Vec<Diagnosis>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Installation {
    /// The same on every node of one database. It is no secret.
    pub id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Diagnosis {
    /// A stable name for what was checked.
    pub check: String,
    pub level: DiagnosisLevel,
    pub message: String,
    /// What to do, if the message does not end with that.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosisLevel {
    Ok,
    /// The installation works, and something deserves a look.
    Warning,
    Fault,
}

impl Diagnosis {
    pub fn ok(check: &str, message: impl ToString) -> Self {
        let (check, message) = (check.to_owned(), message.to_string());
        Self { check, level: DiagnosisLevel::Ok, message, fix: None }
    }

    pub fn warning(check: &str, message: impl ToString, fix: impl ToString) -> Self {
        let (level, fix) = (DiagnosisLevel::Warning, Some(fix.to_string()));
        Self { level, fix, ..Self::ok(check, message) }
    }

    pub fn fault(check: &str, message: impl ToString, fix: impl ToString) -> Self {
        Self { level: DiagnosisLevel::Fault, ..Self::warning(check, message, fix) }
    }

    /// For an error, which gives its own next step.
    pub fn failed(check: &str, error: impl std::fmt::Display) -> Self {
        Self { level: DiagnosisLevel::Fault, ..Self::ok(check, format!("{error:#}")) }
    }
}

/// What only the binary knows about the machine that it runs on. Both checks block.
pub trait Machine: Send + Sync {
    fn public_base_url(&self) -> Option<String>;
    fn examine(&self) -> Vec<Diagnosis>;
    /// Why a stdio server's program could not start.
    fn obstacle_to(&self, program: &str, confined: bool) -> Option<String>;
}
