//! The stretch of time that is counted, and its buckets.

use crate::{StoreError, calls::list::rounded_up};
use jiff::{SignedDuration, Timestamp};
use std::ops::RangeInclusive;
use toolgate_model::api::StatsQuery;

const HOUR: u32 = 3600;
const DAY: u32 = 24 * HOUR;
const STEPS: [u32; 10] =
    [60, 300, 900, HOUR, 3 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];
const USUAL_BUCKETS: i64 = 100;
const MOST_BUCKETS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Span {
    pub since: Timestamp,
    pub until: Timestamp,
    pub step_seconds: u32,
    /// The start of the first bucket.
    first_us: i64,
}

impl Span {
    pub fn of(query: &StatsQuery) -> Result<Self, StoreError> {
        let bad = |message: &str| Err(StoreError::BadQuery(message.into()));
        let until = query.until.unwrap_or_else(Timestamp::now);
        if until <= Timestamp::UNIX_EPOCH || query.since.is_some_and(|since| since >= until) {
            return bad("`until` must be after `since`, and after 1970.");
        }
        let since = query.since.unwrap_or(until - SignedDuration::from_hours(24));
        let since = since.max(Timestamp::UNIX_EPOCH);
        let seconds = until.duration_since(since).as_secs();
        let round = STEPS.into_iter().find(|step| seconds <= USUAL_BUCKETS * i64::from(*step));
        let step_seconds = query.step_seconds.or(round).unwrap_or(36_500 * DAY);
        if step_seconds == 0 {
            return bad("`step_seconds` must be at least 1.");
        }
        let first_second = since.as_second() - since.as_second() % i64::from(step_seconds);
        let span = Self { since, until, step_seconds, first_us: first_second * 1_000_000 };
        if span.buckets() > MOST_BUCKETS {
            return bad("That gives more than 1,000 buckets. Give a longer `step_seconds`.");
        }
        Ok(span)
    }

    /// When a call may have started, in microseconds.
    pub fn times(&self) -> RangeInclusive<i64> {
        rounded_up(self.since)..=rounded_up(self.until) - 1
    }

    pub fn buckets(&self) -> usize {
        self.bucket_of(*self.times().end()) + 1
    }

    /// For one of `times`.
    #[inline]
    pub fn bucket_of(&self, time_us: i64) -> usize {
        ((time_us - self.first_us) / (i64::from(self.step_seconds) * 1_000_000)) as usize
    }

    pub fn start_of(&self, bucket: usize) -> Timestamp {
        let second = self.first_us / 1_000_000 + bucket as i64 * i64::from(self.step_seconds);
        Timestamp::from_second(second).unwrap_or(self.until)
    }
}
