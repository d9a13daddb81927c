//! What a message is answered with, and how that goes onto HTTP.

use crate::problem::Problem;
use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};
use hyper::body::{Frame, SizeHint};
use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};
use tokio::sync::mpsc;
use toolgate_mcp::{Json, Rope, frame_event, header as mcp_header};
use toolgate_model::BoxFuture;
use toolgate_upstream::{OwnedTask, RopeBody};

/// Proxies close a stream that has been quiet for long.
pub(crate) const KEEP_ALIVE_PERIOD: Duration = Duration::from_secs(15);

pub(crate) enum Turn {
    /// A notification or a response was taken in.
    Accepted,
    Whole(StatusCode, Rope),
    Stream(Stream),
}

/// A request that has been read. A call that it started holds nothing of its head.
pub(crate) enum Begun<T> {
    Answered(T),
    Calling(BoxFuture<'static, Turn>),
}

/// Events, from a task that ends when the client stops reading them.
pub(crate) struct Stream {
    events: mpsc::Receiver<Rope>,
    _writer: OwnedTask,
}

#[derive(Clone)]
pub(crate) struct StreamWriter(mpsc::Sender<Rope>);

impl<T: From<Turn>> Begun<T> {
    pub async fn answer(self) -> T {
        match self {
            Self::Answered(answer) => answer,
            Self::Calling(call) => call.await.into(),
        }
    }
}

impl Stream {
    pub fn spawn<F>(write: impl FnOnce(StreamWriter) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (sender, events) = mpsc::channel(16);
        Self { events, _writer: OwnedTask::spawn(write(StreamWriter(sender))) }
    }

    pub async fn next_framed(&mut self) -> Option<Rope> {
        self.events.recv().await
    }

    pub async fn copy_to(mut self, writer: &StreamWriter) {
        while let Some(event) = self.next_framed().await {
            writer.send_framed(event).await;
        }
    }
}

impl StreamWriter {
    pub async fn send(&self, message: Rope) {
        self.send_framed(frame_event(message)).await;
    }

    pub async fn send_framed(&self, event: Rope) {
        let _ = self.0.send(event).await;
    }

    pub fn keep_alive(&self) {
        let _ = self.0.try_send(Rope::from(":\n\n"));
    }
}

pub struct Body {
    current: RopeBody,
    stream: Option<Stream>,
}

impl hyper::body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if self.current.is_end_stream()
            && let Some(stream) = &mut self.stream
            && let Some(event) = ready!(stream.events.poll_recv(context))
        {
            self.current = event.into();
        }
        Pin::new(&mut self.current).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.stream.is_none() && self.current.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        if self.stream.is_some() { SizeHint::new() } else { self.current.size_hint() }
    }
}

impl From<Turn> for Response<Body> {
    fn from(turn: Turn) -> Self {
        let (status, rope, stream) = match turn {
            Turn::Accepted => (StatusCode::ACCEPTED, Rope::default(), None),
            Turn::Whole(status, rope) => (status, rope, None),
            Turn::Stream(stream) => (StatusCode::OK, Rope::default(), Some(stream)),
        };
        let (streams, has_content) = (stream.is_some(), rope.size() > 0);
        let mut response = Response::new(Body { current: rope.into(), stream });
        *response.status_mut() = status;
        let headers = response.headers_mut();
        if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if streams {
            headers
                .insert(header::CONTENT_TYPE, HeaderValue::from_static(mcp_header::EVENT_STREAM));
            headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
            headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        } else if has_content {
            headers
                .insert(header::CONTENT_TYPE, const { HeaderValue::from_static(mcp_header::JSON) });
        }
        response
    }
}

impl Problem {
    pub fn into_turn(self, id: Option<&Json>) -> Turn {
        let status = self.status;
        Turn::Whole(status, self.into_answer("").encode(id.unwrap_or(&Json::NULL)))
    }
}

impl From<Problem> for Response<Body> {
    fn from(problem: Problem) -> Self {
        toolgate_telemetry::REFUSED_REQUESTS.count(problem.code);
        let mut response = Self::from(problem.into_turn(None));
        let hint = match response.status() {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer realm=\"toolgate\""),
            StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, "POST"),
            _ => return response,
        };
        response.headers_mut().insert(hint.0, HeaderValue::from_static(hint.1));
        response
    }
}
