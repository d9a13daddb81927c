//! The mock server over Streamable HTTP. It checks the credential, the session and the mirrored
//! headers, so a gateway that skips that work fails.

use super::{Answers, Failure, MAX_BYTES, METHOD_NOT_FOUND, Message, PARSE_ERROR};
use crate::{Header, MODERN, parse_header};
use anyhow::{Error, Result};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, Method, Request, StatusCode, body::Incoming};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use std::{collections::HashSet, time::SystemTime};

const JSON: &str = "application/json";
const SESSION: &str = "mcp-session-id";

type Response = hyper::Response<Full<Bytes>>;

#[derive(clap::Args)]
pub struct Options {
    /// 0 picks a free port.
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// How many tools to list.
    #[arg(long, default_value_t = 1000)]
    tools: usize,
    /// Answers 401 to a request without this header.
    #[arg(long, value_parser = parse_header, value_name = "'NAME: VALUE'")]
    require_header: Vec<Header>,
}

struct Server {
    answers: Answers,
    required: Vec<Header>,
    sessions: Mutex<HashSet<String>>,
}

pub async fn serve(options: Options) -> Result<()> {
    let server: &Server = Box::leak(Box::new(Server {
        answers: Answers::new(options.tools),
        required: options.require_header,
        sessions: Mutex::default(),
    }));
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(([127, 0, 0, 1], options.port).into())?;
    let listener = socket.listen(8192)?;
    println!("{}", listener.local_addr()?.port());
    loop {
        let (stream, _) = listener.accept().await?;
        let _ = stream.set_nodelay(true);
        let service = hyper::service::service_fn(|request| server.handle(request));
        let http = hyper::server::conn::http1::Builder::new();
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}

impl Server {
    async fn handle(&self, request: Request<Incoming>) -> Result<Response> {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, MAX_BYTES).collect().await.map_err(Error::from_boxed)?;
        if self.required.iter().any(|(name, value)| head.headers.get(name) != Some(value)) {
            return Ok(empty(StatusCode::UNAUTHORIZED));
        }
        match (head.method, header(&head.headers, SESSION)) {
            (Method::POST, _) => self.post(&head.headers, &body.to_bytes(), head.uri.path()).await,
            (Method::DELETE, Some(session)) => {
                self.sessions.lock().remove(session);
                Ok(empty(StatusCode::OK))
            }
            _ => Ok(empty(StatusCode::METHOD_NOT_ALLOWED)),
        }
    }

    async fn post(&self, headers: &HeaderMap, body: &[u8], path: &str) -> Result<Response> {
        let Ok(mut message) = serde_json::from_slice::<Message<'_>>(body) else {
            return Ok(respond(StatusCode::BAD_REQUEST, JSON, PARSE_ERROR.to_json("null")));
        };
        message.catalog = path.strip_prefix("/catalog/").and_then(|number| number.parse().ok());
        let Some(id) = message.id.map(|id| id.get()) else {
            return Ok(empty(StatusCode::ACCEPTED));
        };
        if let Some((status, failure)) = self.objection(headers, &message) {
            return Ok(respond(status, JSON, failure.to_json(id)));
        }
        if let Some(delay) = message.delay() {
            tokio::time::sleep(delay).await;
        }
        let (kind, framing) = match path == "/sse" {
            true => ("text/event-stream", ["event: message\ndata: ", "\n\n"]),
            false => (JSON, ["", ""]),
        };
        let mut response = match self.answers.to(&message, id, framing) {
            Ok(reply) => respond(StatusCode::OK, kind, reply),
            Err(failure) if failure == METHOD_NOT_FOUND && message.is_modern() => {
                respond(StatusCode::NOT_FOUND, JSON, failure.to_json(id))
            }
            Err(failure) => respond(StatusCode::OK, JSON, failure.to_json(id)),
        };
        if message.method == "initialize" {
            // From the clock, so that a restarted server knows none of its old sessions.
            let session = format!("{:032x}", SystemTime::UNIX_EPOCH.elapsed()?.as_nanos());
            response.headers_mut().insert(SESSION, session.parse()?);
            self.sessions.lock().insert(session);
        }
        Ok(response)
    }

    fn objection(
        &self,
        headers: &HeaderMap,
        message: &Message<'_>,
    ) -> Option<(StatusCode, Failure)> {
        let object = |status, code, message| Some((status, Failure { code, message }));
        if message.method == "initialize" {
            return None;
        }
        if header(headers, "mcp-protocol-version") == Some(MODERN) {
            let is_mirrored = message.is_modern()
                && header(headers, "mcp-method") == Some(message.method)
                && header(headers, "mcp-name") == message.params.name;
            return object(StatusCode::BAD_REQUEST, -32020, "Header mismatch")
                .filter(|_| !is_mirrored);
        }
        match header(headers, SESSION) {
            Some(session) if self.sessions.lock().contains(session) => None,
            Some(_) => object(StatusCode::NOT_FOUND, -32600, "Session not found"),
            None => object(StatusCode::BAD_REQUEST, -32600, "Missing session"),
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &'static str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

fn respond(status: StatusCode, kind: &'static str, body: String) -> Response {
    let mut response = empty(status).map(|_| Full::from(body));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
