//! What every connection sends and expects, worked out once.

use super::{Options, callers::Callers, dial::Dialler};
use crate::{IDENTITY, MODERN, fixtures};
use anyhow::{Context, Result};
use clap::ValueEnum;
use hyper::Uri;
use hyper::header::{ACCEPT, CONTENT_TYPE, HOST, HeaderMap};
use serde_json::json;
use tokio::sync::Semaphore;

/// Each but `list` and `search` calls the mock server's tool of the same name.
#[derive(Clone, Copy, ValueEnum)]
pub enum Scenario {
    Echo,
    Write,
    Blob,
    Measure,
    Wait,
    List,
    Search,
}

pub enum Step {
    /// A call with a text of its own, so that a reply to another call is noticed.
    Echo,
    Fixed(Exchange),
    List {
        fewest_tools: usize,
    },
    /// A query of its own, so that no cache can answer it.
    Search {
        tools: usize,
    },
}

pub struct Exchange {
    pub arguments: String,
    /// The text of the result, as a JSON string.
    pub expected: String,
}

pub struct Plan {
    pub dialler: Dialler,
    pub callers: Option<Callers>,
    pub turns: Semaphore,
    pub path: Uri,
    pub headers: HeaderMap,
    /// The `_meta` member of every request; `None` in the session protocol.
    pub meta: Option<String>,
    pub tool: String,
    /// The tool that `tool_call` is to call.
    pub inner_tool: Option<String>,
    pub step: Step,
}

impl Plan {
    pub fn new(options: &Options) -> Result<Self> {
        let Options { url, protocol, scenario, size, .. } = options;
        let dialler = Dialler::new(url, options.certificate.as_deref())?;
        let callers = options.callers.as_deref().map(Callers::read).transpose()?;
        let turns = Semaphore::new(options.at_once.unwrap_or(options.connections));
        let meta = (protocol == MODERN).then(|| {
            format!(
                r#""_meta":{{"io.modelcontextprotocol/protocolVersion":"{MODERN}","io.modelcontextprotocol/clientInfo":{IDENTITY},"io.modelcontextprotocol/clientCapabilities":{{}}}}"#
            )
        });
        let mut headers: HeaderMap = options.header.iter().cloned().collect();
        headers.insert(HOST, dialler.address.to_string().parse()?);
        headers.insert(CONTENT_TYPE, "application/json".parse()?);
        headers.insert(ACCEPT, "application/json, text/event-stream".parse()?);
        headers.insert("mcp-protocol-version", protocol.parse()?);

        let fixed = |arguments: serde_json::Value, text: String| {
            let (arguments, expected) = (arguments.to_string(), json!(text).to_string());
            Step::Fixed(Exchange { arguments, expected })
        };
        let step = match scenario {
            Scenario::Echo | Scenario::Write => Step::Echo,
            Scenario::Blob => fixed(json!({"size": size}), fixtures::blob(*size)),
            Scenario::Measure => fixed(json!({"text": fixtures::blob(*size)}), size.to_string()),
            Scenario::Wait => fixed(json!({"ms": size}), "done".to_owned()),
            Scenario::List => Step::List { fewest_tools: *size },
            Scenario::Search => Step::Search { tools: *size },
        };
        let name = scenario.to_possible_value().context("every scenario has a name")?;
        let tool = format!("{}{}", options.prefix, name.get_name());
        let (tool, inner_tool) = match scenario {
            Scenario::Search => ("tool_search".to_owned(), None),
            _ if options.deferred => ("tool_call".to_owned(), Some(tool)),
            _ => (tool, None),
        };
        let path = url.path_and_query().map_or("/", |path| path.as_str()).parse()?;
        Ok(Self { dialler, callers, turns, path, headers, meta, tool, inner_tool, step })
    }
}
