//! A mock MCP server for both protocol eras. This module answers; its children carry the answers.

pub mod http;
pub mod stdio;

use crate::{IDENTITY, LEGACY, MODERN, catalogs, fixtures};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use std::{collections::HashMap, sync::Arc, time::Duration};

const MAX_BYTES: usize = 64 << 20;
const METHOD_NOT_FOUND: Failure = Failure { code: -32601, message: "Method not found" };
const PARSE_ERROR: Failure = Failure { code: -32700, message: "Parse error" };

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params<'a>,
    /// The one of [`catalogs`] that it was sent to.
    #[serde(skip)]
    catalog: Option<u64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Params<'a> {
    name: Option<&'a str>,
    arguments: Arguments<'a>,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Deserialize, Default)]
struct Arguments<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    size: Option<usize>,
    ms: Option<u64>,
}

#[derive(Deserialize, Default)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<&'a str>,
}

impl Message<'_> {
    fn is_modern(&self) -> bool {
        self.params.meta.version == Some(MODERN)
    }

    fn delay(&self) -> Option<Duration> {
        self.params.arguments.ms.map(Duration::from_millis)
    }
}

#[derive(PartialEq)]
struct Failure {
    code: i32,
    message: &'static str,
}

impl Failure {
    fn to_json(&self, id: &str) -> String {
        let Self { code, message } = self;
        format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":"{message}"}}}}"#)
    }
}

/// What a transport puts before and after a reply.
type Framing = [&'static str; 2];

struct Answers {
    tools: String,
    blobs: Mutex<HashMap<usize, Arc<str>>>,
}

impl Answers {
    fn new(tool_count: usize) -> Self {
        Self { tools: fixtures::tools(tool_count).to_string(), blobs: Mutex::default() }
    }

    fn to(&self, message: &Message<'_>, id: &str, framing: Framing) -> Result<String, Failure> {
        let is_modern = message.is_modern();
        let (complete, cache) = match is_modern {
            true => (r#","resultType":"complete""#, r#","ttlMs":60000,"cacheScope":"public""#),
            false => ("", ""),
        };
        let result = |members: &[&str]| {
            let open = [framing[0], r#"{"jsonrpc":"2.0","id":"#, id, r#","result":{"#];
            [&open, members, &["}}", framing[1]]].concat().concat()
        };
        Ok(match (message.method, is_modern) {
            ("tools/call", _) => self.call(message, |text| {
                let open = r#""content":[{"type":"text","text":"#;
                result(&[open, text, r#"}],"isError":false"#, complete])
            })?,
            ("tools/list", _) => {
                let own = message.catalog.map(|number| catalogs::tools(number).to_string());
                result(&[r#""tools":"#, own.as_ref().unwrap_or(&self.tools), complete, cache])
            }
            ("ping", false) => result(&[]),
            ("initialize", false) => result(&[&format!(
                r#""protocolVersion":"{LEGACY}","capabilities":{{"tools":{{}}}},"serverInfo":{IDENTITY}"#
            )]),
            ("server/discover", true) => {
                let members = format!(
                    r#""supportedVersions":["{MODERN}","{LEGACY}"],"capabilities":{{"tools":{{}}}},"_meta":{{"io.modelcontextprotocol/serverInfo":{IDENTITY}}}"#
                );
                result(&[&members, complete, cache])
            }
            _ => return Err(METHOD_NOT_FOUND),
        })
    }

    /// Gives `reply` the text of the result, as a JSON string.
    fn call(
        &self,
        message: &Message<'_>,
        reply: impl Fn(&str) -> String,
    ) -> Result<String, Failure> {
        let params = &message.params;
        let bad_call = || Failure { code: -32602, message: "Unknown tool or bad arguments" };
        Ok(match (params.name, params.arguments.text, params.arguments.size) {
            (Some(_), Some(text), _) if message.catalog.is_some() => reply(text.get()),
            (Some("echo" | "write"), Some(text), _) => reply(text.get()),
            (Some("blob"), _, Some(size)) if size <= MAX_BYTES => reply(&self.blob(size)),
            (Some("measure"), Some(text), _) => {
                let text: String = serde_json::from_str(text.get()).map_err(|_| bad_call())?;
                reply(&format!("\"{}\"", text.len()))
            }
            (Some("wait"), ..) => reply("\"done\""),
            _ => return Err(bad_call()),
        })
    }

    /// The blob of this size as a JSON string, encoded once.
    fn blob(&self, size: usize) -> Arc<str> {
        let encode = || json!(fixtures::blob(size)).to_string().into();
        self.blobs.lock().entry(size).or_insert_with(encode).clone()
    }
}
