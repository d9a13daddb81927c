//! Sends each HTTP request to the plane that serves its path.

use crate::{cors, memory::Activity};
use axum::{Router, extract::ConnectInfo, response::IntoResponse};
use http::{Method, Request, Response, StatusCode};
use http_body_util::Either;
use hyper::body::Incoming;
use std::{net::SocketAddr, sync::Arc};
use tokio::runtime::Handle;
use toolgate_proxy::{Gate, Gateway};
use tower_service::Service;

/// Like the probes, it answers for any host name.
pub const METRICS_PATH: &str = "/metrics";

type Body = Either<toolgate_proxy::Body, axum::body::Body>;

pub struct Front {
    gateway: Arc<Gateway>,
    gate: Gate,
    api: Router,
    /// The API runs here, so that its work never delays a call.
    control_runtime: Handle,
    pub(crate) activity: Activity,
}

impl Front {
    pub fn new(gateway: Arc<Gateway>, gate: Gate, api: Router) -> Arc<Self> {
        Arc::new(Self {
            gateway,
            gate,
            api,
            control_runtime: Handle::current(),
            activity: Activity::new(),
        })
    }

    pub(crate) async fn handle(
        &self,
        request: Request<Incoming>,
        peer: SocketAddr,
    ) -> Response<Body> {
        let path = request.uri().path();
        if let Some(answer) = self.probe(path) {
            return answer.into_response().map(Either::Right);
        }
        if path != METRICS_PATH
            && let Some(refusal) = self.gate.refusal(path, request.headers())
        {
            return refusal.map(Either::Left);
        }
        self.activity.note();
        let is_from_page = cors::applies(&request);
        let mut response = if is_from_page && request.method() == Method::OPTIONS {
            cors::preflight(request.headers()).map(Either::Right)
        } else if Gateway::serves(path) {
            self.activity.note_call();
            // Boxed, or every idle connection would hold the memory of a call.
            Box::pin(self.gateway.clone().handle(request)).await.map(Either::Left)
        } else {
            let response = Box::pin(self.call_api(request, peer)).await;
            // Adding a server can take long, and leaves the most behind.
            self.activity.note();
            response
        };
        if is_from_page {
            cors::allow(response.headers_mut());
        }
        response
    }

    async fn call_api(&self, mut request: Request<Incoming>, peer: SocketAddr) -> Response<Body> {
        request.extensions_mut().insert(ConnectInfo(peer));
        let mut api = self.api.clone();
        match self.control_runtime.spawn(async move { api.call(request).await }).await {
            Ok(Ok(response)) => response.map(Either::Right),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response().map(Either::Right),
        }
    }

    fn probe(&self, path: &str) -> Option<(StatusCode, &'static str)> {
        match path {
            "/healthz" => Some((StatusCode::OK, "ok\n")),
            "/readyz" if self.gateway.is_ready() => Some((StatusCode::OK, "ready\n")),
            "/readyz" => {
                Some((StatusCode::SERVICE_UNAVAILABLE, "stopping, or unable to record calls\n"))
            }
            _ => None,
        }
    }
}
