//! One connection, with its session.

use super::dial::Sender;
use super::plan::{Exchange, Plan, Step};
use super::reply::{excerpt, last_event, outcome};
use crate::{IDENTITY, LEGACY, fixtures};
use anyhow::{Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request};
use serde_json::json;

pub struct Client {
    pub plan: &'static Plan,
    number: usize,
    sender: Option<Sender>,
    rng: fastrand::Rng,
    /// Those of the latest call.
    key: Option<&'static HeaderValue>,
    tool: &'static str,
    session: Option<HeaderValue>,
    /// The id of the latest request.
    id: u64,
}

impl Client {
    pub fn new(plan: &'static Plan, number: usize) -> Self {
        let (rng, tool) = (fastrand::Rng::new(), plan.tool.as_str());
        Self { plan, number, rng, tool, key: None, sender: None, session: None, id: 0 }
    }

    /// One checked operation, after a handshake if one is due.
    pub async fn step(&mut self) -> Result<()> {
        if self.id == 0 && self.plan.meta.is_none() {
            self.initialize().await?;
        }
        if let Some(callers) = &self.plan.callers {
            let (key, tool) = callers.pick(&mut self.rng);
            (self.key, self.tool) = (Some(key), tool);
        }
        match &self.plan.step {
            Step::Echo => {
                let expected =
                    format!("\"hello from connection {} call {}\"", self.number, self.id);
                self.call(&Exchange { arguments: format!(r#"{{"text":{expected}}}"#), expected })
                    .await
            }
            Step::Fixed(exchange) => self.call(exchange).await,
            Step::List { fewest_tools } => self.list(*fewest_tools).await,
            Step::Search { tools } => self.search(*tools).await,
        }
    }

    async fn initialize(&mut self) -> Result<()> {
        let params =
            format!(r#""protocolVersion":"{LEGACY}","capabilities":{{}},"clientInfo":{IDENTITY}"#);
        let body = self.request("initialize", &params).await?;
        let chosen = outcome(&body, self.id)?.protocol_version;
        ensure!(chosen.as_deref() == Some(LEGACY), "the server chose protocol {chosen:?}");
        let method = "notifications/initialized";
        self.post(method, format!(r#"{{"jsonrpc":"2.0","method":"{method}"}}"#)).await.map(drop)
    }

    async fn call(&mut self, exchange: &Exchange) -> Result<()> {
        let named =
            |tool: &str, arguments: &String| format!(r#""name":"{tool}","arguments":{arguments}"#);
        let wrap = |inner: &String| format!("{{{}}}", named(inner, &exchange.arguments));
        let wrapped = self.plan.inner_tool.as_ref().map(wrap);
        let params = named(self.tool, wrapped.as_ref().unwrap_or(&exchange.arguments));
        let body = self.request("tools/call", &params).await?;
        outcome(&body, self.id)?.check_text(&exchange.expected)
    }

    async fn search(&mut self, tools: usize) -> Result<()> {
        let query = fixtures::query(self.id as usize, tools);
        let params =
            format!(r#""name":"{}","arguments":{}"#, self.plan.tool, json!({"query": query}));
        let body = self.request("tools/call", &params).await?;
        let found = outcome(&body, self.id)?.structured_content.unwrap_or_default().tools.len();
        ensure!(found == 5, "{found} tools were found for `{query}`");
        Ok(())
    }

    /// Reads the whole list, following cursors.
    async fn list(&mut self, fewest_tools: usize) -> Result<()> {
        let (mut tools, mut params) = (0, String::new());
        loop {
            let body = self.request("tools/list", &params).await?;
            let page = outcome(&body, self.id)?;
            tools += page.tools.len();
            let Some(cursor) = page.next_cursor else { break };
            params = format!(r#""cursor":{}"#, json!(cursor));
        }
        ensure!(tools >= fewest_tools, "only {tools} tools were listed");
        Ok(())
    }

    async fn request(&mut self, method: &'static str, params: &str) -> Result<Bytes> {
        self.id += 1;
        let id = self.id;
        let meta = self.plan.meta.as_deref().unwrap_or("");
        let comma = if params.is_empty() || meta.is_empty() { "" } else { "," };
        let body = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{params}{comma}{meta}}}}}"#
        );
        self.post(method, body).await
    }

    /// Posts one message and returns the JSON that answers it.
    async fn post(&mut self, method: &'static str, body: String) -> Result<Bytes> {
        let mut request = Request::new(Full::from(body));
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.plan.path.clone();
        let headers = request.headers_mut();
        headers.clone_from(&self.plan.headers);
        if let Some(key) = self.key {
            headers.insert(AUTHORIZATION, key.clone());
        }
        if let Some(session) = &self.session {
            headers.insert("mcp-session-id", session.clone());
        }
        if self.plan.meta.is_some() {
            headers.insert("mcp-method", HeaderValue::from_static(method));
            if method == "tools/call" {
                headers.insert("mcp-name", self.tool.parse()?);
            }
        }

        let (head, body) = self.connection().await?.send_request(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        ensure!(head.status.is_success(), "HTTP {} {}", head.status, excerpt(&body));
        if method == "initialize" {
            self.session = head.headers.get("mcp-session-id").cloned();
        }
        let kind = head.headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        Ok(if kind.starts_with(b"text/event-stream") { last_event(&body) } else { body })
    }

    async fn connection(&mut self) -> Result<&mut Sender> {
        if let Some(mut sender) = self.sender.take()
            && sender.ready().await.is_ok()
        {
            return Ok(self.sender.insert(sender));
        }
        Ok(self.sender.insert(self.plan.dialler.open().await?))
    }
}
