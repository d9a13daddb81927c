//! Several nodes: state lives on the one that holds its lease, and the others forward to it.

mod bequest;
mod exchange;
mod leases;
mod local;
mod peers;
mod receive;
mod send;
mod tenure;
mod wire;

pub(crate) use local::{end_session, for_stream, share_or_forward, tell_others};
pub(crate) use send::{Ending, grant_changed, outcome_of};
pub(crate) use wire::{Letter, Place};

use parking_lot::Mutex;
use std::sync::{Arc, atomic::AtomicU64};
use toolgate_model::LeaseBook;
use toolgate_upstream::OwnedTask;
use toolgate_vault::TokenSealer;

/// This node as one of several.
pub(crate) struct Nodes {
    /// New with each start.
    pub id: String,
    /// How often it has been evicted.
    pub evictions: AtomicU64,
    pub inherited: bequest::Inherited,
    url: String,
    book: Arc<dyn LeaseBook>,
    sealer: TokenSealer,
    peers: peers::Peers,
    leases: leases::Leases,
    renewal: Mutex<Option<OwnedTask>>,
}
