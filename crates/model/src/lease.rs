//! Which of several nodes keeps whose sessions and processes.

use crate::{BoxFuture, LookupFailed};
use std::time::Duration;

/// A running node. All its leases last for as long as it renews this one record.
#[derive(Clone, Debug)]
pub struct LeaseHolder {
    pub id: String,
    pub url: String,
    pub is_draining: bool,
    /// Since its last renewal, by the database's clock.
    pub silent_for: Duration,
}

pub type Booked<'a, T> = BoxFuture<'a, Result<T, LookupFailed>>;

/// What the data plane asks of a database that several nodes share.
pub trait LeaseBook: Send + Sync {
    fn enrol<'a>(&'a self, node: &'a str, url: &'a str) -> Booked<'a, ()>;

    /// False if the node was evicted, and so has lost its leases.
    fn renew<'a>(&'a self, node: &'a str) -> Booked<'a, bool>;

    fn holders(&self) -> Booked<'_, Vec<LeaseHolder>>;

    /// Removes the node and its leases, unless it has renewed within `silent_for`.
    fn evict<'a>(&'a self, node: &'a str, silent_for: Duration) -> Booked<'a, bool>;

    /// Takes the lease if it is free and `node` is not draining. Returns whoever holds it then.
    fn claim<'a>(&'a self, lease: &'a str, node: &'a str) -> Booked<'a, Option<LeaseHolder>>;

    fn release<'a>(&'a self, node: &'a str, leases: &'a [String]) -> Booked<'a, ()>;

    /// Releases all of the node's leases, and gives it no more.
    fn drain<'a>(&'a self, node: &'a str) -> Booked<'a, ()>;
}
