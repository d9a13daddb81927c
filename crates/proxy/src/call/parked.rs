//! Calls under way that wait for a modern client to come back, with an answer or for one.

use super::flight::Flight;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    time::{Duration, Instant},
};
use tokio::sync::oneshot;
use toolgate_mcp::{Answer, Json, Object};
use toolgate_model::random_text;

/// Past its time-out, so that a late client is told how the call ended.
const GRACE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Parked(Mutex<HashMap<String, (Instant, ParkedCall)>>);

pub(super) struct ParkedCall {
    pub flight: Flight,
    pub asks: Vec<Ask>,
}

pub(super) struct Ask {
    pub key: String,
    /// As it stands in `inputRequests`.
    pub request: Json,
    pub answer: oneshot::Sender<Answer>,
}

impl ParkedCall {
    pub fn requests(&self) -> Object {
        self.asks.iter().fold(Object::default(), |all, ask| all.with(&ask.key, ask.request.clone()))
    }

    /// Leaves the questions that still need an answer.
    pub fn hand_over(&mut self, responses: &Object) {
        for ask in std::mem::take(&mut self.asks) {
            match responses.get_object(&ask.key) {
                Some(response) => drop(ask.answer.send(Answer::Result(response))),
                None if ask.answer.is_closed() => {}
                None => self.asks.push(ask),
            }
        }
    }
}

impl Ask {
    pub fn new(method: &'static str, params: Object, answer: oneshot::Sender<Answer>) -> Self {
        Self { key: random_text::<8>(), request: input_request(method, params), answer }
    }
}

pub(super) fn input_request(method: &str, mut params: Object) -> Json {
    params.remove("elicitationId");
    Object::default().with("method", Json::string(method)).with("params", params).into()
}

impl Parked {
    /// The handle starts with `node` and a dot.
    pub(super) fn put(&self, call: ParkedCall, timeout: Duration, node: &str) -> String {
        let handle = format!("{node}.{}", random_text::<20>());
        self.put_as(handle.clone(), call, timeout);
        handle
    }

    pub(super) fn put_as(&self, handle: String, call: ParkedCall, timeout: Duration) {
        self.0.lock().insert(handle, (Instant::now() + timeout + GRACE, call));
    }

    /// `look` says first whether the call stays.
    pub(super) fn visit<T>(
        &self,
        handle: &str,
        look: impl FnOnce(&mut ParkedCall) -> (bool, T),
    ) -> Option<T> {
        let mut calls = self.0.lock();
        let (stays, seen) = look(&mut calls.get_mut(handle)?.1);
        if !stays {
            calls.remove(handle);
        }
        Some(seen)
    }

    /// A handle works once.
    pub(super) fn take(&self, handle: &str) -> Option<ParkedCall> {
        self.0.lock().remove(handle).map(|(_, call)| call)
    }

    pub fn end_those_that_ask(&self) {
        self.0.lock().retain(|_, (_, call)| call.asks.is_empty());
    }

    pub fn awaits_answers(&self) -> bool {
        self.0.lock().values().flat_map(|(_, call)| &call.asks).any(|ask| !ask.answer.is_closed())
    }

    pub fn tend(&self) {
        let now = Instant::now();
        self.0.lock().retain(|_, (expiry, _)| *expiry > now);
    }
}
