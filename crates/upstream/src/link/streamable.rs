//! The Streamable HTTP transport: a POST for each message, answered with JSON or with events.

use super::{
    Conversation, Outgoing,
    conversation::{Carrier, in_background},
    refusal,
    switchboard::request_id,
};
use crate::{
    Failure, Fault, boxed,
    remote::{Events, Response},
};
use bytes::Bytes;
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use std::{sync::Arc, time::Duration};
use tokio::sync::oneshot;
use toolgate_mcp::{Answer, Event, Json, Message, Request, Rope, header, method};

const ACCEPT_BOTH: HeaderValue = HeaderValue::from_static("application/json, text/event-stream");
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const SHORTEST_RETRY: Duration = Duration::from_millis(20);
const LONGEST_RETRY: Duration = Duration::from_secs(20);

pub(super) async fn exchange(
    conversation: &Arc<Conversation>,
    id: u32,
    request: &Outgoing<'_>,
) -> Result<Answer, Failure> {
    let response = send(conversation, id, request).await?;
    if let (method::INITIALIZE, Carrier::Streamable { session }) =
        (request.method, &conversation.carrier)
        && let Some(assigned) = response.headers.get(header::SESSION)
    {
        // A copy, or the session would keep the connection's read buffer alive.
        let _ = HeaderValue::from_bytes(assigned.as_bytes()).map(|copy| session.set(copy));
    }
    if response.is_event_stream() {
        boxed(|| follow(conversation, id, request, response)).await
    } else if response.status.is_success() {
        let messages =
            conversation.server.read(response.bytes(&conversation.server.share).await?)?;
        let answer = messages.filter_map(|message| answer_to(id, message).ok()).next();
        answer.ok_or_else(|| Failure::bad_reply("it is not the answer to this request"))
    } else {
        Box::pin(refusal::interpret(conversation, id, request, response)).await
    }
}

pub(super) async fn send(
    conversation: &Conversation,
    id: u32,
    request: &Outgoing<'_>,
) -> Result<Response, Failure> {
    let remote = conversation.server.remote()?;
    let compose = |headers: &mut HeaderMap| {
        describe_post(conversation, headers);
        if conversation.revision().is_modern() {
            mirror_in_headers(request, headers);
        }
        if let Some(context) = request.trace.and_then(|trace| trace.in_header.as_ref()) {
            context.add_to(headers);
        }
        Request::encode(Some(&Json::integer(id)), request.method, &request.params)
    };
    conversation.server.send(Method::POST, remote.address(), compose).await
}

/// The answer in `message` if it is for request `id`, or else whatever else it holds.
fn answer_to(id: u32, message: Message) -> Result<Answer, Option<Request>> {
    match message {
        Message::Response { id: own, answer } if request_id(&own) == Some(id) => Ok(answer),
        Message::Response { id: own, answer: error @ Answer::Error(_) } if own.is_null() => {
            Ok(error)
        }
        Message::Response { .. } => Err(None),
        Message::Request(request) => Err(Some(request)),
    }
}

async fn follow(
    conversation: &Arc<Conversation>,
    id: u32,
    request: &Outgoing<'_>,
    response: Response,
) -> Result<Answer, Failure> {
    let mut events = response.events(&conversation.server.share);
    loop {
        let text = match events.next().await {
            Ok(Some(Event::Message(text))) => text,
            Ok(Some(Event::Endpoint(_))) => {
                return Err(Failure::bad_reply("it is an HTTP+SSE stream"));
            }
            Ok(Some(Event::Dropped { cause, .. })) => return Err(cause.into()),
            ended => {
                let early = || {
                    Failure::new(Fault::Interrupted, "the server's stream ended before its answer")
                };
                let cut = ended.err().unwrap_or_else(early);
                events = Box::pin(resume(conversation, events)).await.ok_or(cut)?;
                continue;
            }
        };
        for message in conversation.server.read(text)? {
            match answer_to(id, message) {
                Ok(answer) => {
                    events.discard();
                    return Ok(answer);
                }
                Err(other) => {
                    let Some(other) = other else { continue };
                    conversation.server.note_announcement(&other);
                    conversation.board.tell_watchers(&other);
                    let interim = conversation.pass_on(other, request.listener);
                    if let Some((listener, interim)) = request.listener.zip(interim) {
                        let _ = listener.sink.send(interim).await;
                    }
                }
            }
        }
    }
}

/// A legacy server may close a stream and expect us to ask for the rest of it.
async fn resume(conversation: &Conversation, ended: Events) -> Option<Events> {
    let last_id = ended.parser.last_id.clone().filter(|_| !conversation.revision().is_modern())?;
    let retry = ended.parser.retry;
    ended.discard();
    tokio::time::sleep(retry.unwrap_or(DEFAULT_RETRY).max(SHORTEST_RETRY)).await;
    let response =
        get(conversation, Some(&last_id)).await.ok().filter(Response::is_event_stream)?;
    let mut events = response.events(&conversation.server.share);
    (events.parser.last_id, events.parser.retry) = (Some(last_id), retry);
    Some(events)
}

pub(super) async fn post(conversation: &Conversation, message: Rope) -> Result<(), Failure> {
    let remote = conversation.server.remote()?;
    let compose = |headers: &mut HeaderMap| {
        describe_post(conversation, headers);
        message.clone()
    };
    let response = conversation.server.send(Method::POST, remote.address(), compose).await?;
    if !response.status.is_success() {
        return Err(response.into_failure(&conversation.server).await);
    }
    response.discard();
    Ok(())
}

/// Reads a session's standalone stream, where servers put what they don't tie to a request.
pub(super) async fn listen(conversation: Arc<Conversation>, opened: oneshot::Sender<()>) {
    let (mut opened, mut last_id, mut pause) = (Some(opened), None, DEFAULT_RETRY);
    loop {
        let response = get(&conversation, last_id.as_ref()).await;
        let was_open_before = opened.take().is_none();
        match response {
            Ok(response) if response.is_event_stream() => {
                let mut events = response.events(&conversation.server.share);
                while let Ok(Some(event)) = events.next().await {
                    if let Event::Message(text) = event {
                        conversation.receive(text);
                    }
                }
                last_id = events.parser.last_id.or(last_id);
                pause = events.parser.retry.unwrap_or_default().max(DEFAULT_RETRY);
            }
            Ok(response) if !response.status.is_server_error() => {
                let lost =
                    [StatusCode::NOT_FOUND, StatusCode::BAD_REQUEST].contains(&response.status);
                if lost && was_open_before {
                    conversation.board.close();
                }
                return response.discard();
            }
            _ => pause = (pause * 2).min(LONGEST_RETRY),
        }
        tokio::time::sleep(pause).await;
    }
}

async fn get(conversation: &Conversation, last_id: Option<&Bytes>) -> Result<Response, Failure> {
    let remote = conversation.server.remote()?;
    let compose = |headers: &mut HeaderMap| {
        describe_session(conversation, headers);
        headers.insert(ACCEPT, HeaderValue::from_static(header::EVENT_STREAM));
        if let Some(Ok(last_id)) = last_id.map(|id| HeaderValue::from_bytes(id)) {
            headers.insert("last-event-id", last_id);
        }
        Rope::default()
    };
    conversation.server.send(Method::GET, remote.address(), compose).await
}

pub(super) fn end_session(conversation: &Arc<Conversation>) {
    if session(conversation).is_none() || conversation.board.is_closed() {
        return;
    }
    let conversation = conversation.clone();
    in_background(async move {
        let remote = conversation.server.remote()?;
        let compose = |headers: &mut HeaderMap| {
            describe_session(&conversation, headers);
            Rope::default()
        };
        conversation
            .server
            .send(Method::DELETE, remote.address(), compose)
            .await
            .map(Response::discard)
    });
}

pub(super) fn session(conversation: &Conversation) -> Option<&HeaderValue> {
    match &conversation.carrier {
        Carrier::Streamable { session } => session.get(),
        _ => None,
    }
}

fn describe_session(conversation: &Conversation, headers: &mut HeaderMap) {
    if let Some(revision) = conversation.revision.get() {
        headers.insert(header::VERSION, HeaderValue::from_static(revision.as_str()));
    }
    if let Some(session) = session(conversation) {
        headers.insert(header::SESSION, session.clone());
    }
}

fn describe_post(conversation: &Conversation, headers: &mut HeaderMap) {
    headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(header::JSON) });
    headers.insert(ACCEPT, ACCEPT_BOTH);
    describe_session(conversation, headers);
}

fn mirror_in_headers(request: &Outgoing<'_>, headers: &mut HeaderMap) {
    headers.insert(header::METHOD, HeaderValue::from_static(request.method));
    let subject = method::subject_key(request.method).and_then(|key| request.params.get_str(key));
    if let Some(subject) = subject {
        headers.insert(header::NAME, header::encode(&subject));
    }
    for (name, value) in request.headers {
        headers.entry(name).or_insert_with(|| value.clone());
    }
}
