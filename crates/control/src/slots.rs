//! How many exports, inspections or streams may run at once, so that no team takes every turn.

use crate::error::{ApiError, Result};
use http::StatusCode;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use toolgate_model::TeamId;

/// Held while the work runs. It names the team, unless the work is for all teams.
pub(crate) type Slot = Arc<Option<TeamId>>;

#[derive(Clone)]
pub(crate) struct Slots {
    work: &'static str,
    /// What a share is for. A person goes by their workspace.
    holder: &'static str,
    on_a_node: usize,
    for_each: usize,
    running: Arc<Mutex<Vec<Weak<Option<TeamId>>>>>,
}

impl Slots {
    pub(crate) fn for_exports() -> Self {
        Self { work: "exports", holder: "team", on_a_node: 8, for_each: 2, running: Arc::default() }
    }

    pub(crate) fn for_inspections() -> Self {
        Self {
            work: "inspections of servers",
            holder: "team",
            on_a_node: 64,
            for_each: 32,
            running: Arc::default(),
        }
    }

    pub(crate) fn for_configurations() -> Self {
        let work = "exports and applications of configuration files";
        Self { work, on_a_node: 4, ..Self::for_exports() }
    }

    pub(crate) fn for_backups() -> Self {
        Self { work: "backups", holder: "node", on_a_node: 2, ..Self::for_exports() }
    }

    pub(crate) fn for_notices() -> Self {
        Self { work: "mailed notices", on_a_node: 256, ..Self::for_inspections() }
    }

    pub(crate) fn for_streams() -> Self {
        Self {
            work: "live streams",
            holder: "person",
            on_a_node: 1024,
            for_each: 32,
            running: Arc::default(),
        }
    }

    pub(crate) fn for_client_documents() -> Self {
        Self {
            work: "fetches of clients' metadata",
            holder: "source address",
            on_a_node: 64,
            for_each: 8,
            running: Arc::default(),
        }
    }

    pub(crate) fn take(&self, team: Option<&TeamId>) -> Result<Slot> {
        let Self { work, holder, on_a_node, for_each, .. } = *self;
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        running.retain(|slot| slot.strong_count() > 0);
        let slot = Arc::new(team.cloned());
        let alike = running.iter().filter_map(Weak::upgrade).filter(|other| *other == slot);
        if running.len() >= on_a_node || alike.count() >= for_each {
            let message = format!(
                "Too many {work} are running: the limit is {for_each} for a {holder} and \
                 {on_a_node} in all. Try again when one is done."
            );
            return Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, "busy", message));
        }
        running.push(Arc::downgrade(&slot));
        Ok(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_team_can_not_take_every_slot_and_all_teams_share_a_limit() {
        let (slots, busy) = (Slots::for_exports(), TeamId::random());
        let mut held: Vec<_> =
            (0..slots.for_each).map(|_| slots.take(Some(&busy)).unwrap()).collect();
        assert_eq!(slots.take(Some(&busy)).unwrap_err().code, "busy");
        held.extend(
            (slots.for_each..slots.on_a_node).map(|_| slots.take(Some(&TeamId::random())).unwrap()),
        );
        assert!(slots.take(None).is_err());
        held.remove(0);
        assert!(slots.take(Some(&busy)).is_ok());
    }
}
