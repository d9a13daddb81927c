//! The data plane: every call takes its one path through here.

mod batch;
mod call;
mod cut_off;
mod dispatch;
mod endpoint;
mod freshness;
mod gate;
mod gateway;
mod inbound;
mod keys;
mod lists;
mod load;
mod metrics;
mod nodes;
mod problem;
mod quota;
mod response;
mod routes;
mod search;
mod search_turns;
mod served;
mod session;
mod stream;
mod subscription;
mod tester;
mod threads;
mod visit;

pub use endpoint::discard;
pub use gate::Gate;
pub use gateway::{Gateway, Parts};
pub use load::{Load, LoadLimits};
pub use response::Body;
