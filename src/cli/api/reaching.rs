//! Which gateway a command reaches, and with which token.

use super::{Api, FROM_LOGIN, refusal};
use crate::cli::{default_data_dir, input, login};
use anyhow::{Context, Result, anyhow};
use http::{HeaderMap, HeaderValue, header};
use reqwest::{Client, ClientBuilder, redirect};
use std::{env, path::PathBuf, time::Duration};
use toolgate_model::{Secret, is_loopback};
use url::Url;

pub const DEFAULT_URL: &str = "http://127.0.0.1:8000";
const CONNECT_LIMIT: Duration = Duration::from_secs(10);

pub(in crate::cli) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Neither a gateway nor a file may have a command send its own credentials.
pub(in crate::cli) fn is_own_variable(name: &str) -> bool {
    name.to_ascii_uppercase().starts_with("TOOLGATE_")
}

impl Api {
    pub fn from_environment(team: &str) -> Result<Self> {
        let url = variable("TOOLGATE_URL").unwrap_or_else(|| DEFAULT_URL.to_owned());
        if let Some(token) = variable("TOOLGATE_TOKEN") {
            return Self::new(&url, team, &Secret::new(token), "TOOLGATE_TOKEN".into(), true);
        }
        if let Some(api) = login::current()? {
            return Ok(Self { team: Some(team.to_owned()), ..api });
        }
        // On a node without a disk, commands have the gateway's own environment.
        if let Some(token) = variable("TOOLGATE_OPERATOR_TOKEN") {
            let (token, place) = (Secret::new(token.trim()), "TOOLGATE_OPERATOR_TOKEN".into());
            return Self::new(&url, team, &token, place, false);
        }
        let path = |name| variable(name).map(PathBuf::from);
        let file = match path("TOOLGATE_OPERATOR_TOKEN_FILE") {
            Some(file) => file,
            None => path("TOOLGATE_DATA_DIR")
                .map_or_else(default_data_dir, Ok)?
                .join(toolgate_control::OPERATOR_TOKEN_FILE),
        };
        let token = input::read_file(&file).map_err(|error| {
            let advice = "Run `toolgate login URL`, or set TOOLGATE_TOKEN. For a gateway on this \
                          machine, run `toolgate serve` or set TOOLGATE_DATA_DIR to its data.";
            refusal("no_token", format!("Found no token. {error:#}. {advice}"))
        })?;
        Self::new(&url, team, &Secret::new(token), file.display().to_string(), false)
    }

    /// For the routes that take no token. `url` is where the gateway is unless TOOLGATE_URL says.
    pub fn without_token(url: &str) -> Result<Self> {
        Self::anonymous(&variable("TOOLGATE_URL").unwrap_or_else(|| url.to_owned()))
    }

    pub fn anonymous(url: &str) -> Result<Self> {
        Ok(Self::new(url, "", &Secret::new(""), String::new(), true)?.outside_teams())
    }

    pub fn logged_in(url: &str, token: &Secret) -> Result<Self> {
        Ok(Self::new(url, "", token, FROM_LOGIN.into(), true)?.outside_teams())
    }

    /// Only for the socket that this very process listens on, so nobody else can be at the other
    /// end. Its certificate is seldom for the address that reaches it from here.
    pub fn of_own_listener(url: &str, team: &str, token: &Secret) -> Result<Self> {
        let (base, token_source) = (Url::parse(url)?, "the data directory".to_owned());
        let headers =
            HeaderMap::from_iter([(header::AUTHORIZATION, bearer(token, &token_source)?)]);
        let builder = client_for(&base, false).default_headers(headers);
        let http = builder.tls_danger_accept_invalid_certs(true).build()?;
        Ok(Self { http, base, team: Some(team.to_owned()), token_source, may_proxy: false })
    }

    fn new(url: &str, team: &str, token: &Secret, source: String, may_proxy: bool) -> Result<Self> {
        let base =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.with_context(|| format!("TOOLGATE_URL must be like {DEFAULT_URL}."))?;
        let headers = HeaderMap::from_iter([(header::AUTHORIZATION, bearer(token, &source)?)]);
        let builder = client_for(&base, may_proxy).default_headers(headers);
        Ok(Self {
            http: builder.build()?,
            base,
            team: Some(team.to_owned()),
            token_source: source,
            may_proxy,
        })
    }
}

pub fn bearer(token: &Secret, source: &str) -> Result<HeaderValue> {
    #[expect(clippy::disallowed_methods, reason = "the token enters the CLI's requests here")]
    let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.expose().trim()))
        .map_err(|_| anyhow!("The token in {source} must be one line of text."))?;
    bearer.set_sensitive(true);
    Ok(bearer)
}

/// An HTTP client for requests that hold a token, so it follows no redirect.
pub fn client_for(base: &Url, may_proxy: bool) -> ClientBuilder {
    let mut builder =
        Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_LIMIT);
    if !may_proxy || is_loopback(base) {
        builder = builder.no_proxy();
    }
    if base.scheme() == "http" {
        // Saves reading the trust store, which a small image may not have.
        builder = builder.tls_certs_only([]);
    }
    builder
}
