//! The client of the REST API, for one team.

mod reaching;
mod refusal;

pub use reaching::{DEFAULT_URL, bearer, client_for};
pub(super) use reaching::{is_own_variable, variable};
pub use refusal::{into_problem, is_missing, problem_code};

use anyhow::{Context, Result, bail};
use http::{Method, StatusCode, header};
use refusal::{Refusal, refusal};
use reqwest::{Client, RequestBuilder, Response};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;
use toolgate_model::{
    api::{DEFAULT_TEAM, ErrorBody, Page},
    is_loopback,
};
use url::Url;

const READ_LIMIT: Duration = Duration::from_secs(60);
/// A change may wait for a server's first start, which can download packages.
const CHANGE_LIMIT: Duration = Duration::from_secs(900);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(24 * 3600);
const PAGE_SIZE: u64 = 1000;
const UNEXPECTED_FORM: &str =
    "The reply has an unexpected form. Use the same version as the gateway";
const FROM_LOGIN: &str = "your login";

#[derive(Clone)]
pub struct Api {
    http: Client,
    base: Url,
    team: Option<String>,
    /// Where the token came from, for the message when it is refused.
    token_source: String,
    may_proxy: bool,
}

pub fn decode<T: DeserializeOwned>(reply: Value) -> Result<T> {
    serde_json::from_value(reply).context(UNEXPECTED_FORM)
}

impl Api {
    /// For the paths that name no team.
    pub fn outside_teams(&self) -> Self {
        Self { team: None, ..self.clone() }
    }

    /// What a suggested command needs to reach the same team, with a space before it.
    pub fn team_flag(&self) -> String {
        let team = self.team.as_deref().filter(|team| *team != DEFAULT_TEAM);
        team.map(|team| format!(" --team {}", super::shell_word(team))).unwrap_or_default()
    }

    pub fn base(&self) -> &Url {
        &self.base
    }

    pub fn may_proxy(&self) -> bool {
        self.may_proxy
    }

    /// Whether the gateway sees the same files as this command.
    pub fn is_local(&self) -> bool {
        is_loopback(&self.base)
    }

    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        self.query(path, &()).await
    }

    pub async fn query(&self, path: &[&str], query: &impl Serialize) -> Result<Value> {
        self.send(self.request(Method::GET, path)?.query(query)).await
    }

    pub async fn post(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.send(self.request(Method::POST, path)?.json(body)).await
    }

    /// A POST that needs no body.
    pub async fn trigger(&self, path: &[&str]) -> Result<Value> {
        self.send(self.request(Method::POST, path)?).await
    }

    pub async fn put(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.send(self.request(Method::PUT, path)?.json(body)).await
    }

    pub async fn patch(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.send(self.request(Method::PATCH, path)?.json(body)).await
    }

    pub async fn delete(&self, path: &[&str]) -> Result<Value> {
        self.send(self.request(Method::DELETE, path)?).await
    }

    /// Goes through the pages of a list, up to `limit` items.
    pub async fn for_each<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
        limit: Option<u64>,
        mut each: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (mut left, mut cursor) = (limit.unwrap_or(u64::MAX), None::<String>);
        while left > 0 {
            let request = self.request(Method::GET, path)?.query(query);
            let request = request.query(&[("limit", left.min(PAGE_SIZE))]);
            let page: Page<T> = self.send(request.query(&[("cursor", cursor)])).await?;
            left = left.saturating_sub(page.items.len() as u64);
            page.items.into_iter().try_for_each(&mut each)?;
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Hands over a file as it arrives.
    pub async fn download(
        &self,
        path: &[&str],
        query: (&impl Serialize, &impl Serialize),
        each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.receive(self.request(Method::GET, path)?.query(query.0).query(query.1), each).await
    }

    /// The same for a file that a POST makes.
    pub async fn download_new(
        &self,
        path: &[&str],
        each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.receive(self.request(Method::POST, path)?, each).await
    }

    async fn receive(
        &self,
        request: RequestBuilder,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let sent = timeout(READ_LIMIT, request.timeout(DOWNLOAD_LIMIT).send()).await;
        let cut_off = || {
            let message = "The download broke off, so it is incomplete. Try again; if it happens \
                           again, the gateway's log has the cause.";
            refusal("export_incomplete", message.to_owned())
        };
        let mut response = match sent.map_err(|_| cut_off())? {
            Ok(response) => response,
            Err(error) => return Err(self.unreachable(error)),
        };
        if !response.headers().contains_key(header::CONTENT_DISPOSITION) {
            self.read::<Value>(response).await?;
            return Err(cut_off());
        }
        loop {
            match timeout(READ_LIMIT, response.chunk()).await {
                Ok(Ok(Some(bytes))) => each(&bytes)?,
                Ok(Ok(None)) => return Ok(()),
                _ => return Err(cut_off()),
            }
        }
    }

    fn request(&self, method: Method, path: &[&str]) -> Result<RequestBuilder> {
        let team = self.team.iter().flat_map(|team| ["teams", team.as_str()]);
        let segments = ["api", "v1"].into_iter().chain(team).chain(path.iter().copied());
        // A URL would lose these, and the request would reach another route.
        if let Some(name) = segments.clone().find(|name| matches!(*name, "" | "." | "..")) {
            bail!("{name:?} is not a name. Give the name that `list` shows.");
        }
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(segments);
        let limit = if method == Method::GET { READ_LIMIT } else { CHANGE_LIMIT };
        Ok(self.http.request(method, url).timeout(limit))
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.read(request.send().await.map_err(|error| self.unreachable(error))?).await
    }

    async fn read<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let status = response.status();
        let body = response.bytes().await.map_err(|error| self.unreachable(error))?;
        if status == StatusCode::NO_CONTENT {
            return decode(Value::Null);
        }
        if status.is_success() {
            match serde_json::from_slice(&body) {
                Ok(reply) => return Ok(reply),
                Err(error) if error.is_data() => return Err(error).context(UNEXPECTED_FORM),
                Err(_) => {}
            }
        }
        let place = self.base.origin().ascii_serialization();
        Err(match serde_json::from_slice::<ErrorBody>(&body) {
            Ok(ErrorBody { error }) if error.code == "unauthorized" => {
                let source = &self.token_source;
                let message = match source.as_str() {
                    FROM_LOGIN => format!("Your login to {place} has ended. Run `toolgate login`."),
                    _ => format!(
                        "The gateway at {place} refused the token in {source}. Set \
                         TOOLGATE_DATA_DIR to that gateway's data directory, or TOOLGATE_TOKEN to \
                         a token of its API. Without either, `toolgate login` signs you in."
                    ),
                };
                refusal(&error.code, message)
            }
            Ok(ErrorBody { error }) => Refusal(error, Some(status)).into(),
            Err(_) => refusal(
                "not_a_gateway",
                format!(
                    "{place} answered {status}, and not as Toolgate's API does. Set TOOLGATE_URL \
                     to the gateway's own address, without /mcp. Redirects are not followed."
                ),
            ),
        })
    }

    fn unreachable(&self, error: reqwest::Error) -> anyhow::Error {
        let place = self.base.origin().ascii_serialization();
        let (code, what, advice) = if format!("{error:?}").contains("InvalidCertificate") {
            let advice = "Use the name in its certificate as TOOLGATE_URL. For a private CA, set \
                          SSL_CERT_FILE to that CA's certificate.";
            ("gateway_untrusted", "Could not verify", advice)
        } else if error.is_connect() {
            let advice = "Start it with `toolgate serve`, or set TOOLGATE_URL to where it runs.";
            ("gateway_unreachable", "Could not reach", advice)
        } else {
            ("no_answer", "Got no answer from", "Check whether the command took effect.")
        };
        let error = anyhow::Error::from(error.without_url());
        refusal(code, format!("{what} the gateway at {place}: {}. {advice}", error.root_cause()))
    }
}
