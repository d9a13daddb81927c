//! The data plane's part of a scrape.

use crate::Gateway;
use toolgate_model::{DataPlane, HealthState};
use toolgate_telemetry::{Metrics, Tallies};

impl Gateway {
    pub fn measure(&self, metrics: &mut Metrics) {
        metrics.gauge("toolgate_ready", "Whether /readyz answers 200.", self.is_ready());
        let help = "Whether call records can be written. If not, calls are refused.";
        metrics.gauge("toolgate_journal_writable", help, self.journal.is_writable());
        let (mut tallies, mut states) = (Tallies::default(), Vec::new());
        self.routes.each_server(|served| {
            let spec = &served.spec;
            let state = spec.enabled.then(|| self.health(&spec.target.server).state);
            tallies.add(spec.slug.as_str(), &served.tally, state.unwrap_or_default());
            states.extend(state);
        });
        tallies.finish(metrics);
        let all = [
            ("up", HealthState::Up),
            ("down", HealthState::Down),
            ("unknown", HealthState::Unknown),
        ];
        let counts = all
            .map(|(name, state)| (name, states.iter().filter(|it| **it == state).count() as f64));
        metrics.gauges("toolgate_servers", "Enabled servers, by health.", "state", counts);
        self.node.measure(metrics);
        if let Some(tracer) = &self.tracer {
            tracer.measure(metrics);
        }
    }
}
