//! `toolgate login` and `toolgate logout`

use super::{
    Api, DEFAULT_URL,
    api::{decode, problem_code, variable},
    browser::{self, Loopback},
    kept::Kept,
    output,
};
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};
use std::process::Command;
use toolgate_model::{
    api::{CreatedToken, DEFAULT_TEAM, Entered, LoginProof, Me, SetupState, TeamKind},
    is_in_the_clear, random_text,
};
use toolgate_oauth::code_challenge;
use url::Url;

/// With either, a command takes nothing from a login.
const OVERRIDES: [&str; 4] = [
    "TOOLGATE_TOKEN",
    "TOOLGATE_DATA_DIR",
    "TOOLGATE_OPERATOR_TOKEN",
    "TOOLGATE_OPERATOR_TOKEN_FILE",
];

#[derive(Args)]
pub struct Which {
    /// The gateway [default: TOOLGATE_URL, that of the last login, or http://127.0.0.1:8000]
    url: Option<String>,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    gateway: Which,
    /// Finish with a confirmation code on standard input, as is done over SSH
    #[arg(long)]
    paste: bool,
    /// Send the token unencrypted to an http:// address on another machine
    #[arg(long)]
    allow_http: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    gateway: String,
    token: Entered,
}

fn last_gateway() -> Result<Kept> {
    Kept::new("last-login", "")
}

fn origin(text: &str) -> Option<String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Some(url?.origin().ascii_serialization())
}

fn saved(gateway: &str) -> Result<Option<Api>> {
    let saved: Option<Saved> = Kept::new("login", gateway)?.read()?;
    saved.map(|saved| Api::logged_in(gateway, &saved.token.0)).transpose()
}

/// The login that a command is to use, if there is one.
pub(super) fn current() -> Result<Option<Api>> {
    if OVERRIDES.into_iter().any(|name| variable(name).is_some()) {
        return Ok(None);
    }
    let gateway = match variable("TOOLGATE_URL") {
        Some(url) => origin(&url),
        None => last_gateway()?.read()?,
    };
    gateway.map_or(Ok(None), |gateway| saved(&gateway))
}

impl Which {
    fn gateway(self) -> Result<String> {
        let url = match self.url.or_else(|| variable("TOOLGATE_URL")) {
            Some(url) => url,
            None => last_gateway()?.read()?.unwrap_or_else(|| DEFAULT_URL.to_owned()),
        };
        origin(&url).context("The gateway's address must be like https://tools.example.")
    }
}

pub(super) async fn login(options: Options) -> Result<()> {
    let gateway = options.gateway.gateway()?;
    ensure!(
        options.allow_http || !is_in_the_clear(&gateway.parse()?),
        "The token would travel to {gateway} unencrypted. Use an https:// URL, or pass \
         --allow-http if you trust the network. (code: plain_http)"
    );
    let token = collect_token(&gateway, options.paste || browser::is_elsewhere()).await?;
    let (expires_at, token) = (token.view.expires_at, Entered::from(token.token));
    let (api, earlier) = (Api::logged_in(&gateway, &token.0)?, saved(&gateway).ok().flatten());
    Kept::new("login", &gateway)?.write(&Saved { gateway: gateway.clone(), token })?;
    last_gateway()?.write(&gateway)?;
    if let Some(earlier) = earlier
        && let Err(error) = revoke(&earlier).await
    {
        output::warnings(&[format!("The token of the earlier login was not revoked. {error:#}")]);
    }

    let Me { detail, .. } = decode(api.get(&["me"]).await?)?;
    let until = expires_at.map(output::time).unwrap_or_default();
    output::line(&format!("Signed in to {gateway} as {}, until {until}.", detail.person.email))?;
    if detail.teams.iter().all(|team| team.name != DEFAULT_TEAM) {
        let shared = detail.teams.iter().filter(|team| team.kind == TeamKind::Team);
        let names = output::joined(shared.map(|team| team.name.as_str()).chain(["@me"]));
        output::line(&format!("Give commands --team with one of: {names}."))?;
    }
    let elsewhere = variable("TOOLGATE_URL").filter(|url| origin(url).as_ref() != Some(&gateway));
    let set = OVERRIDES.into_iter().filter(|name| variable(name).is_some());
    let set = set.chain(elsewhere.map(|_| "TOOLGATE_URL"));
    let warning = |name| format!("Commands do not use this login while {name} is set.");
    output::warnings(&set.map(warning).collect::<Vec<_>>());
    Ok(())
}

async fn collect_token(gateway: &str, paste: bool) -> Result<CreatedToken> {
    let api = Api::anonymous(gateway)?;
    let SetupState { needed, .. } = decode(api.get(&["setup"]).await?)?;
    ensure!(!needed, "Nobody has an account yet. Open the link that `toolgate serve` printed.");

    let loopback = if paste { None } else { Some(Loopback::with_state().await?) };
    let verifier = random_text::<64>();
    let mut query = vec![("challenge", code_challenge(&verifier)), ("label", label())];
    if let Some(Loopback { url, state, .. }) = &loopback {
        query.extend(url.port().map(|port| ("port", port.to_string())));
        query.extend(state.clone().map(|state| ("state", state)));
    }
    let page = Url::parse_with_params(&format!("{gateway}/cli-login"), query)?;
    let code = browser::ask(page.as_str(), loopback, paste).await?.code()?;
    let proof = LoginProof { code: code.into(), verifier: verifier.into() };
    decode(api.post(&["logins", "token"], &proof).await?)
}

/// Tells one machine's token from another's in the list.
fn label() -> String {
    let host = Command::new("uname").arg("-n").output().map(|it| it.stdout).unwrap_or_default();
    match String::from_utf8_lossy(&host).trim() {
        "" => "toolgate login".to_owned(),
        host => format!("toolgate login on {}", output::shortened(host, 64)),
    }
}

/// The token is forgotten even if the gateway is out of reach, or nobody could ever leave it.
pub(super) async fn logout(which: Which) -> Result<()> {
    let gateway = which.gateway()?;
    let Some(api) = saved(&gateway)? else {
        return output::line(&format!("You are not signed in to {gateway}."));
    };
    let revoked = revoke(&api).await;
    Kept::new("login", &gateway)?.remove()?;
    if last_gateway()?.read::<String>()?.as_ref() == Some(&gateway) {
        last_gateway()?.remove()?;
    }
    let was_accepted = revoked.context(
        "The token is gone from this machine, but still works. Revoke it on your profile page",
    )?;
    if !was_accepted {
        // One that only awaits its person's next single sign-on would work again.
        output::note("The gateway refused the token. If your profile page lists it, revoke it.");
    }
    output::line(&format!("Signed out of {gateway}."))
}

/// False if the gateway does not accept the token.
async fn revoke(api: &Api) -> Result<bool> {
    let result = api.delete(&["me", "session"]).await;
    if problem_code(&result) == Some("unauthorized") { Ok(false) } else { result.map(|_| true) }
}
