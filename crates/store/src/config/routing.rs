//! All that the data plane needs at start-up or a reload, in a few queries.

use super::{
    Agent, ServerRecord, StoredSecret, TeamTx,
    agents::{self, select_agents},
    columns::*,
    secrets,
    servers::{self, select_servers},
    settings,
};
use futures_util::TryStreamExt;
use std::collections::HashMap;
use toolgate_model::{Offer, Reach, ServerId};

#[derive(Debug, Default)]
pub struct Routing {
    /// Each with its accepted definitions.
    pub servers: Vec<(ServerRecord, Offer)>,
    pub secrets: HashMap<ServerId, Vec<StoredSecret>>,
    pub agents: Vec<Agent>,
    pub reach: Reach,
}

impl TeamTx {
    /// Of every team.
    pub async fn routing(&mut self) -> Result<Routing> {
        let tx = self.sql();
        let mut routing = Routing { reach: settings::reach(&mut *tx).await?, ..Routing::default() };

        // Streamed, so that no snapshot is held twice for long.
        let mut rows =
            sqlx::query(select_servers!(", a.definitions, a.assessment", "")).fetch(&mut *tx);
        while let Some(row) = rows.try_next().await? {
            let offer = Offer::new(row.json("definitions")?, &row.json("assessment")?);
            routing.servers.push((servers::from_row(&row)?, offer));
        }
        drop(rows);

        let sql = "SELECT s.*, u.server_id FROM secrets s JOIN secret_uses u ON u.secret_id = s.id";
        for row in sqlx::query(sql).fetch_all(&mut *tx).await? {
            routing
                .secrets
                .entry(row.word("server_id")?)
                .or_default()
                .push(secrets::from_row(&row)?);
        }

        let rows = sqlx::query(select_agents!("")).fetch_all(&mut *tx).await?;
        routing.agents = agents::from_rows(&rows)?;
        Ok(routing)
    }
}
