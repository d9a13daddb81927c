//! `toolgate audit`

use super::{
    Session,
    api::decode,
    logs::{Destination, Range, Selection},
    output, parse,
};
use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, value::RawValue};
use toolgate_model::api::{
    AuditOutcome, AuditQuery, AuditRecord, ChainHead, Verification, VerifyQuery,
};

const HEADER: [&str; 7] = ["ENTRY", "TIME", "ACTOR", "FROM", "ACTION", "SUBJECT", "CHANGED"];
const CHANGE_CHARACTERS: usize = 80;

#[derive(Subcommand)]
pub enum Action {
    /// List changes, newest first
    List {
        #[command(flatten)]
        filters: Filters,
        /// How many at most [default: 50, or all with --json]
        #[arg(long, short = 'n', value_name = "N")]
        limit: Option<u64>,
    },
    /// Write every entry that matches, as JSON Lines or CSV
    Export {
        #[command(flatten)]
        filters: Filters,
        #[command(flatten)]
        to: Destination,
    },
    /// Check the whole chain, and name the first altered or missing entry
    Verify {
        /// What `audit head` printed earlier. The chain must still pass through it
        #[arg(long)]
        head: Option<String>,
    },
    /// Print the chain's head, to keep away from the database
    Head,
}

#[derive(Args)]
pub struct Filters {
    #[command(flatten)]
    range: Range,
    /// Only entries about this agent or its keys
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only entries made by this user, or about them
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only entries about this server
    #[arg(long, value_name = "SLUG")]
    server: Option<String>,
    /// Only entries about this tool, by the server's own name for it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only this action, such as server.add
    #[arg(long = "action", value_name = "ACTION")]
    kind: Option<String>,
    /// Only entries that ended this way
    #[arg(long, value_parser = parse::one_of::<AuditOutcome>(&["ok", "refused", "failed"]))]
    outcome: Option<AuditOutcome>,
}

impl Filters {
    fn select(self) -> Selection<AuditQuery> {
        let Self { range, agent, user, server, tool, kind: action, outcome } = self;
        let (since, until, rest) = (range.since, range.until, AuditQuery::default());
        let query = AuditQuery { since, until, agent, user, server, tool, action, outcome, ..rest };
        Selection { log: "audit", range, query }
    }
}

pub(super) async fn run(session: &Session, action: Action) -> Result<()> {
    match action {
        Action::List { filters, limit } => filters.select().list(session, limit, HEADER, row).await,
        Action::Export { filters, to } => filters.select().export(session, to).await,
        Action::Verify { head } => verify(session, head).await,
        Action::Head => {
            let reply = session.api.outside_teams().get(&["audit", "head"]).await?;
            session.show(reply, |ChainHead { head }| output::line(&head))
        }
    }
}

pub(super) async fn walk_chain(api: &super::Api, head: Option<String>) -> Result<Verification> {
    let (mut query, mut entries, mut head_expired) = (VerifyQuery { head, cursor: None }, 0, false);
    loop {
        let part: Verification = decode(api.query(&["audit", "verify"], &query).await?)?;
        (entries, head_expired) = (entries + part.entries, head_expired || part.head_expired);
        if part.next_cursor.is_none() {
            return Ok(Verification { entries, head_expired, ..part });
        }
        query.cursor = part.next_cursor;
    }
}

async fn verify(session: &Session, head: Option<String>) -> Result<()> {
    let api = session.api.outside_teams();
    let walk = walk_chain(&api, head);
    let verdict = output::with_progress("Verifying the audit log", walk).await?;
    if session.json {
        output::json(&serde_json::to_value(&verdict)?)?;
    }
    if let Some(fault) = verdict.fault {
        bail!("{} (code: {})", fault.message, output::word(&fault.code));
    }
    if verdict.head_expired {
        output::note("warning: retention has dropped that head's entry, so it was not compared.");
    }
    if session.json {
        return Ok(());
    }
    output::line("The audit log is intact.")?;
    output::fields(&[
        ("Entries", verdict.entries.to_string()),
        ("Expired", verdict.dropped_through.map(|last| format!("1 to {last}")).unwrap_or_default()),
        ("Head", verdict.head.unwrap_or_default()),
    ])
}

fn row(entry: AuditRecord) -> [String; 7] {
    let action = match entry.outcome {
        AuditOutcome::Ok => entry.action,
        outcome => format!("{} ({})", entry.action, output::word(&outcome)),
    };
    [
        entry.number,
        output::time(entry.time),
        entry.actor,
        entry.source.unwrap_or_else(|| "-".to_owned()),
        action,
        entry.subject,
        output::shortened(&changed(&entry.before, &entry.after), CHANGE_CHARACTERS),
    ]
}

/// The fields that an edit changed, with their values where those are plain.
fn changed(before: &RawValue, after: &RawValue) -> String {
    let [before, after]: [Value; 2] =
        [before, after].map(|state| serde_json::from_str(state.get()).unwrap_or_default());
    let (Some(_), Some(fields)) = (before.as_object(), after.as_object()) else {
        return String::new();
    };
    let is_plain = |value: &Value| !value.is_object() && !value.is_array();
    let differing = fields.iter().filter(|(name, new)| before[name.as_str()] != **new);
    output::joined(differing.map(|(name, new)| match &before[name.as_str()] {
        old if is_plain(old) && is_plain(new) => format!("{name}: {old} → {new}"),
        _ => name.clone(),
    }))
}
