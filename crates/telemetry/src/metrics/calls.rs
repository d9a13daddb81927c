//! Ended calls, by server.

use super::{
    Metrics,
    counters::{Codes, Counters},
    page::{Series, Value},
};
use prometheus_client::metrics::MetricType;
use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};
use toolgate_model::{HealthState, Outcome};

const MOST_NAMED_SERVERS: usize = 1000;
const OUTCOMES: [(Outcome, &str); 7] = [
    (Outcome::Ok, "ok"),
    (Outcome::Error, "error"),
    (Outcome::Refused, "refused"),
    (Outcome::Failed, "failed"),
    (Outcome::Unknown, "unknown"),
    (Outcome::Cancelled, "cancelled"),
    (Outcome::Held, "held"),
];
const BOUNDS_MS: [u64; 9] = [5, 25, 100, 250, 1000, 2500, 10_000, 30_000, 120_000];

/// A tally has a counter for each outcome, one for each bucket, and the sum of the durations.
type Tally = Counters<{ SUM_US + 1 }>;
const FIRST_BUCKET: usize = OUTCOMES.len();
const SUM_US: usize = FIRST_BUCKET + BOUNDS_MS.len() + 1;

static NAMED_SERVERS: AtomicUsize = AtomicUsize::new(0);
static WITHOUT_SERVER: Tally = Tally::new();
static OTHER_SERVERS: Tally = Tally::new();
static PROBLEMS: Codes = Codes::new();

/// A server has series of its own from its first call until this is dropped, if there is room.
#[derive(Default)]
pub struct ServerTally(OnceLock<Option<Box<Tally>>>);

impl ServerTally {
    /// For a server whose name must not become a label.
    pub fn unnamed() -> Self {
        Self(OnceLock::from(None))
    }

    fn counters(&self) -> &Tally {
        let one_more = |named| (named < MOST_NAMED_SERVERS).then_some(named + 1);
        let claim = || NAMED_SERVERS.fetch_update(Relaxed, Relaxed, one_more).is_ok();
        let own = self.0.get_or_init(|| claim().then(|| Box::new(Tally::new())));
        own.as_deref().unwrap_or(&OTHER_SERVERS)
    }
}

impl Drop for ServerTally {
    fn drop(&mut self) {
        if let Some(Some(_)) = self.0.get() {
            NAMED_SERVERS.fetch_sub(1, Relaxed);
        }
    }
}

pub struct EndedCall<'a> {
    pub server: Option<&'a ServerTally>,
    pub outcome: Outcome,
    pub code: &'static str,
    /// `None` if it waited for a person, which says nothing of the server.
    pub duration_us: Option<u64>,
}

impl EndedCall<'_> {
    #[inline]
    pub fn count(&self) {
        let Some(at) = OUTCOMES.iter().position(|(each, _)| *each == self.outcome) else { return };
        let row = self.server.map_or(&WITHOUT_SERVER, ServerTally::counters).own();
        row.add(at, 1);
        if let Some(duration) = self.duration_us.filter(|_| self.outcome != Outcome::Refused) {
            let bucket = BOUNDS_MS.iter().take_while(|bound| *bound * 1000 < duration).count();
            row.add(FIRST_BUCKET + bucket, 1);
            row.add(SUM_US, duration);
        }
        if matches!(self.outcome, Outcome::Refused | Outcome::Failed | Outcome::Unknown) {
            PROBLEMS.count(self.code);
        }
    }

    pub fn outcome_name(&self) -> &'static str {
        OUTCOMES.iter().find(|(each, _)| *each == self.outcome).map_or("", |(_, name)| name)
    }
}

/// Gathers the servers' series for one scrape.
#[derive(Default)]
pub struct Tallies {
    calls: Vec<Series>,
    durations: Vec<Series>,
    up: Vec<(String, f64)>,
}

impl Tallies {
    pub fn add(&mut self, slug: &str, tally: &ServerTally, health: HealthState) {
        let Some(Some(tally)) = tally.0.get() else { return };
        self.add_counters(slug, tally);
        if health != HealthState::Unknown {
            self.up.push((slug.to_owned(), f64::from(health == HealthState::Up)));
        }
    }

    fn add_counters(&mut self, name: &str, tally: &Tally) {
        let (totals, server) = (tally.totals(), ("server", name.to_owned()));
        for ((_, outcome), count) in OUTCOMES.iter().zip(totals) {
            let labels = vec![server.clone(), ("outcome", (*outcome).to_owned())];
            self.calls.push((labels, Value::Counter(count as f64)));
        }
        let bounds = BOUNDS_MS.iter().map(|ms| *ms as f64 / 1e3).chain([f64::INFINITY]);
        let buckets = bounds.zip(totals[FIRST_BUCKET..SUM_US].iter().copied()).collect();
        let sum = totals[SUM_US] as f64 / 1e6;
        self.durations.push((vec![server], Value::Histogram { sum, buckets }));
    }

    pub fn finish(mut self, metrics: &mut Metrics) {
        // No slug has brackets.
        self.add_counters("(none)", &WITHOUT_SERVER);
        self.add_counters("(other)", &OTHER_SERVERS);
        metrics.family("toolgate_calls", "Calls that have ended.", MetricType::Counter, self.calls);
        let help = "How long calls took, but for those that were refused or needed approval.";
        let name = "toolgate_call_duration_seconds";
        metrics.family(name, help, MetricType::Histogram, self.durations);
        let help = "Calls that were refused, failed or have an unknown outcome.";
        metrics.counters("toolgate_call_problems", help, "code", PROBLEMS.all());
        let help = "Whether a server that this node has called is up.";
        metrics.gauges("toolgate_server_up", help, "server", self.up);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(server: &ServerTally, duration_us: u64) {
        let (server, duration_us) = (Some(server), Some(duration_us));
        EndedCall { server, outcome: Outcome::Ok, code: "", duration_us }.count();
    }

    fn page(servers: &[ServerTally]) -> String {
        let (mut tallies, mut metrics) = (Tallies::default(), Metrics::default());
        for (number, server) in servers.iter().enumerate() {
            tallies.add(&format!("s{number}"), server, HealthState::Up);
        }
        tallies.finish(&mut metrics);
        metrics.into_text()
    }

    #[test]
    fn threads_add_up_and_servers_past_the_cap_share_their_series() {
        let mut servers: Vec<_> = (0..1200).map(|_| ServerTally::default()).collect();
        servers.iter().for_each(|server| call(server, 5000));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..1000).for_each(|_| call(&servers[0], 5001)));
            }
        });

        let text = page(&servers);
        for line in [
            r#"toolgate_calls_total{server="s0",outcome="ok"} 4001"#,
            r#"toolgate_calls_total{server="(other)",outcome="ok"} 200"#,
            r#"toolgate_call_duration_seconds_bucket{server="s0",le="0.005"} 1"#,
            r#"toolgate_call_duration_seconds_bucket{server="s0",le="0.025"} 4001"#,
        ] {
            assert!(text.lines().any(|own| own.trim_end_matches(".0") == line), "{line}");
        }
        assert_eq!(text.lines().filter(|line| !line.starts_with('#')).count(), 20_038);

        servers[1] = ServerTally::default();
        assert!(!page(&servers).contains(r#""s1""#));
        call(&servers[1], 1);
        assert!(page(&servers).contains(r#""s1""#), "a removed server makes room");
    }
}
