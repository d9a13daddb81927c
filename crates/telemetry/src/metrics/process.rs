//! Prometheus's usual `process_` metrics, from `/proc`. Only Linux has them.

use super::{Metrics, page::Value};
use prometheus_client::metrics::MetricType;
use std::fs;

/// The unit of the times in `/proc`, whatever the kernel's own tick is.
const TICKS_A_SECOND: f64 = 100.0;

pub(super) fn measure(metrics: &mut Metrics) {
    let read = |file| fs::read_to_string(format!("/proc/{file}")).unwrap_or_default();
    let number = |text: &str, at: usize| text.split_whitespace().nth(at)?.parse::<f64>().ok();
    let after = |file, key: &str| number(read(file).split_once(key)?.1, 0);
    let stat = read("self/stat");
    // Numbered as in proc(5). The second field is a name in brackets, which may hold anything.
    let seconds =
        |field: usize| Some(number(stat.rsplit_once(')')?.1, field - 3)? / TICKS_A_SECOND);

    if let Some((user, system)) = seconds(14).zip(seconds(15)) {
        let used = vec![(Vec::new(), Value::Counter(user + system))];
        metrics.family("process_cpu_seconds", "Processor time used.", MetricType::Counter, used);
    }
    let started = after("stat", "btime").zip(seconds(22)).map(|(boot, since)| boot + since);
    let resident = after("self/status", "VmRSS:").map(|kib| kib * 1024.0);
    let open = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    for (name, help, value) in [
        ("process_start_time_seconds", "When the process started, in Unix time.", started),
        ("process_resident_memory_bytes", "Resident memory.", resident),
        ("process_open_fds", "Open file descriptors.", open),
        ("process_max_fds", "The limit on descriptors.", after("self/limits", "Max open files")),
    ] {
        if let Some(value) = value {
            metrics.gauge(name, help, value);
        }
    }
}
