//! Chooses the account that a call acts as, and asks the user to connect one that is missing.

use super::{
    Call, Record,
    input::{AFTER_VISITING, link_to_open},
};
use crate::problem::Problem;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use toolgate_mcp::{Answer, Capabilities, method};
use toolgate_model::Revision;
use toolgate_policy::Addressee;
use toolgate_upstream::{Acting, Failure};

/// Clients repeat a call as soon as its link is opened, and most give up on a call after 60 s.
const CONNECT_TIME: Duration = Duration::from_secs(45);

impl Call {
    pub(super) async fn choose_account(
        &self,
        addressee: &Addressee,
        acting: &mut Acting,
        after_link: bool,
    ) -> Result<(), Failure> {
        if after_link {
            return Box::pin(self.await_account(addressee, acting)).await;
        }
        self.visit.server(addressee).upstream.choose_account(&self.visit.key.owner, acting).await
    }

    async fn await_account(
        &self,
        addressee: &Addressee,
        acting: &mut Acting,
    ) -> Result<(), Failure> {
        let (server, gateway) = (self.visit.server(addressee), &self.visit.gateway);
        let deadline = Instant::now() + CONNECT_TIME.min(server.timeout());
        let mut changes = gateway.changed.subscribe();
        loop {
            let chosen = server.upstream.choose_account(&self.visit.key.owner, acting).await;
            let awaits_user = chosen.as_ref().is_err_and(|failure| failure.link.is_some());
            if !awaits_user
                || gateway.is_closing()
                || timeout_at(deadline, changes.changed()).await.is_err()
                || self.decide_again(addressee).await.is_none()
            {
                return chosen;
            }
        }
    }

    pub(super) async fn refuse_for_account(
        &self,
        failure: &Failure,
        record: &mut Record,
        addressee: &Addressee,
        after_link: bool,
    ) -> Answer {
        let problem =
            record.refuse(Problem::of_failure(failure, self.visit.server(addressee))).await;
        self.failed_with_link(problem, failure.link.clone().filter(|_| !after_link), addressee)
    }

    pub(super) fn can_open_links(&self) -> bool {
        self.client.capabilities.contains(Capabilities::URL)
            && self.client.revision >= Revision::V2025_11_25
            && method::may_ask_for_input(self.method)
    }

    /// A URL elicitation where the client declared that it takes one, and text otherwise.
    pub(super) fn failed_with_link(
        &self,
        problem: Problem,
        link: Option<Box<str>>,
        addressee: &Addressee,
    ) -> Answer {
        let Some(link) = link.filter(|_| self.can_open_links()) else {
            return self.failed(problem);
        };
        let slug = &self.visit.server(addressee).catalog.slug;
        let elicitation = link_to_open(&link, &format!("Connect your account to use `{slug}`."));
        if self.client.revision.is_modern() {
            return self.ask_to_open(AFTER_VISITING, [elicitation].into_iter(), addressee);
        }
        self.failed(problem.with_elicitation(elicitation))
    }
}
