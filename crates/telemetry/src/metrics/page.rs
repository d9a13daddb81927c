//! The readings of one scrape, in Prometheus's text format.

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, NoLabelSet, prometheus_text},
    metrics::MetricType,
    registry::Registry,
};
use std::fmt;

#[derive(Debug, Default)]
pub struct Metrics(Vec<Family>);

#[derive(Debug)]
struct Family {
    /// A counter's is without `_total`.
    name: &'static str,
    help: &'static str,
    kind: MetricType,
    series: Vec<Series>,
}

pub(super) type Series = (Vec<(&'static str, String)>, Value);

#[derive(Debug)]
pub(super) enum Value {
    Counter(f64),
    Gauge(f64),
    /// Each bucket has its upper bound, and counts only what the one before does not.
    Histogram {
        sum: f64,
        buckets: Vec<(f64, u64)>,
    },
}

impl Metrics {
    pub const CONTENT_TYPE: &str = prometheus_text::CONTENT_TYPE;

    pub fn gauge(&mut self, name: &'static str, help: &'static str, value: impl Into<f64>) {
        self.family(name, help, MetricType::Gauge, vec![(Vec::new(), Value::Gauge(value.into()))]);
    }

    pub fn gauges(
        &mut self,
        name: &'static str,
        help: &'static str,
        label: &'static str,
        values: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) {
        let values = values.into_iter();
        let series = values.map(|(key, value)| (vec![(label, key.into())], Value::Gauge(value)));
        self.family(name, help, MetricType::Gauge, series.collect());
    }

    pub(crate) fn counters(
        &mut self,
        name: &'static str,
        help: &'static str,
        label: &'static str,
        counts: impl IntoIterator<Item = (&'static str, u64)>,
    ) {
        let series =
            |(key, count): (&str, u64)| (vec![(label, key.into())], Value::Counter(count as f64));
        self.family(name, help, MetricType::Counter, counts.into_iter().map(series).collect());
    }

    pub(super) fn family(
        &mut self,
        name: &'static str,
        help: &'static str,
        kind: MetricType,
        series: Vec<Series>,
    ) {
        self.0.push(Family { name, help, kind, series });
    }

    pub fn into_text(self) -> String {
        let (mut registry, mut text) = (Registry::default(), String::new());
        registry.register_collector(Box::new(self));
        prometheus_text::encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}

impl Collector for Metrics {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        for Family { name, help, kind, series } in &self.0 {
            let mut family = page.encode_descriptor(name, help, None, *kind)?;
            for (labels, value) in series {
                let mut line = family.encode_family(labels)?;
                match value {
                    Value::Counter(count) => line.encode_counter::<NoLabelSet, _, f64>(count, None),
                    Value::Gauge(value) => line.encode_gauge(value),
                    Value::Histogram { sum, buckets } => {
                        let count = buckets.iter().map(|(_, count)| count).sum();
                        line.encode_histogram::<NoLabelSet>(*sum, count, buckets, None)
                    }
                }?;
            }
        }
        Ok(())
    }
}
