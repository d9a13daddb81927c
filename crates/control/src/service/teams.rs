//! Creating, renaming and removing teams.

use super::people::find_account;
use crate::{
    error::{ApiError, Result},
    input,
    publisher::Touched,
    scope::{Caller, Scope},
};
use serde_json::json;
use toolgate_model::{
    AgentId, ServerId, TeamId,
    api::{DEFAULT_TEAM, NewTeam, Page, PageQuery, Role, TeamKind, TeamQuery, TeamView},
};
use toolgate_store::{Change, Event, TeamTx};

async fn check_name(tx: &mut TeamTx, name: &str) -> Result<()> {
    input::name("team", name)?;
    if tx.team_named(name).await?.is_some_and(|team| team != *tx.team()) {
        let message = format!("There is already a team `{name}`. Choose another name.");
        return Err(ApiError::conflict("name_taken", message));
    }
    Ok(())
}

/// Returns the agents and servers that went with it.
pub(super) async fn delete_team(
    change: &mut Change,
    team: &TeamId,
) -> Result<(Vec<AgentId>, Vec<ServerId>)> {
    if change.lends_templates(team).await? {
        let message = "Agents of other teams are deployed on templates that would be removed with \
                       it. Have them moved to other templates first.";
        return Err(ApiError::conflict("in_use", message));
    }
    Ok(change.delete_team(team).await?)
}

impl Caller {
    pub(crate) async fn teams(&self, query: TeamQuery) -> Result<Page<TeamView>> {
        let window = input::window(PageQuery { cursor: query.cursor, limit: query.limit })?;
        let (principal, kind) = (self.principal(), query.kind.unwrap_or(TeamKind::Team));
        let person = principal.person().map(|person| &person.id);
        let mut tx = self.visitor().read().await?;
        let teams = tx.teams(person, kind, principal.is_platform_admin(), &window).await?;
        Ok(teams.map(|team| TeamView { role: principal.role(kind, team.role), ..team }))
    }
}

impl Scope {
    pub(crate) async fn create_team(&self, request: NewTeam) -> Result<TeamView> {
        self.create_team_as(&TeamId::random(), request).await
    }

    pub(super) async fn create_team_as(&self, id: &TeamId, request: NewTeam) -> Result<TeamView> {
        let NewTeam { name, owner } = request;
        let mut change = self.found_team(id).await?;
        check_name(&mut change, &name).await?;
        change.insert_team(&name).await?;
        let id = change.team().clone();
        let own_email = self.principal().person().map(|person| person.email.clone());
        let owner = owner.as_deref().map(input::email_key).or(own_email.clone());
        if let Some(email) = &owner {
            let person = find_account(&mut change, email).await?.person;
            change.put_member(&id, &person.id, Role::Owner).await?;
        }
        let state = json!({ "name": name, "owner": owner });
        change.commit(Event::new("team.create", &id, &name).after(&state), Vec::new()).await?;
        let listed = (owner == own_email).then_some(Role::Owner);
        let role = self.principal().role(TeamKind::Team, listed);
        Ok(TeamView { id, name, kind: TeamKind::Team, role })
    }

    pub(crate) async fn rename_team(&self, name: &str) -> Result<TeamView> {
        self.require_removable()?;
        let mut change = self.change().await?;
        check_name(&mut change, name).await?;
        change.rename_team(name).await?;
        let event = Event::new("team.rename", self.team(), name);
        let event = event.before(&json!({ "name": self.team_name() }));
        change.commit(event.after(&json!({ "name": name })), vec![Touched::Agents]).await?;
        Ok(TeamView { name: name.to_owned(), ..self.team_view().clone() })
    }

    pub(crate) async fn remove_team(&self) -> Result<()> {
        self.unlist_team().await?;
        self.plane().discard_team(self.team().clone()).await;
        Ok(())
    }

    /// Its files stay.
    pub(super) async fn unlist_team(&self) -> Result<()> {
        self.require_removable()?;
        let mut change = self.change().await?;
        let holdings = change.holdings().await?.join(", ");
        if !holdings.is_empty() {
            let message = format!(
                "The team still has: {holdings}. Remove them, or archive the templates, first."
            );
            return Err(ApiError::conflict("in_use", message));
        }
        delete_team(&mut change, self.team()).await?;
        let event = Event::new("team.remove", self.team(), self.team_name());
        let touched = vec![Touched::RemovedTeam(self.team().clone())];
        change.commit(event.before(&json!({ "name": self.team_name() })), touched).await
    }

    fn require_removable(&self) -> Result<()> {
        if self.team_kind() == TeamKind::Team && self.team_name() != DEFAULT_TEAM {
            return Ok(());
        }
        let message = format!(
            "Personal workspaces, the platform and the team `{DEFAULT_TEAM}` can't be renamed or \
             removed. Create another team instead."
        );
        Err(ApiError::conflict("permanent_team", message))
    }
}
