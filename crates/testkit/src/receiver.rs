//! A receiver of webhooks that runs inside a test.

use crate::{Authority, Gate, eventually};
use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::Value;
use sha2::Sha256;
use std::{net::Ipv4Addr, sync::Arc};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;

/// It runs until the test ends, and answers 200 unless told otherwise.
#[derive(Clone)]
pub struct Receiver {
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    posts: Vec<Post>,
    head: Response<()>,
    body: Option<String>,
    gate: Option<Gate>,
}

#[derive(Clone, Debug)]
pub struct Post {
    pub headers: HeaderMap,
    pub body: String,
    pub bytes: Bytes,
}

impl Receiver {
    /// Every answer's body is this, many times over.
    pub const WORDS: &str = "the receiver's own words";

    pub async fn start() -> Self {
        Self::listen("http", None).await
    }

    pub async fn with_tls(authority: &Authority) -> Self {
        Self::listen("https", Some(authority.acceptor("127.0.0.1"))).await
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// From now on.
    pub fn answer(&self, status: u16, headers: &[(&str, &str)]) {
        let head = Response::builder().status(status);
        let head = headers.iter().fold(head, |head, (name, value)| head.header(*name, *value));
        self.state.lock().head = head.body(()).expect("a valid head");
    }

    /// From now on, in place of its own words.
    pub fn say(&self, body: &Value) {
        self.state.lock().body = Some(body.to_string());
    }

    /// Requests are recorded, and then wait at the gate until it is released.
    pub fn hold(&self) -> Gate {
        self.state.lock().gate.insert(Gate::default()).clone()
    }

    pub fn posts(&self) -> Vec<Post> {
        self.state.lock().posts.clone()
    }

    /// Waits for the request at `index`.
    pub async fn post(&self, index: usize) -> Post {
        eventually("a webhook", || async { self.state.lock().posts.get(index).cloned() }).await
    }

    async fn listen(scheme: &str, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port");
        let url = format!("{scheme}://{}/events", listener.local_addr().expect("a bound socket"));
        let receiver = Self { url, state: Arc::default() };
        let this = receiver.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                match &tls {
                    None => this.serve(socket),
                    Some(tls) => drop(tls.accept(socket).await.map(|stream| this.serve(stream))),
                }
            }
        });
        receiver
    }

    fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let this = self.clone();
        let service = service_fn(move |request| this.clone().respond(request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }

    async fn respond(self, request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
        let (request, body) = request.into_parts();
        let bytes = body.collect().await?.to_bytes();
        let body = String::from_utf8_lossy(&bytes).into_owned();
        let (head, said, gate) = {
            let mut state = self.state.lock();
            state.posts.push(Post { headers: request.headers, body, bytes });
            (state.head.clone(), state.body.clone(), state.gate.clone())
        };
        if let Some(gate) = gate {
            gate.pass().await;
        }
        Ok(head.map(|()| said.unwrap_or_else(|| Self::WORDS.repeat(4000)).into()))
    }
}

impl Post {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("a JSON body")
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().expect("an ASCII header")
    }

    /// As Standard Webhooks has a receiver check it, apart from its age.
    pub fn is_signed_with(&self, secret: &str) -> bool {
        let key = STANDARD.decode(&secret["whsec_".len()..]).expect("a base64 secret");
        let (id, time) = (self.header("webhook-id"), self.header("webhook-timestamp"));
        let mac = Hmac::<Sha256>::new_from_slice(&key).expect("any length will do");
        let mac = mac.chain_update(format!("{id}.{time}.{}", self.body)).finalize();
        let expected = format!("v1,{}", STANDARD.encode(mac.into_bytes()));
        self.header("webhook-signature").split(' ').any(|signature| signature == expected)
    }
}
