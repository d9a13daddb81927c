//! End-to-end tests of the real binary. `world` is the harness; each other module is a feature.

#![allow(clippy::unwrap_used, reason = "in a test's helpers too, a panic is the failure report")]

mod api;
mod applications;
mod authentication;
mod bad_replies;
mod bad_requests;
mod call_records;
mod catalog;
mod cli;
mod client_sign_in;
mod composio;
mod configuration;
mod connect;
mod consent;
mod console;
mod deferred;
mod delivery;
mod demo;
mod email;
mod endpoints;
mod grants;
mod guarantees;
mod isolation;
mod layers;
mod lifecycle;
mod logs;
mod monitoring;
mod nodes;
mod outbound;
mod pass_through;
mod properties;
mod protocol;
mod request_headers;
mod sandbox;
mod scrubbing;
mod sdk;
mod semantic;
mod serving;
mod sign_in;
mod sso;
mod tls;
mod tool_lists;
mod transports;
mod trust;
mod world;
