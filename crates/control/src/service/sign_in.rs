//! Trading a password for a session or a personal token.

use super::{people::event, sso::require_passwords, tokens};
use crate::{
    error::{ApiError, Result},
    input::email_key,
    password::wrong_password,
    publisher::Mutation,
    scope::Visitor,
};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use toolgate_model::{
    KeyDigest, TeamId,
    api::{
        AuditOutcome, CreatedToken, Entered, NewToken, PersonView, SessionView, SignIn, TokenSignIn,
    },
};
use toolgate_store::{Account, Event, Holder, TokenKind, now};

pub(crate) const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);
const TOKEN_LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
const MAX_TOKEN_LIFETIME: SignedDuration = SignedDuration::from_hours(366 * 24);

/// A token that is made with another ends no later than that one, at `parent_expiry`.
pub(super) fn token_expiry(
    asked: Option<Timestamp>,
    parent_expiry: Option<Timestamp>,
) -> Result<Timestamp> {
    let latest = parent_expiry.unwrap_or(now() + MAX_TOKEN_LIFETIME);
    if asked.is_some_and(|asked| asked > latest) {
        let message = format!(
            "A personal token lasts a year at most, and no longer than a token that makes it. \
             Give a time up to {latest:.0}."
        );
        return Err(ApiError::invalid("bad_expiry", message));
    }
    Ok(asked.unwrap_or(latest.min(now() + TOKEN_LIFETIME)))
}

pub(super) async fn commit_token(
    mut change: Mutation,
    holder: &Holder,
    request: NewToken,
) -> Result<CreatedToken> {
    let created = tokens::issue(&mut change, holder, request, Vec::new(), None).await?;
    let action = if holder.kind == TokenKind::Session { "session.start" } else { "token.create" };
    let event = Event::new(action, &created.view.id, &holder.name).after(&created.view);
    change.commit(event, Vec::new()).await?;
    Ok(created)
}

impl Visitor {
    /// The account, if the password opens it.
    pub(super) async fn verify(&self, email: &str, password: &Entered) -> Result<Account> {
        let account = self.read().await?.account(email).await?;
        let account = account.filter(|it| it.person.disabled_at.is_none() && it.has_password());
        let stored = account.as_ref().map(|account| account.password_hash.clone());
        let checked =
            self.passwords().check(self.store(), email, &self.source, password, stored).await;
        if let (Err(error), Some(account)) = (&checked, &account)
            && error.status == StatusCode::UNAUTHORIZED
        {
            // In the background, or the time of the answer would reveal the account.
            tokio::spawn(self.clone().record_wrong_password(account.person.clone()));
        }
        checked?;
        account.ok_or_else(wrong_password)
    }

    /// The throttle limits how many of these entries a stranger can cause.
    async fn record_wrong_password(self, person: PersonView) {
        let event = event("password.check", &person).outcome(AuditOutcome::Refused);
        let record = async {
            self.change_as("anonymous", &TeamId::platform()).await?.commit(event, Vec::new()).await
        };
        if let Err(error) = record.await {
            tracing::warn!("A wrong password was not recorded. {}", error.message);
        }
    }

    /// Returns the cookie's value too.
    pub(crate) async fn start_session(&self, request: SignIn) -> Result<(String, SessionView)> {
        let expires_at = now() + SESSION_LIFETIME;
        let session = NewToken { label: String::new(), expires_at: Some(expires_at) };
        let session = self.sign_in(request, TokenKind::Session, session).await?.token;
        let csrf_token = self.csrf_token(KeyDigest::of(session.as_bytes()));
        Ok((session, SessionView { csrf_token, expires_at }))
    }

    pub(crate) async fn sign_in_for_token(&self, request: TokenSignIn) -> Result<CreatedToken> {
        let TokenSignIn { email, password, label, expires_at } = request;
        let token = NewToken { label, expires_at: Some(token_expiry(expires_at, None)?) };
        self.sign_in(SignIn { email, password }, TokenKind::Personal, token).await
    }

    async fn sign_in(&self, who: SignIn, kind: TokenKind, token: NewToken) -> Result<CreatedToken> {
        require_passwords(&mut self.read().await?).await?;
        let email = email_key(&who.email);
        let account = self.verify(&email, &who.password).await?;
        let holder = Holder { kind, id: account.person.id.to_string(), name: email };
        let mut change = self.change_as(&holder.name, &TeamId::platform()).await?;
        // It may have been disabled or reset while the password was being checked.
        if change.account(&holder.name).await? != Some(account) {
            return Err(wrong_password());
        }
        commit_token(change, &holder, token).await
    }
}
