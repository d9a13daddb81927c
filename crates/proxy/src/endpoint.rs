//! The Streamable HTTP endpoints.

use crate::{
    Gateway, dispatch,
    load::Work,
    nodes,
    problem::Problem,
    response::{Begun, Body, Turn},
    session::Session,
    stream,
    visit::{Visit, unauthorized},
};
use bytes::Bytes;
use futures_util::future::poll_immediate;
use http::{HeaderMap, Method, Request, Response, StatusCode, header, request::Parts};
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use jiff::Timestamp;
use std::{sync::Arc, time::Duration};
use tokio::time::timeout;
use toolgate_mcp::{Overflow, header as mcp_header};
use toolgate_model::{
    KeyDigest, McpEndpoint, bearer_token, limits::REQUEST_BYTES, sign_in_challenge,
};
use toolgate_upstream::{ReadError, boxed, read_body};

/// A smaller body is copied, so that its call does not hold the connection's 8 KiB buffer.
const COPIED_BYTES: usize = 2048;
const UPLOAD_TIME: Duration = Duration::from_secs(60);
const DISCARD_TIME: Duration = Duration::from_secs(5);

impl Gateway {
    pub fn serves(path: &str) -> bool {
        McpEndpoint::at(path).is_some()
    }

    pub async fn handle(self: &Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        // Boxed, or every idle connection and every slow call would hold the memory of this step.
        let begun = boxed(|| self.begin(request)).await;
        begun.answer().await
    }

    async fn begin(self: &Arc<Self>, request: Request<Incoming>) -> Begun<Response<Body>> {
        let (head, mut body) = request.into_parts();
        let problem = match self.respond(&head, &mut body).await {
            Ok(begun) => return begun,
            Err(problem) => problem,
        };
        discard(body);
        let mut response = Response::from(problem);
        if response.status() == StatusCode::UNAUTHORIZED
            && let Ok(challenge) = self.challenge(&head).try_into()
        {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
        }
        Begun::Answered(response)
    }

    /// An access token stands for its grant's key, which is all that sessions and streams hold.
    /// So they outlast a refresh, and end with the grant.
    fn key_presented(&self, headers: &HeaderMap, endpoint: &McpEndpoint<'_>) -> Option<KeyDigest> {
        let token = bearer_token(headers.get(header::AUTHORIZATION)?.as_bytes())?;
        let Some(access) = self.access_tokens.read(token) else {
            return Some(KeyDigest::of(token));
        };
        let is_fresh = access.expires_at > Timestamp::now().as_second();
        (is_fresh && endpoint.is_within(&access.audience)).then_some(access.key)
    }

    fn challenge(&self, head: &Parts) -> String {
        let host = head.headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let had_token = head.headers.contains_key(header::AUTHORIZATION);
        sign_in_challenge(&self.public_base_url, host, head.uri.path(), had_token)
    }

    async fn respond(
        self: &Arc<Self>,
        head: &Parts,
        body: &mut Incoming,
    ) -> Result<Begun<Response<Body>>, Problem> {
        let endpoint = McpEndpoint::at(head.uri.path()).ok_or_else(unauthorized)?;
        let digest = self.key_presented(&head.headers, &endpoint).ok_or_else(unauthorized)?;
        let mut visit = Visit::authenticate(self.clone(), digest, endpoint.server()).await?;
        if !endpoint.admits(&visit.agent.spec.team_name, &visit.agent.spec.name) {
            let message = "This key's agent is not the one that the URL names. Check the URL.";
            return Err(Problem::http(StatusCode::NOT_FOUND, "unknown_agent", message));
        }
        if head.method != Method::POST {
            let managed = Box::pin(manage_session(visit, &head.method, &head.headers));
            return managed.await.map(|turn| Begun::Answered(turn.into()));
        }
        check_media_types(&head.headers)?;
        let bytes = receive(&visit, body).await?;
        if visit.is_outdated() {
            visit = Box::pin(visit.again()).await?;
        }
        dispatch::post(visit, &head.headers, bytes).await
    }
}

/// For a refused request. Closing with it unread would reset the connection, and lose the answer.
pub fn discard(mut body: Incoming) {
    if !body.is_end_stream() {
        tokio::spawn(timeout(DISCARD_TIME, async move {
            while let Some(Ok(_)) = body.frame().await {}
        }));
    }
}

/// Most bodies come with their head, and need neither a place nor a timer.
async fn receive(visit: &Visit, body: &mut Incoming) -> Result<Bytes, Problem> {
    let mut reading = std::pin::pin!(read_body(body, &visit.agent.share, REQUEST_BYTES));
    if let Some(read) = poll_immediate(&mut reading).await {
        let own =
            |it: Bytes| if it.len() < COPIED_BYTES { Bytes::copy_from_slice(&it) } else { it };
        return read.map(own).map_err(unread);
    }
    let _place = visit.agent.load.take(Work::Upload)?;
    timeout(UPLOAD_TIME, reading).await.map_err(|_| slow_upload())?.map_err(unread)
}

/// Legacy clients open their session's stream with GET, and end the session with DELETE.
pub(crate) async fn manage_session(
    visit: Visit,
    method: &Method,
    headers: &HeaderMap,
) -> Result<Turn, Problem> {
    let session = match *method {
        Method::GET | Method::DELETE => Session::named_in(&visit, headers)?,
        _ => None,
    };
    let Some(session) = session else {
        return Err(Problem::http(
            StatusCode::METHOD_NOT_ALLOWED,
            "method_not_allowed",
            "Send MCP messages with POST.",
        ));
    };
    if method == Method::GET {
        let forwarded = nodes::for_stream(&visit, headers, session.revision).await?;
        return forwarded.map_or_else(|| stream::of_session(visit, session), Ok);
    }
    session.end();
    nodes::end_session(&visit, headers).await;
    Ok(Turn::Whole(StatusCode::OK, Default::default()))
}

fn check_media_types(headers: &HeaderMap) -> Result<(), Problem> {
    if !mcp_header::is_media_type(headers.get(header::CONTENT_TYPE), mcp_header::JSON) {
        let message = "Send the request with `Content-Type: application/json`.";
        return Err(Problem::http(StatusCode::UNSUPPORTED_MEDIA_TYPE, "bad_content_type", message));
    }
    if !mcp_header::accepts(headers, mcp_header::JSON) {
        let message = "Send the request with `Accept: application/json, text/event-stream`.";
        return Err(Problem::http(StatusCode::NOT_ACCEPTABLE, "bad_accept", message));
    }
    Ok(())
}

fn slow_upload() -> Problem {
    let message =
        format!("The request did not arrive within the limit of {} s.", UPLOAD_TIME.as_secs());
    Problem::http(StatusCode::REQUEST_TIMEOUT, "slow_request", message)
}

fn unread(error: ReadError) -> Problem {
    let (status, code) = match error {
        ReadError::Overflow(Overflow::TooLarge(_)) => {
            (StatusCode::PAYLOAD_TOO_LARGE, "request_too_large")
        }
        ReadError::Overflow(Overflow::OverBudget) => {
            (StatusCode::SERVICE_UNAVAILABLE, "over_budget")
        }
        ReadError::Broken(_) => {
            return Problem::http(
                StatusCode::BAD_REQUEST,
                "invalid_request",
                "The request was cut off.",
            );
        }
    };
    Problem::http(status, code, format!("The request is {error}."))
}
