//! Using one-time links.

use super::{
    account::not_a_person,
    invitations::already_member,
    people::{checked_name, event, find_account},
    sso::{needs_sso, use_sso},
};
use crate::{
    error::{ApiError, Result},
    input,
    publisher::Touched,
    scope::{Caller, Visitor},
};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use toolgate_model::{
    KeyDigest, TeamId, UserId,
    api::{DEFAULT_TEAM, Entered, LinkAcceptance, LinkOffer, LinkPurpose, PersonView, Role},
};
use toolgate_store::{Account, Change, Link, TeamTx, now};
use toolgate_vault::Keyring;

const SETUP_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const SETUP_PURPOSE: &str = "first admin";

/// It is not stored. It works only while there is no platform admin, and the last one can't go.
pub(crate) fn setup_link(keyring: &Keyring, public_base_url: &str) -> String {
    let expiry = (now() + SETUP_LIFETIME).to_string();
    format!(
        "{public_base_url}/setup#{}",
        keyring.derive(SETUP_PURPOSE).seal(expiry.as_bytes(), b"")
    )
}

fn setup_expiry(keyring: &Keyring, token: &str) -> Option<Timestamp> {
    String::from_utf8(keyring.derive(SETUP_PURPOSE).open(token, b"")?).ok()?.parse().ok()
}

fn dead_link() -> ApiError {
    let message = "The link has been used, has expired, was revoked or is cut short. Ask for a \
                   new one.";
    ApiError::new(StatusCode::NOT_FOUND, "bad_link", message)
}

/// Saves what a link grants, and returns the name of the event.
async fn redeem(
    change: &mut Change,
    link: Option<&Link>,
    account: &mut Account,
) -> Result<&'static str> {
    let (id, email) = (account.person.id.clone(), account.person.email.clone());
    let action = match link.map(|link| (&link.team, link.view.role)) {
        None => {
            account.person.platform_admin = true;
            if let Some(team) = change.team_named(DEFAULT_TEAM).await? {
                change.put_member(&team, &id, Role::Owner).await?;
            }
            "person.set_up"
        }
        Some((team, Some(role))) => {
            if change.role_of(&id).await?.is_some() {
                return Err(already_member(&email));
            }
            change.put_member(team, &id, role).await?;
            "invitation.accept"
        }
        Some((_, None)) => {
            change.delete_tokens_of(id.as_str()).await?;
            "password.reset"
        }
    };
    change.put_account(account).await?;
    change.delete_links_to(&email, false).await?;
    Ok(action)
}

impl Visitor {
    /// `None` is the link for the first admin.
    #[expect(clippy::disallowed_methods, reason = "the token is opened, or compared as a digest")]
    async fn open_link(&self, tx: &mut TeamTx, token: &Entered) -> Result<Option<Link>> {
        let token = token.0.expose().trim();
        if setup_expiry(self.keyring(), token).is_some_and(|expiry| expiry > now()) {
            return tx.platform_admins().await?.is_empty().then_some(None).ok_or_else(dead_link);
        }
        tx.link(KeyDigest::of(token.as_bytes())).await?.map(Some).ok_or_else(dead_link)
    }

    pub(crate) async fn inspect_link(&self, token: &Entered) -> Result<LinkOffer> {
        let mut tx = self.read().await?;
        let Some(Link { view, purpose, team_name, .. }) = self.open_link(&mut tx, token).await?
        else {
            let purpose = LinkPurpose::Setup;
            return Ok(LinkOffer {
                purpose,
                email: None,
                team: None,
                role: None,
                sets_password: true,
                needs_sso: false,
            });
        };
        Ok(LinkOffer {
            purpose,
            sets_password: purpose == LinkPurpose::Reset
                || tx.account(&view.email).await?.is_none(),
            needs_sso: view.role.is_some() && needs_sso(&mut tx, &view.email).await?,
            email: Some(view.email),
            team: view.role.map(|_| team_name),
            role: view.role,
        })
    }

    pub(crate) async fn accept_link(&self, request: LinkAcceptance) -> Result<PersonView> {
        let mut tx = self.read().await?;
        let link = self.open_link(&mut tx, &request.token).await?;
        let email = addressee(link.as_ref(), request.email.as_deref())?;
        let known = tx.account(&email).await?;
        if link.as_ref().is_some_and(|it| it.view.role.is_some())
            && needs_sso(&mut tx, &email).await?
        {
            return Err(use_sso(&email, "Open the link in a browser, and sign in there."));
        }
        drop(tx);
        let is_reset = link.as_ref().is_some_and(|link| link.purpose == LinkPurpose::Reset);
        let mut account = match known.clone() {
            // Whoever invites sees the link, so the link alone must not open an account.
            Some(_) if !is_reset => self.verify(&email, &request.password).await?,
            None if is_reset => return Err(dead_link()),
            known => {
                let person = match known {
                    Some(account) => account.person,
                    None => new_person(&email, &request.name)?,
                };
                Account {
                    person,
                    password_hash: self.passwords().hash_new(&request.password).await?,
                }
            }
        };

        let team = link.as_ref().map_or_else(TeamId::platform, |link| link.team.clone());
        let mut change = self.change_as(&email, &team).await?;
        self.open_link(&mut change, &request.token).await?;
        if change.account(&email).await? != known {
            let message = "The account changed meanwhile, so the link was not used. Try again.";
            return Err(ApiError::conflict("changed_meanwhile", message));
        }
        if known.is_none() {
            change.insert_account(&account).await?;
        }
        let action = redeem(&mut change, link.as_ref(), &mut account).await?;
        let after = json!({ "person": account.person, "link": link.map(|link| link.view) });
        // Whoever had the old password could have made a key or signed a client in.
        let keys = match is_reset {
            true => change.revoke_keys_naming(&account.person.id).await?,
            false => Vec::new(),
        };
        let touched = keys.into_iter().map(Touched::Key).collect();
        change.commit(event(action, &account.person).after(&after), touched).await?;
        self.passwords().forget_guesses(self.store(), &email).await;
        Ok(account.person)
    }
}

impl Caller {
    pub(crate) async fn accept_invitation(&self, token: &Entered) -> Result<PersonView> {
        let (visitor, person) =
            (self.visitor(), self.principal().person().ok_or_else(not_a_person)?);
        let link = visitor.open_link(&mut visitor.read().await?, token).await?;
        let link =
            link.filter(|link| link.purpose == LinkPurpose::Invitation).ok_or_else(dead_link)?;
        let email = addressee(Some(&link), Some(&person.email))?;
        let mut change = visitor.change_as(&email, &link.team).await?;
        self.check_token(&mut change).await?;
        visitor.open_link(&mut change, token).await?;
        let mut account = find_account(&mut change, &email).await?;
        let action = redeem(&mut change, Some(&link), &mut account).await?;
        let after = json!({ "person": account.person, "link": link.view });
        change.commit(event(action, &account.person).after(&after), Vec::new()).await?;
        Ok(account.person)
    }
}

fn addressee(link: Option<&Link>, given: Option<&str>) -> Result<String> {
    let Some(link) = link else { return input::email(given.unwrap_or_default()) };
    if given.is_some_and(|given| input::email_key(given) != link.view.email) {
        let message = format!("The link is for {}. Ask for one of your own.", link.view.email);
        return Err(ApiError::invalid("bad_email", message));
    }
    Ok(link.view.email.clone())
}

pub(super) fn new_person(email: &str, name: &str) -> Result<PersonView> {
    Ok(PersonView {
        id: UserId::random(),
        email: email.to_owned(),
        name: checked_name(name)?,
        platform_admin: false,
        created_at: now(),
        disabled_at: None,
    })
}
