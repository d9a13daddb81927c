//! Finding entries, newest first.

use super::{entry::AuditEntry, event::topic, walk::STRETCH_BYTES};
use crate::StoreError;
use crate::config::{Store, columns::*};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde_json::value::{RawValue, to_raw_value};
use sqlx::{AnyConnection, AssertSqlSafe, Row};
use toolgate_model::TeamId;
use toolgate_model::api::{AuditQuery, AuditRecord, CallQuery, Page};

/// The entries from `since_us` on that come before `end`, a time and a number.
#[derive(Clone, Copy)]
struct Span {
    since_us: i64,
    end: (i64, i64),
}

impl Span {
    fn of(query: &AuditQuery) -> Result<Self> {
        let rounded_up = |time: Timestamp| (time.as_nanosecond() + 999).div_euclid(1000) as i64;
        let mut end = (query.until.map_or(i64::MAX, rounded_up), i64::MIN);
        if let Some(cursor) = &query.cursor {
            let place = cursor.split_once('_');
            let place = place.and_then(|(at, number)| at.parse().ok().zip(number.parse().ok()));
            let message = "`cursor` must be the `next_cursor` of a page of audit entries.";
            end = end.min(place.ok_or_else(|| StoreError::BadQuery(message.into()))?);
        }
        Ok(Self { since_us: query.since.map_or(i64::MIN, rounded_up), end })
    }
}

fn topics(team: Option<&TeamId>, query: &AuditQuery) -> Vec<String> {
    let outcome = query.outcome.as_ref().map(word);
    let filters = [
        ("team", team.map(TeamId::as_str)),
        ("agent", query.agent.as_deref()),
        ("user", query.user.as_deref()),
        ("server", query.server.as_deref()),
        ("tool", query.tool.as_deref()),
        ("action", query.action.as_deref()),
        ("outcome", outcome.as_deref()),
    ];
    filters.into_iter().filter_map(|(filter, value)| Some(topic(filter, value?))).collect()
}

/// The rarer a topic, the further back its thousandth entry lies. Neither planner knows that.
async fn rarest_first(
    sql: &mut AnyConnection,
    topics: Vec<String>,
    span: Span,
) -> Result<Vec<String>> {
    if topics.len() < 2 {
        return Ok(topics);
    }
    let mut ranked: Vec<(Option<i64>, String)> = Vec::new();
    for topic in topics {
        let query = sqlx::query_scalar(
            "SELECT at FROM audit_topics WHERE topic = $1 AND at <= $2
             ORDER BY at DESC LIMIT 1 OFFSET 1000",
        );
        ranked.push((query.bind(&topic).bind(span.end.0).fetch_optional(&mut *sql).await?, topic));
    }
    ranked.sort();
    Ok(ranked.into_iter().map(|(_, topic)| topic).collect())
}

/// Walks the first topic's index, and looks each other topic up. Topics are `$5` onwards.
fn statement(topics: usize) -> String {
    let (table, first) =
        if topics == 0 { ("audit_entries", "") } else { ("audit_topics", "topic = $5 AND") };
    let also = |place| {
        format!(
            " AND (SELECT 1 FROM audit_topics other
                   WHERE other.number = found.number AND other.topic = ${place}) = 1"
        )
    };
    let others: String = (6..5 + topics).map(also).collect();
    format!(
        "SELECT audit_entries.*, (SELECT name FROM teams WHERE teams.id = team_id) AS team
         FROM audit_entries WHERE number IN (
             SELECT number FROM {table} found
             WHERE {first} at >= $1 AND (at, number) < ($2, $3) {others}
             ORDER BY at DESC, number DESC LIMIT $4)
         ORDER BY at DESC, number DESC"
    )
}

/// Text that is no longer one line of JSON is shown as a string: it may be evidence.
fn state(text: &str) -> Box<RawValue> {
    let json = serde_json::from_str(text).ok().filter(|_| !text.contains(['\n', '\r']));
    json.unwrap_or_else(|| to_raw_value(text).expect("a string is JSON"))
}

fn record(entry: AuditEntry, team: Option<String>) -> AuditRecord {
    let AuditEntry { number, at, actor, event, hash, .. } = entry;
    AuditRecord {
        number: number.to_string(),
        time: at,
        team,
        team_id: entry.team.to_string(),
        actor: actor.name,
        source: Some(actor.source).filter(|source| !source.is_empty()),
        action: event.action,
        outcome: event.outcome,
        subject: event.subject,
        subject_id: event.subject_id,
        before: state(&event.before),
        after: state(&event.after),
        hash: hex::encode(hash),
    }
}

impl Store {
    /// One team's entries, or everyone's. A page of large entries is shorter than its limit.
    pub async fn audit(
        &self,
        team: Option<&TeamId>,
        query: &AuditQuery,
    ) -> Result<Page<AuditRecord>> {
        let span = Span::of(query)?;
        let limit = query.limit.unwrap_or(CallQuery::DEFAULT_LIMIT).clamp(1, CallQuery::MAX_LIMIT);
        let _turn = self.database.log_reader().await?;
        let mut connection = self.database.pool.acquire().await?;
        let topics = rarest_first(&mut connection, topics(team, query), span).await?;
        let select = sqlx::query(AssertSqlSafe(statement(topics.len()))).bind(span.since_us);
        let select = select.bind(span.end.0).bind(span.end.1).bind(i64::from(limit) + 1);
        let select = topics.iter().fold(select, |select, topic| select.bind(topic));
        let mut rows = select.fetch(&mut *connection);
        let (mut items, mut count, mut bytes, mut last) = (Vec::new(), 0, 0, (0, 0));
        while let Some(row) = rows.try_next().await? {
            if count == limit || bytes > STRETCH_BYTES {
                return Ok(Page { items, next_cursor: Some(format!("{}_{}", last.0, last.1)) });
            }
            let entry = AuditEntry::from_row(&row)?;
            (count, bytes) = (count + 1, bytes + entry.bytes());
            last = (entry.at.as_microsecond(), entry.number);
            // The index is checked only by verifying, and must not decide who sees an entry.
            if team.is_none_or(|team| *team == entry.team) {
                items.push(record(entry, row.try_get("team")?));
            }
        }
        Ok(Page { items, next_cursor: None })
    }

    /// The entries of all teams that follow change number `after`, oldest first.
    pub async fn audit_entries(&self, after: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let query =
            sqlx::query("SELECT * FROM audit_entries WHERE number > $1 ORDER BY number LIMIT $2");
        let rows = query.bind(after).bind(i64::from(limit)).fetch_all(&self.database.pool).await?;
        rows.iter().map(AuditEntry::from_row).collect()
    }
}
