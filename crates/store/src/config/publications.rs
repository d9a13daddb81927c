//! Platform servers as the teams that they are published to see them.

use super::{
    Change, ServerRecord, TeamTx,
    columns::*,
    servers::{OWN_SERVERS, from_row, select_servers},
};
use sqlx::any::AnyRow;
use std::collections::BTreeMap;
use toolgate_model::{
    Audience, ServerId, TeamId,
    api::{Page, TeamAgent},
};

/// Starts a cursor that has passed the team's own servers. No slug has a colon.
const PUBLISHED: &str = "published:";

/// The condition that the team `$1` may use the server `s`.
macro_rules! available {
    () => {
        "(s.team_id = $1 OR s.published_to_all = 1
          OR EXISTS (SELECT 1 FROM publications b WHERE b.server_id = s.id AND b.team_id = $1))"
    };
}
pub(super) use available;

impl TeamTx {
    /// A server that the team may attach: its own, or one that is published to it.
    /// `key` is a slug or an id.
    pub async fn available_server(&mut self, key: &str) -> Result<Option<ServerRecord>> {
        let sql = select_servers!("", "WHERE (s.id = $2 OR s.slug = $2) AND ", available!());
        self.rows(sql, key).await?.first().map(from_row).transpose()
    }

    /// The team's own, then the published ones.
    pub async fn available_servers(&mut self, window: &Window) -> Result<Page<ServerRecord>> {
        let published_after = window.after.strip_prefix(PUBLISHED);
        let mut rows = match published_after {
            Some(_) => Vec::new(),
            None => self.rows_in(window, OWN_SERVERS).await?,
        };
        let sql = select_servers!(
            "",
            "WHERE s.team_id = $4 AND s.team_id <> $1 AND s.slug > $2 AND ",
            available!(),
            " ORDER BY s.slug LIMIT $3"
        );
        let published = sqlx::query(sql)
            .bind(self.team.as_str())
            .bind(text(published_after.unwrap_or_default()))
            .bind(window.rows() - rows.len() as i64)
            .bind(TeamId::platform().as_str());
        rows.extend(published.fetch_all(self.sql()).await?);
        Ok(window.page(rows.iter().map(from_row).collect::<Result<_>>()?, |record| {
            let part = if record.team == self.team { "" } else { PUBLISHED };
            format!("{part}{}", record.server.slug)
        }))
    }

    /// The agents, of any team, whose deployed version has one of this team's servers attached.
    pub async fn team_agents_using(
        &mut self,
        server: &ServerId,
    ) -> Result<Vec<(TeamId, TeamAgent)>> {
        let sql = "SELECT a.team_id, m.name AS team, a.name FROM servers s
                   JOIN attachments t ON t.server_id = s.id
                   JOIN agents a ON a.template_id = t.template_id AND a.version = t.version
                   JOIN teams m ON m.id = a.team_id
                   WHERE s.team_id = $1 AND s.id = $2 ORDER BY m.name, a.name";
        let from_row = |row: &AnyRow| {
            Ok((
                row.word("team_id")?,
                TeamAgent { team: row.word("team")?, agent: row.word("name")? },
            ))
        };
        self.rows(sql, server.as_str()).await?.iter().map(from_row).collect()
    }

    /// Every team's id by its name. It is empty for any team but the platform.
    pub async fn team_ids(&mut self) -> Result<BTreeMap<String, TeamId>> {
        let sql = "SELECT id, name FROM teams WHERE $1 = $2";
        let rows = self.rows(sql, TeamId::platform().as_str()).await?;
        rows.iter().map(|row| Ok((row.word("name")?, row.word("id")?))).collect()
    }

    /// The names of the chosen teams that one of this team's servers is published to.
    pub async fn published_to(&mut self, server: &ServerId) -> Result<Vec<String>> {
        let sql = "SELECT t.name FROM publications b
                   JOIN teams t ON t.id = b.team_id JOIN servers s ON s.id = b.server_id
                   WHERE s.team_id = $1 AND s.id = $2 ORDER BY t.name";
        self.rows(sql, server.as_str()).await?.iter().map(|row| row.word("name")).collect()
    }
}

impl Change {
    pub async fn set_audience(&mut self, record: &ServerRecord, audience: &Audience) -> Result<()> {
        let (server, old) = (record.server.id.as_str(), &record.audience.teams);
        sqlx::query("UPDATE servers SET published_to_all = $3 WHERE team_id = $1 AND id = $2")
            .bind(self.team.as_str())
            .bind(server)
            .bind(i64::from(audience.all))
            .execute(self.sql())
            .await?;
        for team in old.symmetric_difference(&audience.teams) {
            // Another team's server gives a null, which matches nothing and can't be inserted.
            let sql = match old.contains(team) {
                true => {
                    "DELETE FROM publications WHERE team_id = $3
                     AND server_id = (SELECT id FROM servers WHERE team_id = $1 AND id = $2)"
                }
                false => {
                    "INSERT INTO publications (server_id, team_id)
                     VALUES ((SELECT id FROM servers WHERE team_id = $1 AND id = $2), $3)"
                }
            };
            let query = sqlx::query(sql).bind(self.team.as_str()).bind(server).bind(team.as_str());
            query.execute(self.sql()).await?;
        }
        Ok(())
    }
}
