//! Talks to MCP servers over Streamable HTTP, HTTP+SSE and stdio.

mod account;
mod body;
mod caller;
mod failure;
mod health;
mod inspect;
mod link;
mod links;
mod listing;
mod node;
mod probe;
mod remote;
mod server;
mod suspects;
mod task;
mod upstream;
mod watch;

pub use account::Acting;
pub use body::{ReadError, RopeBody, read_body};
pub use caller::{Caller, Interim, Listener, Owner};
pub use failure::{Failure, Fault};
pub use links::LinkLimits;
pub use node::Node;
pub use task::{OwnedTask, boxed};
pub use upstream::{Reply, Upstream};
