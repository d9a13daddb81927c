//! Agents, each with the version that it is deployed on.

use super::{Change, Deployment, Grants, Position, TeamTx, columns::*, versions::optional_version};
use jiff::Timestamp;
use sqlx::{Row, any::AnyRow};
use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};
use toolgate_model::{
    AgentId, ModeChoice, ServerId, TeamId, TemplateId,
    api::{OwnDeferral, Page},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    pub id: AgentId,
    pub team: TeamId,
    pub team_name: String,
    pub name: String,
    pub position: Position,
    /// A name, or `team/name` for another team's. `None` for its private template.
    pub template_name: Option<String>,
    /// The version that the deployed one was made from.
    pub based_on: Option<u32>,
    /// Never below the deployed one, and never one that its team may not deploy.
    pub latest_version: u32,
    /// The deployed version's, with `own_modes` and `own_deferral` laid over those of a shared template.
    pub grants: Grants,
    /// The servers whose attachment is turned off, whichever version is deployed.
    pub turned_off: BTreeSet<ServerId>,
    /// The tools that it has less of than a shared template grants, whichever version is deployed.
    pub own_modes: BTreeMap<ServerId, BTreeMap<String, ModeChoice>>,
    pub own_deferral: OwnDeferral,
    /// Otherwise only the team's admins and owners may use it.
    pub open_to_members: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Of the agents that share a version, only the first one's row has its content.
macro_rules! select_agents {
    ($filter:literal) => {
        concat!(
            "SELECT a.*, v.based_on, CASE WHEN a.place = 1 THEN v.options END AS options,
                 CASE WHEN a.place = 1 THEN ",
            $crate::config::versions::attachments_of!("a"),
            " END AS attachments,
                 (SELECT name FROM teams WHERE id = a.team_id) AS team_name,
                 CASE WHEN p.team_id = a.team_id THEN p.name ELSE o.name || '/' || p.name END
                     AS template_name,
                 COALESCE((SELECT MAX(l.version) FROM template_versions l
                           WHERE l.template_id = a.template_id AND l.version > a.version
                               AND l.archived = 0 AND p.archived = 0
                               AND (p.team_id = a.team_id OR p.in_catalog = 1)), a.version)
                     AS latest_version
             FROM (SELECT c.*, ROW_NUMBER() OVER (
                       PARTITION BY template_id, version ORDER BY name, id) AS place
                   FROM (SELECT * FROM agents ",
            $filter,
            ") c) a
             JOIN templates p ON p.id = a.template_id
             JOIN teams o ON o.id = p.team_id
             JOIN template_versions v ON v.template_id = a.template_id AND v.version = a.version
             ORDER BY a.name, a.id"
        )
    };
}
pub(super) use select_agents;

pub(super) fn from_rows(rows: &[AnyRow]) -> Result<Vec<Agent>> {
    let mut shared = BTreeMap::new();
    rows.iter().map(|row| from_row(row, &mut shared)).collect()
}

/// `shared` has the named templates' versions that earlier rows gave.
fn from_row(row: &AnyRow, shared: &mut BTreeMap<Deployment, Grants>) -> Result<Agent> {
    let position = Position::from_row(row)?;
    let template_name: Option<String> = row.try_get("template_name")?;
    let grants = match shared.entry(position.current.clone()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(_) if template_name.is_none() => Grants::from_row(row)?,
        Entry::Vacant(first) => first.insert(Grants::from_row(row)?).clone(),
    };
    let mut agent = Agent {
        id: row.word("id")?,
        team: row.word("team_id")?,
        team_name: row.try_get("team_name")?,
        name: row.try_get("name")?,
        position,
        template_name,
        based_on: optional_version(row, "based_on")?,
        latest_version: row.number("latest_version")?,
        grants,
        turned_off: row.json("turned_off")?,
        own_modes: row.json("own_modes")?,
        own_deferral: row.json("own_deferral")?,
        open_to_members: row.flag("open_to_members")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    };
    if agent.template_name.is_some() {
        agent.own_deferral.lay_over(&mut agent.grants.options);
        for attachment in agent.grants.attachments.iter_mut().map(|each| &mut each.attachment) {
            for (tool, &own) in agent.own_modes.get(&attachment.server).into_iter().flatten() {
                let granted = attachment.modes.entry(tool.clone()).or_insert(own);
                *granted = own.min(*granted);
                attachment.cap_conditions(tool, own);
            }
        }
    }
    Ok(agent)
}

impl TeamTx {
    pub async fn agent(&mut self, name: &str) -> Result<Option<Agent>> {
        let rows = self.rows(select_agents!("WHERE team_id = $1 AND name = $2"), name).await?;
        Ok(from_rows(&rows)?.pop())
    }

    pub async fn agent_by_id(&mut self, id: &AgentId) -> Result<Option<Agent>> {
        let rows = self.rows(select_agents!("WHERE team_id = $1 AND id = $2"), id.as_str()).await?;
        Ok(from_rows(&rows)?.pop())
    }

    pub async fn agents(&mut self, window: &Window) -> Result<Page<Agent>> {
        let sql = select_agents!("WHERE team_id = $1 AND name > $2 ORDER BY name LIMIT $3");
        Ok(window.page(from_rows(&self.rows_in(window, sql).await?)?, |agent| agent.name.clone()))
    }

    pub async fn agents_on(&mut self, template: &TemplateId) -> Result<Vec<Agent>> {
        let sql = select_agents!("WHERE team_id = $1 AND template_id = $2");
        from_rows(&self.rows(sql, template.as_str()).await?)
    }
}

impl Change {
    /// Makes an agent on the first version of a private template.
    pub async fn insert_agent(&mut self, name: &str, grants: &Grants) -> Result<AgentId> {
        let id = AgentId::random();
        let first = self.insert_private_version(&id, None, grants).await?;
        self.insert_agent_on(&id, name, &first).await?;
        Ok(id)
    }

    pub async fn insert_agent_on(
        &mut self,
        id: &AgentId,
        name: &str,
        on: &Deployment,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO agents (id, team_id, name, template_id, version, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $6)",
        )
        .bind(id.as_str())
        .bind(self.team.as_str())
        .bind(text(name))
        .bind(on.template.as_str())
        .bind(i64::from(on.version))
        .bind(self.at.as_microsecond())
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Adds to the agent's private template, which it keeps while it is on a shared one.
    pub async fn insert_private_version(
        &mut self,
        agent: &AgentId,
        based_on: Option<u32>,
        grants: &Grants,
    ) -> Result<Deployment> {
        let template = TemplateId::from(agent.as_str());
        sqlx::query(
            "INSERT INTO templates (id, team_id, created_at) VALUES ($1, $2, $3)
             ON CONFLICT (id) DO NOTHING",
        )
        .bind(template.as_str())
        .bind(self.team.as_str())
        .bind(self.at.as_microsecond())
        .execute(self.sql())
        .await?;
        let version = self.insert_version(&template, based_on, "", grants).await?;
        Ok(Deployment { template, version })
    }

    /// Saves its position, `turned_off`, `own_modes`, `own_deferral` and `open_to_members`.
    pub async fn update_agent(&mut self, agent: &Agent) -> Result<()> {
        sqlx::query(
            "UPDATE agents SET template_id = $3, version = $4, previous = $5, turned_off = $6,
                 own_modes = $7, own_deferral = $8, updated_at = $9, open_to_members = $10
             WHERE team_id = $1 AND id = $2",
        )
        .bind(self.team.as_str())
        .bind(agent.id.as_str())
        .bind(agent.position.current.template.as_str())
        .bind(i64::from(agent.position.current.version))
        .bind(json(&agent.position.previous))
        .bind(json(&agent.turned_off))
        .bind(json(&agent.own_modes))
        .bind(json(&agent.own_deferral))
        .bind(self.at.as_microsecond())
        .bind(i64::from(agent.open_to_members))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Its keys and its private template go too.
    pub async fn delete_agent(&mut self, agent: &Agent) -> Result<()> {
        self.rows("DELETE FROM agents WHERE team_id = $1 AND id = $2", agent.id.as_str()).await?;
        self.delete_template(&agent.id.as_str().into()).await
    }
}
