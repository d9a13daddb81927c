//! What the commands on both logs share: a span of time, listing and exporting.

use super::{Api, Session, output, parse, whole_file::WholeFile};
use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};
use toolgate_model::api::{ExportFormat, ExportQuery};

const TABLE_ROWS: u64 = 50;

#[derive(Args)]
pub struct Range {
    /// At or after this, such as 2h or 2027-01-31T09:00
    #[arg(long, value_name = "WHEN", value_parser = parse::past)]
    pub since: Option<Timestamp>,
    /// Before this
    #[arg(long, value_name = "WHEN", value_parser = parse::past)]
    pub until: Option<Timestamp>,
    /// The whole installation's log, for platform admins
    #[arg(long, conflicts_with = "team")]
    pub all_teams: bool,
}

#[derive(Args)]
pub struct Destination {
    /// [default: csv if the file's name ends in .csv, or else jsonl]
    #[arg(long, value_parser = parse::one_of::<ExportFormat>(&["jsonl", "csv"]))]
    format: Option<ExportFormat>,
    /// Write to this file, which appears only once the export is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
}

/// One of the logs, and which of its records are wanted.
pub(super) struct Selection<Q> {
    pub(super) log: &'static str,
    pub(super) range: Range,
    pub(super) query: Q,
}

impl<Q: Serialize> Selection<Q> {
    fn api(&self, session: &Session) -> Api {
        if self.range.all_teams { session.api.outside_teams() } else { session.api.clone() }
    }

    pub(super) async fn list<T: DeserializeOwned, const N: usize>(
        &self,
        session: &Session,
        limit: Option<u64>,
        header: [&str; N],
        row: impl Fn(T) -> [String; N],
    ) -> Result<()> {
        let mut rows = Vec::new();
        let each = |item: serde_json::Value| {
            let team = self.range.all_teams.then(|| item["team"].as_str().unwrap_or("-").into());
            session.show(item, |record| {
                rows.push(team.into_iter().chain(row(record)).collect::<Vec<String>>());
                Ok(())
            })
        };
        let most = limit.or((!session.json).then_some(TABLE_ROWS));
        self.api(session).for_each(&[self.log], &self.query, most, each).await?;
        if rows.is_empty() {
            return session.confirm("Nothing matches.");
        }
        let is_cut = limit.is_none() && rows.len() as u64 == TABLE_ROWS;
        output::columns(self.range.all_teams.then_some("TEAM").into_iter().chain(header), rows)?;
        if is_cut {
            output::note(&format!("These are the newest {TABLE_ROWS}. Pass --limit for more."));
        }
        Ok(())
    }

    pub(super) async fn export(&self, session: &Session, to: Destination) -> Result<()> {
        let path = to.output.filter(|path| path != "-").map(|path| parse::with_home(&path));
        let is_csv =
            |path: &PathBuf| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("csv"));
        let format = to.format.or(path.as_ref().is_some_and(is_csv).then_some(ExportFormat::Csv));
        let download = async |write: &mut dyn FnMut(&[u8]) -> Result<()>| {
            let (api, mut is_whole) = (self.api(session), true);
            let each = |bytes: &[u8]| {
                is_whole = bytes.last().map_or(is_whole, |last| *last == b'\n');
                write(bytes)
            };
            let query = (&self.query, &ExportQuery { format });
            api.download(&[self.log, "export"], query, each).await?;
            ensure!(is_whole, "The export ends inside a record, so it is incomplete. Try again.");
            Ok(())
        };
        match path {
            Some(path) => {
                let mut file = WholeFile::create(&path)?;
                download(&mut |bytes| file.write(bytes)).await?;
                file.finish()
            }
            None if io::stdout().is_terminal() => download(&mut escaped_lines()).await,
            None => download(&mut output::bytes).await,
        }
    }
}

fn escaped_lines() -> impl FnMut(&[u8]) -> Result<()> {
    let mut pending = Vec::new();
    move |bytes| {
        pending.extend_from_slice(bytes);
        let end = pending.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        let whole: Vec<u8> = pending.drain(..end).collect();
        String::from_utf8_lossy(&whole).lines().try_for_each(output::line)
    }
}
