//! All open connections, and which of them must go: the slow, the idle and, at a stop, the rest.

use crate::line::{Clock, Line, State};
use parking_lot::Mutex;
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use tokio::time::sleep;

const SWEEP_PERIOD: Duration = Duration::from_secs(1);
const LONGEST_BLOCK: Duration = Duration::from_secs(60);
const LONGEST_WAIT_FOR_ROOM: Duration = Duration::from_millis(100);
pub(crate) const DRAIN_PERIOD: Duration = Duration::from_millis(5);
/// Closing an idle connection races its next request, which a proxy won't send again. So a stop
/// waits for this much silence, and for more once requests have shown that it is in use.
const QUIET_TIME: Duration = Duration::from_millis(100);
const QUIET_TIME_UNDER_LOAD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct ConnectionLimits {
    pub most: usize,
    /// For a TLS handshake and a request's head, and so for an idle connection.
    pub client_time: Duration,
}

pub(crate) struct Connections {
    limits: ConnectionLimits,
    /// In the order of their arrival.
    lines: Mutex<BTreeMap<u64, Arc<Line>>>,
    arrivals: AtomicU64,
    started: Instant,
    clock: Clock,
    is_closing: AtomicBool,
    requests_while_closing: AtomicU64,
}

/// A connection's entry, for as long as it is open.
pub(crate) struct Entry {
    pub line: Arc<Line>,
    pub all: Arc<Connections>,
    number: u64,
}

impl Connections {
    pub fn new(limits: ConnectionLimits) -> Arc<Self> {
        Arc::new(Self {
            limits,
            lines: Mutex::default(),
            arrivals: AtomicU64::new(0),
            started: Instant::now(),
            clock: Clock::default(),
            is_closing: AtomicBool::new(false),
            requests_while_closing: AtomicU64::new(0),
        })
    }

    pub fn enter(self: &Arc<Self>) -> Entry {
        let (line, number) = (Line::new(self.clock.clone()), self.arrivals.fetch_add(1, Relaxed));
        self.lines.lock().insert(number, line.clone());
        Entry { line, all: self.clone(), number }
    }

    pub fn count(&self) -> usize {
        self.lines.lock().len()
    }

    pub fn is_full(&self) -> bool {
        self.count() >= self.limits.most
    }

    /// Closes those that have waited longest. The newer half stays: their requests may be on the way.
    pub async fn make_room(&self) {
        let (before, mut waiting) = (self.count(), Vec::new());
        self.each(|line| {
            waiting.extend((line.state() == State::Waiting).then(|| (line.age(), line.clone())));
        });
        waiting.sort_by_key(|(age, _)| Reverse(*age));
        waiting.truncate((waiting.len() / 2).min(self.limits.most.div_ceil(16)));
        waiting.iter().for_each(|(_, line)| line.dismiss());
        let deadline = Instant::now() + LONGEST_WAIT_FOR_ROOM;
        while self.count() >= before
            && waiting.iter().any(|(_, line)| line.is_dismissed())
            && Instant::now() < deadline
        {
            sleep(Duration::from_millis(1)).await;
        }
    }

    /// Closes those whose client is too slow, for as long as it is polled.
    pub async fn sweep(&self) {
        let client_time = self.limits.client_time;
        loop {
            sleep(SWEEP_PERIOD).await;
            self.read_clock();
            self.each(|line| {
                let limit = match line.state() {
                    State::Waiting => client_time,
                    State::Blocked => client_time.min(LONGEST_BLOCK),
                    State::Serving => return,
                };
                // The clock was up to a period behind when the state began.
                if line.age() >= limit + SWEEP_PERIOD {
                    line.dismiss();
                }
            });
        }
    }

    /// From now on, each reply is its connection's last, and says so.
    pub fn begin_closing(&self) {
        self.is_closing.store(true, Relaxed);
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Relaxed)
    }

    pub fn note_request(&self) {
        if self.is_closing() {
            self.requests_while_closing.fetch_add(1, Relaxed);
        }
    }

    /// Resolves when none is left.
    pub async fn drain(&self) {
        let (mut requests, mut last_request) = (0, Instant::now());
        while self.count() > 0 {
            self.read_clock();
            let now = self.requests_while_closing.load(Relaxed);
            if std::mem::replace(&mut requests, now) != now {
                last_request = Instant::now();
            }
            let quiet_time = if requests == 0 { QUIET_TIME } else { QUIET_TIME_UNDER_LOAD };
            if last_request.elapsed() >= quiet_time {
                self.each(|line| {
                    if line.state() == State::Waiting && line.age() >= quiet_time {
                        line.dismiss();
                    }
                });
            }
            sleep(DRAIN_PERIOD).await;
        }
    }

    fn each(&self, act: impl FnMut(&Arc<Line>)) {
        self.lines.lock().values().for_each(act);
    }

    fn read_clock(&self) {
        self.clock.store(self.started.elapsed().as_millis() as u64, Relaxed);
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.all.lines.lock().remove(&self.number);
    }
}
