//! Serves one connection.

use crate::{
    Front, Tls,
    connections::Entry,
    front::{self, Hindrance},
    line::{Serving, Watched},
};
use http::{HeaderValue, Request, Response, header};
use hyper::{
    body::{Body, Frame, Incoming, SizeHint},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use std::{
    convert::Infallible,
    net::SocketAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};

const MOST_HEAD_BYTES: usize = 64 << 10;
const TLS_HANDSHAKE_RECORD: u8 = 22;
/// hyper keeps the buffer that a large request has grown, up to 400 KiB, until the connection ends.
const LARGE_REQUEST_BYTES: u64 = 32 << 10;
const MOST_LARGE_BUFFERS: usize = 256;

pub(crate) struct Connection {
    pub entry: Entry,
    pub peer: SocketAddr,
    pub front: Arc<Front>,
    pub hindrance: Option<Hindrance>,
}

impl Connection {
    pub async fn serve(&self, stream: TcpStream, tls: Option<Arc<Tls>>) {
        let _open = toolgate_telemetry::CONNECTIONS.hold();
        let _ = stream.set_nodelay(true);
        let stream = Watched(stream, &self.entry.line);
        let work = async {
            match tls {
                // Boxed, or connections without TLS would be as large.
                Some(tls) => Box::pin(self.serve_tls(stream, &tls)).await,
                None => self.serve_http(stream, self.hindrance).await,
            }
        };
        tokio::select! {
            biased;
            () = work => {}
            () = self.entry.line.dismissal() => {}
        }
    }

    async fn serve_tls(&self, stream: Watched<'_>, tls: &Tls) {
        let mut first = [0];
        if stream.0.peek(&mut first).await.is_err() {
            return;
        }
        if first != [TLS_HANDSHAKE_RECORD] {
            return self.serve_http(stream, Some(Hindrance::NoTls)).await;
        }
        // Boxed, since each future that it passes through keeps room for a copy.
        let handshake = Box::pin(async { tls.acceptor.accept(stream).await.map(Box::new) }).await;
        match handshake {
            Ok(stream) => self.serve_http(stream, self.hindrance).await,
            Err(error) => tracing::debug!("no TLS handshake with {}: {error}", self.peer),
        }
    }

    async fn serve_http<S>(&self, stream: S, hindrance: Option<Hindrance>)
    where
        S: AsyncRead + AsyncWrite + Unpin,
    {
        let service = service_fn(|request| self.answer(request, hindrance));
        let connection = http1::Builder::new()
            .header_read_timeout(None)
            .max_header_size(MOST_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let _ = connection.await;
    }

    async fn answer(
        &self,
        request: Request<Incoming>,
        hindrance: Option<Hindrance>,
    ) -> Result<Response<Reply>, Infallible> {
        let (serving, all) = (self.entry.line.serve(), &self.entry.all);
        all.note_request();
        let is_large =
            request.body().size_hint().upper().is_none_or(|size| size > LARGE_REQUEST_BYTES);
        let mut response = self.front.handle(request, self.peer, hindrance).await;
        if all.is_closing() || hindrance.is_some() || (is_large && all.count() > MOST_LARGE_BUFFERS)
        {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response.map(|body| Reply { body, _serving: serving }))
    }
}

struct Reply {
    body: front::Body,
    _serving: Serving,
}

impl Body for Reply {
    type Data = <front::Body as Body>::Data;
    type Error = <front::Body as Body>::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Self::Data>, Self::Error>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
