//! When each agent last called each tool. Each block is read for this once, when someone asks or
//! before it can expire, so that folding has no more to do.

use super::format::{Block, Damaged, Fields, Label, Number};
use super::{CallLog, blocking, blocks, with_rows, within_limit};
use crate::StoreError;
use foldhash::HashMap;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use sqlx::Row;
use std::time::Duration;
use tokio::time::Instant;
use toolgate_model::{AgentId, Outcome, ServerId, TeamId};

const BLOCKS_AT_ONCE: usize = 32;
/// SQLite takes time in the square of a statement's parameters.
const ROWS_PER_STATEMENT: usize = 32;
const ROWS_PER_TRANSACTION: usize = 128 * ROWS_PER_STATEMENT;
/// More are stored before further blocks are read.
const MOST_IN_MEMORY: usize = 250_000;
/// What has been read by then is stored, so that a long backlog shrinks with each try.
const LONGEST_READ: Duration = Duration::from_secs(5);
const REQUEST_CATCHES_UP_FOR: Duration = Duration::from_secs(20);
const SWEEP_CATCHES_UP_FOR: Duration = Duration::from_secs(600);

/// By [`key`].
#[derive(Default)]
pub struct ToolUses(HashMap<String, i64>);

/// The two ids and the name as it is stored, with a space between them.
fn key(agent: &str, server: &str, tool: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b',');
    format!("{agent} {server} {}", utf8_percent_encode(tool, ESCAPED))
}

impl ToolUses {
    pub fn last(&self, agent: &AgentId, server: &ServerId, tool: &str) -> Option<Timestamp> {
        // As a record has it.
        let tool = &tool[..tool.floor_char_boundary(toolgate_model::limits::NAME_BYTES)];
        let last_us = self.0.get(&key(agent.as_str(), server.as_str(), tool))?;
        Timestamp::from_microsecond(*last_us).ok()
    }

    /// A call that was held counts, since the agent wanted the tool. One that was refused does not.
    fn add(&mut self, block: &Block) -> Result<(), Damaged> {
        let (rows, refused) = (block.read()?, Label::of_outcome(Outcome::Refused));
        let columns = [Label::AgentId, Label::ServerId, Label::Tool].map(|it| rows.labels(it));
        let is_refused = rows.labels(Label::Outcome).find(refused).map(|(_, test)| test);
        let mut latest = HashMap::default();
        for row in block.matching(&[(Label::Method, "tools/call")])? {
            if !is_refused.as_ref().is_some_and(|is_refused| is_refused(row)) {
                let last_us = latest.entry(columns.map(|column| column.code(row))).or_insert(0);
                *last_us = rows.number(Number::StartedUs, row).cast_signed().max(*last_us);
            }
        }
        for (codes, started_us) in latest {
            let [agent, server, tool] = [0, 1, 2].map(|at| columns[at].value(codes[at]));
            let last_us = self.0.entry(key(agent?, server?, tool?)).or_default();
            *last_us = started_us.max(*last_us);
        }
        Ok(())
    }
}

impl CallLog {
    /// Sees every call of these agents that ended before this one.
    pub async fn tool_uses(
        &self,
        team: &TeamId,
        agents: &[AgentId],
    ) -> Result<ToolUses, StoreError> {
        within_limit(self.0.folder.fold()).await?;
        self.note_uses_of(team.as_str(), Instant::now() + REQUEST_CATCHES_UP_FOR).await?;
        let mut uses = ToolUses::default();
        for agents in agents.chunks(ROWS_PER_STATEMENT) {
            // SQLite uses the index for a list of pairs only when it comes from a SELECT.
            // A row for each agent, as the driver spends far more on a row than on its bytes.
            let sql = "SELECT string_agg(last_us || ' ' || agent_id || ' ' || server_id || ' ' || tool, ',')
                       FROM tool_uses
                       WHERE (team_id, agent_id)
                       IN (SELECT column1, column2 FROM (VALUES {rows}) AS wanted)
                       GROUP BY team_id, agent_id";
            let mut query = with_rows(sql, agents.len(), 2).persistent(false);
            for agent in agents {
                query = query.bind(team.as_str()).bind(agent.as_str());
            }
            for row in query.fetch_all(&self.0.folder.database.pool).await? {
                for used in row.try_get::<&str, _>(0)?.split(',') {
                    let (last_us, key) = used.split_once(' ').ok_or(Damaged)?;
                    uses.0.insert(key.to_owned(), last_us.parse().map_err(|_| Damaged)?);
                }
            }
        }
        Ok(uses)
    }

    /// Reads every team's new blocks, and forgets its removed agents and servers.
    pub async fn note_tool_uses(&self) -> Result<(), StoreError> {
        let pool = &self.0.folder.database.pool;
        let behind = sqlx::query_scalar::<_, String>(
            "SELECT s.team_id FROM call_sequences s
             LEFT JOIN tool_use_progress p ON p.team_id = s.team_id
             WHERE s.last_sequence > COALESCE(p.last_sequence, 0)",
        );
        let deadline = Instant::now() + SWEEP_CATCHES_UP_FOR;
        for team in behind.fetch_all(pool).await? {
            self.note_uses_of(&team, deadline).await?;
            let forget = sqlx::query(
                "DELETE FROM tool_uses WHERE team_id = $1
                 AND (NOT EXISTS (SELECT 1 FROM agents a WHERE a.id = agent_id)
                     OR NOT EXISTS (SELECT 1 FROM servers s WHERE s.id = server_id))",
            );
            forget.bind(&team).execute(pool).await?;
        }
        Ok(())
    }

    pub(super) async fn note_uses_of(
        &self,
        team: &str,
        deadline: Instant,
    ) -> Result<(), StoreError> {
        while Instant::now() < deadline {
            let Some((uses, sequence, is_all)) = within_limit(self.read_uses(team)).await? else {
                return Ok(());
            };
            within_limit(self.store_uses(team, uses, sequence)).await?;
            if is_all {
                return Ok(());
            }
        }
        Err(StoreError::CatchingUp)
    }

    /// Those in the next blocks, the last sequence number among them, and whether it is the end.
    async fn read_uses(&self, team: &str) -> Result<Option<(ToolUses, i64, bool)>, StoreError> {
        let database = &self.0.folder.database;
        let _turn = database.log_reader().await?;
        let mut snapshot = database.begin_read().await?;
        let sql = "SELECT last_sequence FROM tool_use_progress WHERE team_id = $1";
        let noted = sqlx::query_scalar(sql).bind(team).fetch_optional(&mut *snapshot).await?;
        let infos = blocks::after(&mut snapshot, team, noted.unwrap_or(0), &(0..=i64::MAX)).await?;
        let labels = [Label::Outcome, Label::Method, Label::AgentId, Label::ServerId, Label::Tool];
        let fields = Fields::of_labels(labels.into_iter()).with(Number::StartedUs);
        let (mut uses, mut reached) = (ToolUses::default(), None);
        let started = Instant::now();
        for infos in infos.chunks(BLOCKS_AT_ONCE) {
            let loaded = blocks::load(&mut snapshot, team, infos, fields).await?;
            uses = blocking(move || loaded.iter().try_for_each(|it| uses.add(it)).map(|()| uses))
                .await?;
            reached = infos.last().map(|info| info.last_sequence);
            if uses.0.len() > MOST_IN_MEMORY || started.elapsed() > LONGEST_READ {
                break;
            }
        }
        let end = blocks::last_sequence(&mut snapshot, team).await?;
        snapshot.rollback().await?;
        Ok(reached.map(|sequence| (uses, sequence, sequence == end)))
    }

    /// Storing a use twice changes nothing, so any step may fail and any node may do the same.
    async fn store_uses(
        &self,
        team: &str,
        uses: ToolUses,
        sequence: i64,
    ) -> Result<(), StoreError> {
        let database = &self.0.folder.database;
        // In one order, so that two nodes can't deadlock.
        let mut uses = Vec::from_iter(uses.0);
        uses.sort_unstable();
        for uses in uses.chunks(ROWS_PER_TRANSACTION) {
            let mut transaction = database.begin_write().await?;
            for uses in uses.chunks(ROWS_PER_STATEMENT) {
                let sql = "INSERT INTO tool_uses (team_id, agent_id, server_id, tool, last_us)
                           VALUES {rows} ON CONFLICT (team_id, agent_id, server_id, tool)
                           DO UPDATE SET last_us = excluded.last_us
                           WHERE tool_uses.last_us < excluded.last_us";
                let mut query = with_rows(sql, uses.len(), 5).persistent(false);
                for (key, last_us) in uses {
                    let (agent, rest) = key.split_once(' ').unwrap_or_default();
                    let (server, tool) = rest.split_once(' ').unwrap_or_default();
                    query = query.bind(team).bind(agent).bind(server);
                    query = query.bind(tool).bind(*last_us);
                }
                query.execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
        }
        let progress = sqlx::query(
            "INSERT INTO tool_use_progress (team_id, last_sequence) VALUES ($1, $2)
             ON CONFLICT (team_id) DO UPDATE SET last_sequence = $2",
        );
        progress.bind(team).bind(sequence).execute(&database.pool).await?;
        Ok(())
    }
}
