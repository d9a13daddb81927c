//! A name that this node does not know may have been granted a moment ago, on another.

use super::{Call, Record};
use crate::{problem::Problem, response::Turn};
use http::HeaderMap;
use std::sync::Arc;
use toolgate_model::BoxFuture;

impl Call {
    pub(super) fn may_be_early(&self, problem: &Problem) -> bool {
        self.visit.gateway.freshness.can_lag()
            && !self.is_unwrapped()
            && matches!(problem.code, "unknown_tool" | "unknown_prompt" | "unknown_resource")
    }

    /// Starts over if catching up changes the agent.
    pub(super) fn catch_up(
        mut self,
        mut record: Record,
        problem: Problem,
        headers: HeaderMap,
    ) -> BoxFuture<'static, Turn> {
        Box::pin(async move {
            let _ = self.visit.gateway.keys.catch_up().await;
            match self.visit.again().await {
                Ok(now) if !Arc::ptr_eq(&now.agent, &self.visit.agent) => {
                    record.discard();
                    self.visit = now;
                    self.start(&headers).await
                }
                _ => self.turn_down(&mut record, problem).await,
            }
        })
    }
}
