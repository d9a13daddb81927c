//! Slows down the guessing of passwords, for each account and for each source.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    time::{Duration, Instant},
};
use toolgate_model::KeyDigest;

pub(super) const ACCOUNT: Rate = Rate { burst: 10, interval: Duration::from_secs(60) };
const SOURCE: Rate = Rate { burst: 30, interval: Duration::from_secs(10) };
const MAX_ENTRIES: usize = 20_000;

/// So many guesses at once, and then one in each interval.
pub(super) struct Rate {
    pub(super) burst: u32,
    pub(super) interval: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Account(KeyDigest),
    Source(Option<IpAddr>),
}

#[derive(Default)]
pub(super) struct Throttle {
    /// When each subject's guesses will all have been forgiven.
    clear_at: HashMap<Subject, Instant>,
}

fn account(email: &str) -> Subject {
    Subject::Account(KeyDigest::of(email.as_bytes()))
}

fn subjects(email: &str, source: &str) -> [(Subject, Rate); 2] {
    let network = source.parse().ok().map(|address: IpAddr| match address.to_canonical() {
        // One host commonly has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    });
    [(account(email), ACCOUNT), (Subject::Source(network), SOURCE)]
}

fn may_be_proxy(source: &str) -> bool {
    source.parse().is_ok_and(|address| match address {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    })
}

impl Throttle {
    /// Counts a guess, or says how long to wait.
    pub(super) fn charge(
        &mut self,
        email: &str,
        source: &str,
        now: Instant,
    ) -> Result<(), Duration> {
        self.clear_at.retain(|_, clear_at| *clear_at > now);
        if self.clear_at.len() >= MAX_ENTRIES {
            return Err(ACCOUNT.interval);
        }
        let subjects = subjects(email, source);
        // Otherwise one guesser behind a reverse proxy would keep everyone from signing in.
        let is_spared = may_be_proxy(source) && !self.clear_at.contains_key(&account(email));
        let waits = subjects.iter().filter(|_| !is_spared).filter_map(|(subject, rate)| {
            let debt = *self.clear_at.get(subject)? - now;
            debt.checked_sub(rate.interval * (rate.burst - 1)).filter(|wait| !wait.is_zero())
        });
        if let Some(wait) = waits.max() {
            return Err(wait);
        }
        for (subject, rate) in subjects {
            let clear_at = self.clear_at.entry(subject).or_insert(now);
            *clear_at = (*clear_at + rate.interval).min(now + rate.interval * rate.burst);
        }
        Ok(())
    }

    pub(super) fn refund(&mut self, email: &str, source: &str) {
        for (subject, rate) in subjects(email, source) {
            self.clear_at.entry(subject).and_modify(|clear_at| *clear_at -= rate.interval);
        }
    }

    pub(super) fn forget(&mut self, email: &str) {
        self.clear_at.remove(&account(email));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_gets_its_burst_from_anywhere_and_then_one_guess_an_interval() {
        let (mut throttle, start) = (Throttle::default(), Instant::now());
        for host in 0..ACCOUNT.burst {
            assert_eq!(throttle.charge("a", &format!("192.0.2.{host}"), start), Ok(()));
        }
        assert_eq!(throttle.charge("a", "192.0.2.99", start), Err(ACCOUNT.interval));
        assert_eq!(throttle.charge("b", "192.0.2.99", start), Ok(()));
        let later = start + ACCOUNT.interval;
        assert_eq!(throttle.charge("a", "192.0.2.99", later), Ok(()));
        assert!(throttle.charge("a", "192.0.2.99", later).is_err());
    }

    #[test]
    fn a_source_is_its_network_and_right_passwords_cost_it_nothing() {
        let (mut throttle, now) = (Throttle::default(), Instant::now());
        for guess in 0..SOURCE.burst {
            let source = format!("2001:db8::{guess}");
            throttle.charge("known", &source, now).unwrap();
            throttle.refund("known", &source);
            throttle.charge(&guess.to_string(), &source, now).unwrap();
        }
        assert_eq!(throttle.charge("new", "2001:db8::ffff", now), Err(SOURCE.interval));
        assert_eq!(throttle.charge("new", "2001:db8:0:1::1", now), Ok(()));
    }
}
