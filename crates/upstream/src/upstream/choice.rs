//! Chooses the era and the link for a request.

use super::Upstream;
use crate::{
    Caller, Failure, Fault, Owner,
    account::Identity,
    link::{Link, Opening},
    links::LinkKey,
};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use toolgate_mcp::Capabilities;
use toolgate_model::{Revision, Transport};

impl Upstream {
    /// Whose session or process the caller's requests use, if it must be the same on all nodes.
    pub fn keeper(&self, owner: &Owner, client: Revision) -> Option<Owner> {
        match (self.dialect.transport, self.stateless) {
            (Transport::Stdio, true) => Some(Owner::of_team(&self.server.user)),
            (_, true) => None,
            (Transport::Http, _) if self.revision_for(client).is_modern() => None,
            _ => Some(owner.clone()),
        }
    }

    /// Whether this node has seen that the server does without sessions.
    pub fn is_sessionless(&self) -> bool {
        self.is_sessionless.load(Relaxed)
    }

    /// The caller's own link, in the caller's era if the server speaks it.
    pub(crate) async fn link(
        &self,
        identity: &Identity,
        caller: &Caller,
    ) -> Result<Arc<Link>, Failure> {
        let revision = self.revision_for(caller.revision);
        match self.link_in(identity, revision, caller).await {
            Err(failure) if failure.fault == Fault::Rejected && self.change_era(revision) => {
                let other =
                    Box::pin(self.link_in(identity, self.revision_for(caller.revision), caller))
                        .await;
                let confirmed = match other {
                    Ok(link) if Arc::ptr_eq(&link, &identity.modern_http) => {
                        Box::pin(Link::open(&identity.server, self.opening(Revision::MODERN)))
                            .await
                            .map(|_| link)
                    }
                    other => other,
                };
                confirmed.map_err(|_| {
                    *self.only_revision.write() = None;
                    failure
                })
            }
            opened => opened,
        }
    }

    async fn link_in(
        &self,
        identity: &Identity,
        revision: Revision,
        caller: &Caller,
    ) -> Result<Arc<Link>, Failure> {
        let (transport, modern) = (self.dialect.transport, revision.is_modern());
        if modern && transport == Transport::Http {
            return Ok(identity.modern_http.clone());
        }
        let capabilities = match modern {
            true => Capabilities::empty(),
            false => caller.listener.capabilities - Capabilities::TASKS,
        };
        let owner =
            if self.stateless { Owner::of_team(&caller.team) } else { caller.owner.clone() };
        let is_process = transport == Transport::Stdio;
        let account = identity.server.account.as_ref().map(|account| account.number);
        let key =
            LinkKey { upstream: self.number, account, is_process, owner, modern, capabilities };
        let opening = Opening { transport, revision, capabilities };
        let link = self.server.node.links.get(key, &identity.server, opening).await?;
        if link.has_side_channel() == self.is_sessionless() {
            self.is_sessionless.store(!link.has_side_channel(), Relaxed);
        }
        if self.stateless {
            link.board.admit(&caller.owner);
        }
        Ok(link)
    }

    pub(super) fn revision_for(&self, client: Revision) -> Revision {
        let stored = &self.dialect.revisions;
        let same_era = stored.iter().find(|revision| revision.is_modern() == client.is_modern());
        let only = *self.only_revision.read();
        only.or(same_era.or(stored.first()).copied()).unwrap_or(Revision::NEWEST_LEGACY)
    }

    /// For a server that was replaced by one of the other era. False if that is not to be tried.
    pub(super) fn change_era(&self, refused: Revision) -> bool {
        if !self.revision_is_fixed {
            let other =
                if refused.is_modern() { Revision::NEWEST_LEGACY } else { Revision::MODERN };
            *self.only_revision.write() = Some(other);
        }
        !self.revision_is_fixed
    }

    pub(super) fn opening(&self, revision: Revision) -> Opening {
        Opening { transport: self.dialect.transport, revision, capabilities: Capabilities::empty() }
    }
}
