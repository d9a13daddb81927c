//! A call that a person makes through the API. It joins the one path after authentication.

use crate::{Gateway, dispatch, keys::Key, problem::Problem, response::Turn, visit::Visit};
use http::{HeaderMap, HeaderValue};
use parking_lot::Mutex;
use std::sync::Arc;
use toolgate_mcp::{Answer, Json, Message, Object, Request, header, method};
use toolgate_model::{
    CallEntry, KeyGrant, Revision,
    api::{TestCall, TestResult},
};

/// Keeps what the call's record last said.
#[derive(Default)]
pub(crate) struct Witness(Mutex<Option<TestResult>>);

impl Witness {
    #[cold]
    pub fn note(&self, entry: &CallEntry<'_>) {
        *self.0.lock() = Some(TestResult {
            outcome: entry.outcome,
            code: (!entry.code.is_empty()).then(|| entry.code.into()),
            approval: (!entry.approval.is_empty()).then(|| entry.approval.into()),
            duration_us: entry.duration_us,
            result: None,
            error: None,
        });
    }

    /// What the record on another node said.
    pub fn adopt(&self, seen: TestResult) {
        *self.0.lock() = Some(seen);
    }

    pub fn take(&self) -> Option<TestResult> {
        self.0.lock().take()
    }
}

pub(crate) async fn call(
    gateway: Arc<Gateway>,
    grant: KeyGrant,
    call: TestCall,
) -> Result<TestResult, Problem> {
    let arguments = call.arguments.map_or(Ok(Json::EMPTY_OBJECT), Json::parse);
    let arguments = arguments.map_err(|error| {
        Problem::invalid_params(format!("`arguments` must be a JSON object as text: {error}."))
    })?;
    if !arguments.is_object() {
        return Err(Problem::invalid_params("`arguments` must be a JSON object as text."));
    }
    let params =
        Object::default().with("name", Json::string(&call.tool)).with("arguments", arguments);
    let request = Request::encode(Some(&Json::integer(1)), method::CALL_TOOL, &params).into_bytes();
    // A client that takes no stream and can't be asked anything, so the answer comes whole.
    let headers = HeaderMap::from_iter([
        (header::VERSION, HeaderValue::from_static(Revision::NEWEST_LEGACY.as_str())),
        (http::header::ACCEPT, HeaderValue::from_static(header::JSON)),
    ]);

    gateway.freshness.require()?;
    let key = Arc::new(Key::for_tester(grant));
    let visit = Visit::of_key(gateway.changes(), gateway, key.clone(), None).await?;
    let turn = dispatch::one(visit, &headers, Message::parse(&request)?, request.len()).await;
    let recorded = key.witness.as_ref().and_then(|witness| witness.take());
    let (Turn::Whole(_, reply), Some(mut ended)) = (turn, recorded) else {
        return Err(no_answer());
    };
    let Ok(Message::Response { answer, .. }) = Message::parse(&reply.into_bytes()) else {
        return Err(no_answer());
    };
    let text = Some(Json::from(answer.object().clone()).text().to_owned());
    match answer {
        Answer::Result(_) => ended.result = text,
        Answer::Error(_) => ended.error = text,
    }
    Ok(ended)
}

fn no_answer() -> Problem {
    let message = "The call ended without an answer. The call log says whether it ran.";
    Problem::of_call("outcome_unknown", message)
}
