//! What uses a server.

use super::{
    ServerRecord, TeamTx,
    columns::*,
    servers::{from_row, select_servers},
};
use sqlx::{Row, any::AnyRow};
use toolgate_model::{
    ServerId, TeamId,
    api::{Page, ServerUse},
};

/// With how many agents of any team have it.
pub struct CountedServer {
    pub record: ServerRecord,
    pub team_name: String,
    pub agents: u64,
}

macro_rules! select_counted {
    ($filter:literal) => {
        select_servers!(
            ", o.name AS team_name,
             (SELECT COUNT(*) FROM attachments t
              JOIN agents u ON u.template_id = t.template_id AND u.version = t.version
              WHERE t.server_id = s.id) AS agents",
            "JOIN teams o ON o.id = s.team_id WHERE ",
            $filter,
            " AND s.slug > $2 ORDER BY s.slug LIMIT $3"
        )
    };
}

/// The team sees every use of its own server, and its own uses of any other. Its own come first.
/// They are the lines of one value, which costs far less than a row for each.
macro_rules! select_uses {
    ($users:literal) => {
        concat!(
            "SELECT MAX(total) AS total, string_agg(
                 CAST(version AS TEXT) || ' ' ||
                     CASE WHEN is_guest = 0 THEN name ELSE team || '/' || name END,
                 '\n' ORDER BY is_guest, team, name, version) AS uses
             FROM (SELECT CASE WHEN u.team_id = $1 THEN 0 ELSE 1 END AS is_guest, o.name AS team,
                       u.name AS name, t.version AS version, COUNT(*) OVER () AS total
                   FROM attachments t ",
            $users,
            " JOIN teams o ON o.id = u.team_id JOIN servers s ON s.id = t.server_id
                   WHERE t.server_id = $2 AND (u.team_id = $1 OR s.team_id = $1)
                   ORDER BY 1, 2, 3, 4 LIMIT 1000) shown"
        )
    };
}

fn counted(rows: &[AnyRow], window: &Window) -> Result<Page<CountedServer>> {
    let servers = rows.iter().map(|row| {
        let (team_name, agents) = (row.try_get("team_name")?, row.number("agents")?);
        Ok(CountedServer { record: from_row(row)?, team_name, agents })
    });
    Ok(window.page(servers.collect::<Result<_>>()?, |each| each.record.server.slug.to_string()))
}

impl TeamTx {
    /// The first agents whose deployed version has `server` attached, and how many there are.
    pub async fn agent_uses(&mut self, server: &ServerId) -> Result<(Vec<ServerUse>, u64)> {
        let sql = select_uses!(
            "JOIN agents u ON u.template_id = t.template_id AND u.version = t.version"
        );
        self.uses(sql, server).await
    }

    pub async fn counted_servers(&mut self, window: &Window) -> Result<Page<CountedServer>> {
        counted(&self.rows_in(window, select_counted!("s.team_id = $1")).await?, window)
    }

    /// The servers of every team. Only the platform gets any.
    pub async fn all_servers(&mut self, window: &Window) -> Result<Page<CountedServer>> {
        let query = sqlx::query(select_counted!("$1 = $4")).bind(self.team.as_str());
        let query = query.bind(text(&window.after)).bind(window.rows());
        counted(&query.bind(TeamId::platform().as_str()).fetch_all(self.sql()).await?, window)
    }

    /// Only their names, and how many there are.
    pub async fn agents_using(&mut self, server: &ServerId) -> Result<(Vec<String>, u64)> {
        let (uses, total) = self.agent_uses(server).await?;
        Ok((uses.into_iter().map(|each| each.name).collect(), total))
    }

    /// The first unarchived versions of named templates that have it, and how many there are.
    pub async fn version_uses(&mut self, server: &ServerId) -> Result<(Vec<ServerUse>, u64)> {
        let sql = select_uses!(
            "JOIN templates u ON u.id = t.template_id AND u.name IS NOT NULL AND u.archived = 0
             JOIN template_versions v
                 ON v.template_id = t.template_id AND v.version = t.version AND v.archived = 0"
        );
        self.uses(sql, server).await
    }

    async fn uses(
        &mut self,
        sql: &'static str,
        server: &ServerId,
    ) -> Result<(Vec<ServerUse>, u64)> {
        let rows = self.rows(sql, server.as_str()).await?;
        let Some(lines) = rows[0].try_get::<Option<&str>, _>("uses")? else {
            return Ok((Vec::new(), 0));
        };
        let uses = lines.lines().map(|line| {
            let (version, name) = line.split_once(' ').unwrap_or_default();
            let version = version.parse().map_err(|error| corrupt("version", error))?;
            Ok(ServerUse { name: name.to_owned(), version })
        });
        Ok((uses.collect::<Result<_>>()?, rows[0].number("total")?))
    }
}
