//! `toolgate approval`

use super::{
    Session,
    output::{self, time, word},
    parse::{one_of, seconds},
};
use anyhow::Result;
use clap::Subcommand;
use toolgate_model::{
    api::{ApprovalDetail, ApprovalQuery, ApprovalState, ApprovalView, Approve, Deny},
    visible,
};

const STATES: &[&str] =
    &["pending", "approved", "denied", "expired", "withdrawn", "running", "ran", "outcome_unknown"];

#[derive(Subcommand)]
pub enum Action {
    /// List the calls that await a decision, newest first
    List {
        /// List those in this state instead
        #[arg(long, value_parser = one_of::<ApprovalState>(STATES))]
        state: Option<ApprovalState>,
        /// List those in any state
        #[arg(long, conflicts_with = "state")]
        all: bool,
        /// List the approvals that still cover later calls
        #[arg(long)]
        standing: bool,
        /// Only this agent's
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Only this user's: an email address, or an application's own id
        #[arg(long)]
        user: Option<String>,
    },
    /// Show a held call with its exact arguments
    Show { id: String },
    /// Let a held call run once
    Approve {
        id: String,
        /// Also let this caller use this tool with any arguments for this long, such as 1h
        #[arg(long = "for", value_name = "LENGTH", value_parser = seconds)]
        for_seconds: Option<u64>,
    },
    /// Refuse a held call
    Deny {
        id: String,
        /// The agent receives it
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// End what `approve --for` allowed
    Revoke { id: String },
}

pub(super) async fn run(session: &Session, action: Action) -> Result<()> {
    let api = &session.api;
    let (reply, done) = match action {
        Action::List { state, all, standing, agent, user } => {
            let state = state.or((!all && !standing).then_some(ApprovalState::Pending));
            let standing = standing.then_some(true);
            let query = ApprovalQuery { state, standing, agent, user, ..ApprovalQuery::default() };
            return list(session, &query).await;
        }
        Action::Show { id } => return session.show(api.get(&["approvals", &id]).await?, show),
        Action::Approve { id, for_seconds } => {
            let reply = api.post(&["approvals", &id, "approve"], &Approve { for_seconds }).await?;
            (reply, "Approved")
        }
        Action::Deny { id, reason } => {
            (api.post(&["approvals", &id, "deny"], &Deny { reason }).await?, "Denied")
        }
        Action::Revoke { id } => {
            (api.trigger(&["approvals", &id, "revoke"]).await?, "Ended the standing approval of")
        }
    };
    session.show(reply, |approval| confirm(done, &approval))
}

fn confirm(done: &str, approval: &ApprovalView) -> Result<()> {
    let ApprovalView { tool, server, agent, .. } = approval;
    output::line(&format!("{done} {} on {server} for {agent}.", output::one_line(&visible(tool))))?;
    if let Some(until) = approval.standing_until {
        output::line(&format!("This caller may use the tool unasked until {}.", time(until)))?;
    }
    if approval.state == ApprovalState::Approved {
        output::line("The call runs when the agent repeats or resumes it.")?;
    }
    Ok(())
}

async fn list(session: &Session, query: &ApprovalQuery) -> Result<()> {
    let row = |approval: ApprovalView| {
        [
            approval.id.to_string(),
            word(&approval.state),
            approval.agent.clone(),
            visible(&approval.user_name().unwrap_or_default()),
            approval.server.to_string(),
            visible(&approval.tool),
            time(approval.standing_until.unwrap_or(approval.expires_at)),
        ]
    };
    let if_empty = match query.state {
        Some(ApprovalState::Pending) => "No call awaits a decision. --all lists earlier ones.",
        _ => "No approvals match.",
    };
    let header = ["ID", "STATE", "AGENT", "USER", "SERVER", "TOOL", "UNTIL"];
    session.list_where(&["approvals"], query, header, row, if_empty).await
}

fn show(ApprovalDetail { approval, arguments, .. }: ApprovalDetail) -> Result<()> {
    let text = |text: Option<String>| visible(&text.unwrap_or_default());
    output::fields(&[
        ("Approval", approval.id.to_string()),
        ("State", word(&approval.state)),
        ("Tool", visible(&approval.tool)),
        ("Server", approval.server.to_string()),
        ("User", text(approval.user_name())),
        ("Agent", approval.agent),
        ("Thread", text(approval.thread)),
        ("Asked", time(approval.created_at)),
        ("Expires", time(approval.expires_at)),
        ("Decided by", text(approval.decided_by)),
        ("Reason", text(approval.reason)),
        ("Stands until", approval.standing_until.map(time).unwrap_or_default()),
        ("Link", approval.link),
    ])?;
    output::line(&match arguments {
        Some(arguments) => format!("\nArguments:\n{}", visible(&arguments)),
        None => "\nThe arguments are no longer kept.".into(),
    })
}
