//! Scriptable MCP and OAuth servers and a raw MCP client for tests.
//!
//! They share no code with the gateway, so that a mistake is not made twice and cancelled out.

mod authority;
mod client;
mod composio;
mod http_proxy;
mod json;
mod mail_sink;
mod openid;
mod protocol;
mod provider;
mod receiver;
mod server;
mod wait;

pub use authority::Authority;
pub use client::{Answer, Client, Exchange, Outgoing};
pub use composio::Composio;
pub use http_proxy::HttpProxy;
pub use json::Json;
pub use mail_sink::MailSink;
pub use openid::{Directory, OpenIdProvider, Signing};
pub use protocol::{ERAS, LEGACY, MODERN, REVISIONS};
pub use provider::{Asked, Behaviour, Provider, Replies, ResourceRule, Tokens, WellKnown};
pub use receiver::{Post, Receiver};
pub use server::{Call, MockServer, Process, Reply, Script, Seen, Tool, Wire};
pub use wait::{Gate, eventually, within};
