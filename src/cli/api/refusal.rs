//! Errors that have a stable code.

use anyhow::Result;
use http::StatusCode;
use std::fmt;
use toolgate_model::api::Problem;

/// An error with a stable code, and its status if the API answered with it.
#[derive(Debug)]
pub(super) struct Refusal(pub Problem, pub Option<StatusCode>);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Problem { code, message } = &self.0;
        // Further lines quote a server, and the code must not read as part of that.
        let (own, quoted) = message.split_at(message.find('\n').unwrap_or(message.len()));
        write!(f, "{own} (code: {code}){quoted}")
    }
}

impl std::error::Error for Refusal {}

pub fn problem_code<T>(result: &Result<T>) -> Option<&str> {
    result.as_ref().err()?.downcast_ref::<Refusal>().map(|refusal| refusal.0.code.as_str())
}

/// The API's own refusal. Any other error, such as an unreachable gateway, is given back.
pub fn into_problem(error: anyhow::Error) -> Result<Problem> {
    match error.downcast::<Refusal>()? {
        Refusal(problem, Some(_)) => Ok(problem),
        other => Err(other.into()),
    }
}

pub fn is_missing<T>(result: &Result<T>) -> bool {
    let refusal = result.as_ref().err().and_then(|error| error.downcast_ref::<Refusal>());
    refusal.is_some_and(|refusal| refusal.1 == Some(StatusCode::NOT_FOUND))
}

pub(super) fn refusal(code: &str, message: String) -> anyhow::Error {
    Refusal(Problem { code: code.to_owned(), message }, None).into()
}
