//! The sums of long runs of records, kept so that the next chart need not read them again.

use super::sums::Summary;
use crate::calls::{blocks::BlockInfo, format::Label};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc};

const MOST_BYTES: usize = 48 << 20;

/// All that a summary depends on. Records never change, so it is never out of date.
#[derive(PartialEq, Eq)]
pub struct Subject {
    pub blocks: Vec<BlockInfo>,
    pub team: String,
    pub step_seconds: u32,
    pub filters: Vec<(Label, String)>,
}

/// The one that was used last comes first.
#[derive(Default)]
pub struct Summaries(Mutex<VecDeque<(Subject, Arc<Summary>)>>);

impl Summaries {
    pub(super) fn recall(&self, wanted: &Subject) -> Option<Arc<Summary>> {
        let mut all = self.0.lock();
        let at = all.iter().position(|(subject, _)| subject == wanted)?;
        let used = all.remove(at)?;
        all.push_front(used);
        Some(all[0].1.clone())
    }

    pub(super) fn keep(&self, subject: Subject, summary: Arc<Summary>) {
        let (mut all, mut bytes) = (self.0.lock(), 0);
        all.push_front((subject, summary));
        all.retain(|(subject, summary)| {
            let filters: usize = subject.filters.iter().map(|(_, value)| value.len()).sum();
            bytes += summary.bytes + size_of_val(&*subject.blocks) + filters;
            bytes <= MOST_BYTES
        });
    }
}
