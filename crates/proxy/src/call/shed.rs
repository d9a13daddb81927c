//! Turns a call away when its team or the node has too many in flight.

use super::{Call, Record};
use crate::{load::Work, problem::Problem, response::Turn};

impl Call {
    /// The record keeps the place, since it lasts as long as the call, with or without its client.
    pub(super) fn take_place(&self, record: &mut Record) -> Result<(), Problem> {
        record.place = Some(self.visit.agent.load.take(Work::Call)?);
        Ok(())
    }

    pub(super) async fn shed(self, mut record: Record, problem: Problem) -> Turn {
        if self.visit.agent.load.records_refusal() {
            return self.turn_down(&mut record, problem).await;
        }
        toolgate_telemetry::REFUSED_REQUESTS.count(problem.code);
        record.discard();
        problem.into_turn(Some(&self.id))
    }
}
