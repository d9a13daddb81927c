//! How much a node takes on, and each team's share of it.

use crate::problem::Problem;
use http::StatusCode;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};
use toolgate_model::{TeamId, limits::is_within_share};

/// Each second. A flood of refusals must not fill the disk, which would stop every team's calls.
const MOST_RECORDED_REFUSALS: usize = 100;

#[derive(Clone, Copy)]
pub struct LoadLimits {
    pub calls: usize,
    /// Streams of changes.
    pub streams: usize,
    /// Requests whose body is still arriving.
    pub uploads: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Work {
    Call,
    Stream,
    Upload,
}

type Counts = [AtomicUsize; 3];

pub struct Load {
    limits: LoadLimits,
    counts: Counts,
    teams: Mutex<HashMap<TeamId, Weak<TeamLoad>>>,
    /// Of those that have an agent.
    team_count: AtomicUsize,
}

pub(crate) struct TeamLoad {
    node: Arc<Load>,
    name: String,
    counts: Counts,
    /// Since the last tending.
    refusals: AtomicUsize,
}

/// Held while the work lasts.
pub(crate) struct Place(Arc<TeamLoad>, Work);

impl Load {
    pub(crate) fn new(limits: LoadLimits) -> Arc<Self> {
        let (counts, teams, team_count) = Default::default();
        Arc::new(Self { limits, counts, teams, team_count })
    }

    pub fn calls(&self) -> usize {
        self.counts[Work::Call as usize].load(Relaxed)
    }

    pub(crate) fn of_team(self: &Arc<Self>, team: &TeamId, name: &str) -> Arc<TeamLoad> {
        let mut teams = self.teams.lock();
        teams.get(team).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (counts, refusals) = Default::default();
            let own =
                Arc::new(TeamLoad { node: self.clone(), name: name.into(), counts, refusals });
            teams.insert(team.clone(), Arc::downgrade(&own));
            self.team_count.fetch_add(1, Relaxed);
            own
        })
    }

    /// To be called each second.
    pub(crate) fn tend(&self) {
        self.teams.lock().retain(|_, team| {
            let Some(team) = team.upgrade() else { return false };
            let refused = team.refusals.swap(0, Relaxed);
            if refused > MOST_RECORDED_REFUSALS {
                let unrecorded = refused - MOST_RECORDED_REFUSALS;
                tracing::warn!(team = team.name, refused, unrecorded, "calls were shed");
            }
            true
        });
    }
}

impl TeamLoad {
    pub fn take(self: &Arc<Self>, work: Work) -> Result<Place, Problem> {
        let LoadLimits { calls, streams, uploads } = self.node.limits;
        let (limit, what) = match work {
            Work::Call => (calls, "calls in flight"),
            Work::Stream => (streams, "open streams"),
            Work::Upload => (uploads, "uploads in progress"),
        };
        let free = limit.saturating_sub(self.node.counts[work as usize].fetch_add(1, Relaxed));
        let held = self.counts[work as usize].fetch_add(1, Relaxed);
        let place = Place(self.clone(), work);
        let (status, code, cause) = if free == 0 {
            (StatusCode::SERVICE_UNAVAILABLE, "overloaded", "The gateway has reached")
        } else if is_within_share(held, free) || self.node.team_count.load(Relaxed) == 1 {
            return Ok(place);
        } else {
            (StatusCode::TOO_MANY_REQUESTS, "team_overloaded", "This team has used its share of")
        };
        let message =
            format!("{cause} the limit of {limit} {what}. The request did not run. Retry shortly.");
        Err(Problem::http(status, code, message))
    }

    /// Counts a call that found no place, and says whether it gets a record.
    pub fn records_refusal(&self) -> bool {
        self.refusals.fetch_add(1, Relaxed) < MOST_RECORDED_REFUSALS
    }
}

impl Drop for TeamLoad {
    fn drop(&mut self) {
        self.node.team_count.fetch_sub(1, Relaxed);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Self(team, work) = self;
        team.counts[*work as usize].fetch_sub(1, Relaxed);
        team.node.counts[*work as usize].fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(team: &Arc<TeamLoad>) -> Vec<Place> {
        std::iter::from_fn(|| team.take(Work::Call).ok()).collect()
    }

    #[test]
    fn a_lone_team_has_every_place_and_teams_that_flood_end_up_with_equal_shares() {
        let load = Load::new(LoadLimits { calls: 700, streams: 1, uploads: 1 });
        let first = load.of_team(&TeamId::random(), "first");
        assert_eq!(fill(&first).len(), 700);

        let second = load.of_team(&TeamId::random(), "second");
        let (mut earlier, mut later) = (fill(&first), fill(&second));
        assert_eq!((earlier.len(), later.len()), (525, 132));
        for _ in 0..700 {
            earlier.pop();
            later.pop();
            earlier.extend(fill(&first));
            later.extend(fill(&second));
        }
        assert!(earlier.len().abs_diff(later.len()) <= 6, "{} {}", earlier.len(), later.len());
        assert!(load.of_team(&TeamId::random(), "third").take(Work::Call).is_ok());
    }

    #[test]
    fn only_so_many_refusals_are_recorded_each_second() {
        let load = Load::new(LoadLimits { calls: 1, streams: 1, uploads: 1 });
        let team = load.of_team(&TeamId::random(), "busy");
        assert_eq!((0..1000).filter(|_| team.records_refusal()).count(), MOST_RECORDED_REFUSALS);
        load.tend();
        assert!(team.records_refusal());
    }
}
