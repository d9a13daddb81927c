//! The counts and durations of one group of calls.

use toolgate_model::{Outcome, api::CallTally};

/// Each doubling of the duration has eight bins, up to 71 minutes, which no call reaches.
const BINS: usize = 240;

#[derive(Clone)]
pub struct Tally {
    pub calls: u64,
    errors: u64,
    refused: u64,
    held: u64,
    shortest: u32,
    longest: u32,
    durations: [u32; BINS],
}

/// A tally with only the bins that are in use.
pub struct Packed {
    counts: [u64; 4],
    shortest: u32,
    longest: u32,
    durations: Box<[(u8, u32)]>,
}

impl Packed {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.durations)
    }
}

impl Default for Tally {
    fn default() -> Self {
        let (calls, errors, refused, held, longest) = Default::default();
        Self { calls, errors, refused, held, shortest: u32::MAX, longest, durations: [0; BINS] }
    }
}

#[inline]
fn bin_of(duration: u32) -> usize {
    let shift = (duration | 8).ilog2() - 3;
    (shift * 8 + (duration >> shift)) as usize
}

fn middle_of(bin: usize) -> u32 {
    let shift = (bin as u32 / 8).saturating_sub(1);
    ((bin as u32 - shift * 8) << shift) + (1 << shift) / 2
}

impl Tally {
    #[inline]
    pub fn add(&mut self, outcome: Outcome, duration_us: u64) {
        use Outcome::{Error, Failed, Held, Ok, Refused, Unknown};
        self.calls += 1;
        self.errors += u64::from(matches!(outcome, Error | Failed | Unknown));
        self.refused += u64::from(outcome == Refused);
        self.held += u64::from(outcome == Held);
        // A call whose process died has no duration.
        if matches!(outcome, Ok | Error | Unknown) && duration_us > 0 {
            let duration = u32::try_from(duration_us).unwrap_or(u32::MAX);
            self.shortest = self.shortest.min(duration);
            self.longest = self.longest.max(duration);
            self.durations[bin_of(duration)] += 1;
        }
    }

    pub fn pack(&self) -> Packed {
        let Self { calls, errors, refused, held, shortest, longest, .. } = *self;
        let bins = bin_of(shortest)..=bin_of(longest);
        let used = bins.map(|bin| (bin as u8, self.durations[bin])).filter(|(_, count)| *count > 0);
        let counts = [calls, errors, refused, held];
        Packed { counts, shortest, longest, durations: used.collect() }
    }

    pub fn include(&mut self, other: &Packed) {
        let own = [&mut self.calls, &mut self.errors, &mut self.refused, &mut self.held];
        own.into_iter().zip(other.counts).for_each(|(own, more)| *own += more);
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
        for &(bin, count) in &other.durations {
            self.durations[usize::from(bin)] += count;
        }
    }

    pub fn view(&self) -> CallTally {
        let Self { calls, errors, refused, held, .. } = *self;
        let (p50_us, p95_us) = (self.percentile(50), self.percentile(95));
        CallTally { calls, errors, refused, held, p50_us, p95_us }
    }

    fn percentile(&self, percent: u64) -> Option<u64> {
        let timed: u64 = self.durations.iter().copied().map(u64::from).sum();
        let (rank, mut passed) = ((timed * percent).div_ceil(100).max(1), 0);
        let bin = self.durations.iter().position(|count| {
            passed += u64::from(*count);
            passed >= rank
        })?;
        Some(middle_of(bin).clamp(self.shortest, self.longest).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_duration_is_within_7_percent_of_its_bin() {
        let mut rng = fastrand::Rng::with_seed(1);
        let random = (0..10_000).map(|_| rng.u32(..) >> rng.u32(..32));
        for duration in random.chain([0, 7, 8, 15, 16, u32::MAX]) {
            let bin = bin_of(duration);
            assert!(bin < BINS && middle_of(bin).abs_diff(duration) <= duration / 15, "{duration}");
        }
    }
}
