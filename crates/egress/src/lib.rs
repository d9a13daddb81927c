//! The one way out: address rules, dialling, TLS and small HTTP requests.

mod address;
mod authorities;
mod egress;
mod error;
mod fetch;
mod network;
mod origin;
mod permission;
mod private;
mod proxy;
mod rules;
mod sibling;
mod stream;
mod tls;
mod write;

pub use authorities::{Authorities, BadAuthorities, expiry_of};
pub use egress::Egress;
pub use error::{EgressError, Refusal};
pub use fetch::{Fetch, FetchError, Fetched, Sink, USER_AGENT};
pub use origin::Origin;
pub use private::{Asker, BadHosts, Hosts, PrivateNetwork};
pub use proxy::{BadProxy, Proxy, ProxyFailure, ProxyUrl};
pub use rules::Rules;
pub use sibling::{connect_to_sibling, first_own_address};
pub use stream::Stream;
pub use write::poll_write_joined;
