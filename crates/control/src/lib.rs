//! The control plane: services, the REST API and the routing publisher.

mod api;
mod approvals;
mod catalog;
mod changes;
mod composio;
mod connections;
mod control;
mod credentials;
mod data_dir;
mod email;
mod endpoint;
mod error;
mod import;
mod input;
mod issuer;
mod jobs;
mod live;
mod logs;
mod password;
mod principal;
mod publisher;
mod scope;
mod semantic;
mod service;
mod sign_in;
mod slots;
mod source;
mod thread_directory;
mod upkeep;
mod webhooks;

pub use control::{Config, Control};
pub use credentials::{credentials_of, masked_command};
pub use data_dir::{OPERATOR_TOKEN_FILE, OpenError};
pub use import::preview_entry;
pub use sign_in::OAuthAddresses;
pub use source::{TrustedProxy, source};
