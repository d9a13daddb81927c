//! A token endpoint's reply, judged by its body: some providers send errors with status 200.

use crate::{
    ErrorKind,
    error::Result,
    request::{Reply, text},
    vendors::Vendors,
};
use jiff::Timestamp;
use serde_json::Value;
use std::time::Duration;
use toolgate_model::Secret;

#[derive(Clone, Debug)]
pub struct Tokens {
    /// Never empty, and fit for a header. It is a bearer token whatever its type is called.
    pub access: Secret,
    pub refresh: Option<Secret>,
    /// An ID token that nobody has checked yet.
    pub id: Option<Secret>,
    pub expires_at: Option<Timestamp>,
    /// `None` if the reply does not say, which means those that were asked for.
    pub scopes: Option<Vec<String>>,
}

impl Tokens {
    pub(crate) fn read(reply: &Reply, vendors: &Vendors, asked_at: Timestamp) -> Result<Self> {
        let mut holders = vendors.token_holders.iter().filter_map(|at| reply.json.pointer(at));
        holders.find_map(|holder| Self::held_by(holder, asked_at)).ok_or_else(|| {
            ErrorKind::TokenRefused.because(format!(
                "The reply of {} has no usable access token. Check the token URL and the scopes.",
                reply.origin
            ))
        })
    }

    fn held_by(holder: &Value, asked_at: Timestamp) -> Option<Self> {
        let fits_a_header = |token: &&str| token.bytes().all(|byte| byte.is_ascii_graphic());
        let access = text(holder, "access_token").filter(fits_a_header)?;
        let lifetime = &holder["expires_in"];
        let seconds = lifetime.as_f64().or_else(|| lifetime.as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let lifetime = lifetime.filter(|lifetime| !lifetime.is_zero());
        // GitHub and Slack put commas between scopes.
        let scopes = text(holder, "scope").map(|scope| {
            scope.split([' ', ',']).filter(|it| !it.is_empty()).map(str::to_owned).collect()
        });
        Some(Self {
            access: Secret::new(access),
            refresh: text(holder, "refresh_token").map(Secret::new),
            id: text(holder, "id_token").map(Secret::new),
            expires_at: lifetime.and_then(|lifetime| asked_at.checked_add(lifetime).ok()),
            scopes,
        })
    }
}

impl Reply {
    /// The status does not tell a dead grant: Okta and Keycloak send 400, Auth0 403, Slack 200.
    pub(crate) fn check(&self, vendors: &Vendors, secrets: &[String]) -> Result<()> {
        let error = text(&self.json, "error");
        if self.status.is_success() && error.is_none() && self.json["ok"] != false {
            return Ok(());
        }
        let is_in = |codes: &[String]| codes.iter().any(|code| Some(code.as_str()) == error);
        let (kind, next_step) = if self.is_outage() {
            (ErrorKind::Unavailable, "Try again later")
        } else if is_in(&vendors.dead_grant_errors) {
            (ErrorKind::GrantDead, "Sign in again")
        } else if is_in(&vendors.refused_client_errors) || self.status == 401 {
            (ErrorKind::ClientRefused, "Check the client id and secret")
        } else {
            (ErrorKind::TokenRefused, "Try again later, or check the server's sign-in settings")
        };
        let (origin, reason) = (&self.origin, self.reason(secrets));
        Err(kind.because(format!("{origin} refused the request ({reason}). {next_step}.")))
    }
}
