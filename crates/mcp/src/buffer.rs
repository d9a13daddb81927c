//! Buffers with a limit of their own, drawn from a budget for the node and a share for each team.

use bytes::Bytes;
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};
use toolgate_model::limits::{MIB, is_within_share};

/// Smaller buffers are not counted: the limits on connections and calls bound them.
const UNCOUNTED_BYTES: usize = 32 << 10;
/// How far a buffer grows ahead of the bytes that have come, whatever length was announced.
const GROWTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Overflow {
    #[error("larger than the limit of {} MiB", .0 / MIB)]
    TooLarge(usize),
    #[error("more than the budget for buffered messages has room for right now")]
    OverBudget,
}

#[derive(Debug)]
pub struct Budget {
    used: AtomicUsize,
    limit: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { used: AtomicUsize::new(0), limit }
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    fn take(&self, bytes: usize) -> bool {
        let within = |used: usize| used.checked_add(bytes).filter(|sum| *sum <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, within).is_ok()
    }

    fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}

/// One team's part of the node's budget.
#[derive(Clone, Debug)]
pub struct Share(Arc<(Budget, Arc<Budget>)>);

impl Share {
    pub fn new(node: Arc<Budget>, limit: usize) -> Self {
        Self(Arc::new((Budget::new(limit), node)))
    }

    pub fn unlimited() -> Self {
        Self::new(Arc::new(Budget::new(usize::MAX)), usize::MAX)
    }

    fn take(&self, bytes: usize) -> Result<(), Overflow> {
        let (team, node) = &*self.0;
        let free = node.limit - node.used.load(Relaxed);
        if !is_within_share(team.used.load(Relaxed), free) || !team.take(bytes) {
            return Err(Overflow::OverBudget);
        }
        if !node.take(bytes) {
            team.give_back(bytes);
            return Err(Overflow::OverBudget);
        }
        Ok(())
    }
}

/// Collects one message. The budget is returned when the last slice of it is dropped.
#[derive(Debug)]
pub struct Buffer {
    /// A message that arrives in one small piece is never copied.
    whole: Bytes,
    bytes: Vec<u8>,
    limit: usize,
    share: Share,
    counted: usize,
    announced: usize,
}

impl Buffer {
    pub fn new(share: &Share, limit: usize) -> Self {
        let (whole, bytes) = Default::default();
        Self { whole, bytes, limit, share: share.clone(), counted: 0, announced: 0 }
    }

    /// Takes note of the length that the sender announces. That costs nothing until bytes come.
    pub fn announce(&mut self, total: usize) -> Result<(), Overflow> {
        self.announced = total;
        if total > self.limit { Err(Overflow::TooLarge(self.limit)) } else { Ok(()) }
    }

    fn reserve(&mut self, needed: usize) -> Result<(), Overflow> {
        if needed > self.limit {
            return Err(Overflow::TooLarge(self.limit));
        }
        // Steps that end on the announced length copy the least.
        let mut total = self.announced.max(needed);
        while total / GROWTH >= needed.max(1) {
            total /= GROWTH;
        }
        if total > self.counted.max(UNCOUNTED_BYTES) {
            self.share.take(total - self.counted)?;
            self.counted = total;
        }
        Ok(())
    }

    /// Whether `push` and then `take` would give `piece` back, and do nothing else.
    pub(crate) fn would_pass_on(&self, piece: &[u8]) -> bool {
        self.as_ref().is_empty() && piece.len() <= self.limit.min(UNCOUNTED_BYTES)
    }

    pub fn push(&mut self, piece: Bytes) -> Result<(), Overflow> {
        let held = self.as_ref().len();
        let total = held + piece.len();
        self.reserve(total)?;
        if held == 0 && total >= self.counted {
            self.whole = piece;
            return Ok(());
        }
        self.bytes.reserve(total.max(self.counted) - self.bytes.len());
        self.bytes.extend_from_slice(&std::mem::take(&mut self.whole));
        self.bytes.extend_from_slice(&piece);
        Ok(())
    }

    /// The message so far. The buffer is left empty, for the next one.
    pub fn take(&mut self) -> Bytes {
        if self.counted > 0 {
            let next = Self::new(&self.share, self.limit);
            Bytes::from_owner(std::mem::replace(self, next))
        } else if self.bytes.is_empty() {
            std::mem::take(&mut self.whole)
        } else {
            std::mem::take(&mut self.bytes).into()
        }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        if self.bytes.is_empty() { &self.whole } else { &self.bytes }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.counted > 0 {
            let (team, node) = &*self.share.0;
            team.give_back(self.counted);
            node.give_back(self.counted);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(share: &Share, size: usize) -> Result<Bytes, Overflow> {
        let mut buffer = Buffer::new(share, 4 * MIB);
        buffer.push(vec![1; size / 2].into())?;
        buffer.push(vec![2; size / 2].into())?;
        Ok(buffer.take())
    }

    #[test]
    fn a_team_that_spends_its_share_leaves_room_for_others_and_for_small_messages() {
        let node = Arc::new(Budget::new(3 * MIB));
        let (busy, other) = (Share::new(node.clone(), 2 * MIB), Share::new(node, 2 * MIB));
        let held = fill(&busy, 2 * MIB).unwrap().slice(..1);
        assert_eq!(fill(&busy, MIB), Err(Overflow::OverBudget));
        assert_eq!(fill(&busy, 1000).unwrap().len(), 1000);
        assert_eq!(fill(&other, MIB).unwrap().len(), MIB);
        assert_eq!(fill(&other, 2 * MIB), Err(Overflow::OverBudget));
        drop(held);
        assert_eq!(fill(&other, 2 * MIB).unwrap().len(), 2 * MIB);
    }

    #[test]
    fn an_announced_length_takes_neither_memory_nor_budget_ahead_of_its_bytes() {
        let node = Arc::new(Budget::new(64 * MIB));
        let mut buffer = Buffer::new(&Share::new(node.clone(), 32 * MIB), 16 * MIB);
        buffer.announce(16 * MIB).unwrap();
        for piece in 1..=4096 {
            buffer.push(vec![0; 4096].into()).unwrap();
            assert!(buffer.bytes.capacity().max(node.used.load(Relaxed)) <= piece * 4096 * GROWTH);
        }
        assert_eq!((buffer.bytes.capacity(), node.used.load(Relaxed)), (16 * MIB, 16 * MIB));
    }

    #[test]
    fn a_message_past_the_limit_is_refused() {
        assert_eq!(fill(&Share::unlimited(), 5 * MIB), Err(Overflow::TooLarge(4 * MIB)));
    }
}
