//! What platform admins do to people.

use super::{sso::identity_view, teams::delete_team};
use crate::{
    error::{ApiError, Result, listed},
    input,
    publisher::Touched,
    scope::Scope,
};
use toolgate_model::{
    Forgotten, UserId,
    api::{Page, PersonDetail, PersonEdit, PersonView},
};
use toolgate_store::{Account, Change, Event, TeamTx, Window};

const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// That of the change.
    Team,
    Everywhere,
}

/// Ends all that a person holds or could have copied. Each way of losing access comes through here.
pub(super) async fn end_access(
    change: &mut Change,
    person: &UserId,
    email: &str,
    reach: Reach,
) -> Result<Vec<Touched>> {
    let everywhere = reach == Reach::Everywhere;
    if everywhere {
        change.delete_tokens_of(person.as_str()).await?;
    }
    change.delete_tokens_by(person, everywhere).await?;
    change.delete_links_by(person, everywhere).await?;
    change.delete_links_to(email, everywhere).await?;
    let keys = change.revoke_keys_of_person(person, everywhere).await?;
    change.delete_connections_of_person(person, everywhere).await?;
    let credentials = Touched::Credentials(Forgotten::User(person.clone()));
    Ok(keys.into_iter().map(Touched::Key).chain([credentials]).collect())
}

pub(super) async fn find_account(tx: &mut TeamTx, email: &str) -> Result<Account> {
    tx.account(&input::email_key(email)).await?.ok_or_else(|| ApiError::not_found("user", email))
}

pub(super) async fn detail(tx: &mut TeamTx, email: &str) -> Result<PersonDetail> {
    let person = find_account(tx, email).await?.person;
    let sso = tx.identity_of(&person.id).await?.as_ref().map(identity_view);
    Ok(PersonDetail { teams: tx.teams_of(&person.id).await?, person, sso })
}

pub(super) fn checked_name(name: &str) -> Result<String> {
    input::line("name", name, MAX_NAME_CHARACTERS)
}

pub(super) fn event(action: &str, person: &PersonView) -> Event {
    Event::new(action, &person.id, &person.email)
}

pub(super) fn last_owner(email: &str, teams: &[&str]) -> ApiError {
    let teams = listed(teams);
    let message =
        format!("{email} is the last owner of {teams}. Make someone else an owner first.");
    ApiError::conflict("last_owner", message)
}

async fn keep_a_platform_admin(tx: &mut TeamTx, leaving: &PersonView) -> Result<()> {
    if tx.platform_admins().await? == [leaving.id.clone()] {
        let email = &leaving.email;
        let message = format!("{email} is the last platform admin. Make someone else one first.");
        return Err(ApiError::conflict("last_platform_admin", message));
    }
    Ok(())
}

async fn lock_out(change: &mut Change, person: &PersonView) -> Result<Vec<Touched>> {
    keep_a_platform_admin(change, person).await?;
    let owned = change.teams_owned_only_by(&person.id).await?;
    if !owned.is_empty() {
        let names: Vec<_> = owned.iter().map(|(_, name)| name.as_str()).collect();
        return Err(last_owner(&person.email, &names));
    }
    end_access(change, &person.id, &person.email, Reach::Everywhere).await
}

impl Scope {
    pub(crate) async fn people(&self, window: &Window) -> Result<Page<PersonView>> {
        Ok(self.read().await?.people(window).await?)
    }

    pub(crate) async fn person(&self, email: &str) -> Result<PersonDetail> {
        detail(&mut self.read().await?, email).await
    }

    pub(crate) async fn edit_person(&self, email: &str, edit: PersonEdit) -> Result<PersonView> {
        let mut change = self.change().await?;
        let mut account = find_account(&mut change, email).await?;
        let (before, person) = (account.person.clone(), &mut account.person);
        let (mut action, mut touched) = ("person.edit", Vec::new());
        if let Some(name) = &edit.name {
            person.name = checked_name(name)?;
        }
        person.platform_admin = edit.platform_admin.unwrap_or(before.platform_admin);
        if before.platform_admin && !person.platform_admin {
            keep_a_platform_admin(&mut change, &before).await?;
            change.delete_links_by(&before.id, true).await?;
        }
        match (before.disabled_at, edit.disabled) {
            (None, Some(true)) => {
                touched = lock_out(&mut change, &before).await?;
                (action, person.disabled_at) = ("person.disable", Some(change.at()));
            }
            (Some(_), Some(false)) => (action, person.disabled_at) = ("person.enable", None),
            _ => {}
        }
        change.put_account(&account).await?;
        change
            .commit(event(action, &before).before(&before).after(&account.person), touched)
            .await?;
        Ok(account.person)
    }

    pub(crate) async fn remove_person(&self, email: &str) -> Result<()> {
        let mut change = self.change().await?;
        let before = detail(&mut change, email).await?;
        let person = &before.person;
        let mut touched = lock_out(&mut change, person).await?;
        let workspace = change.team_named(&person.email).await?;
        let (agents, servers) = match &workspace {
            Some(workspace) => delete_team(&mut change, workspace).await?,
            None => Default::default(),
        };
        touched.extend(agents.into_iter().map(Touched::Agent));
        touched.extend(servers.iter().cloned().map(Touched::RemovedServer));
        touched.extend(workspace.clone().map(Touched::RemovedTeam));
        change.delete_account(&person.id).await?;
        change.commit(event("person.remove", person).before(&before), touched).await?;
        for server in servers {
            self.plane().discard_files(server).await;
        }
        if let Some(workspace) = workspace {
            self.plane().discard_team(workspace).await;
        }
        Ok(())
    }
}
