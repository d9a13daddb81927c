//! Sends each HTTP request to the plane that serves its path.

use crate::{
    ConnectionLimits, SourceOf, api_places::ApiPlaces, connections::Connections, cors,
    memory::Activity, unread::ReadToEnd,
};
use axum::{Json, Router, extract::ConnectInfo, response::IntoResponse};
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::Either;
use hyper::body::Incoming;
use std::{net::SocketAddr, sync::Arc};
use tokio::runtime::Handle;
use toolgate_model::api::{ErrorBody, Problem};
use toolgate_proxy::{Gate, Gateway, discard};
use tower_service::Service;

/// Like the probes, it answers for any host name.
pub const METRICS_PATH: &str = "/metrics";

pub(crate) type Body = Either<toolgate_proxy::Body, axum::body::Body>;

/// Why a connection is good for nothing but a probe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hindrance {
    NoTls,
    NoRoom,
}

pub struct Front {
    pub(crate) gateway: Arc<Gateway>,
    gate: Gate,
    api: Router,
    api_places: ApiPlaces,
    pub(crate) connections: Arc<Connections>,
    /// The API runs here, so that its work never delays a call.
    control_runtime: Handle,
    pub(crate) activity: Activity,
}

impl Front {
    pub fn new(
        gateway: Arc<Gateway>,
        gate: Gate,
        api: Router,
        limits: ConnectionLimits,
        source_of: SourceOf,
    ) -> Arc<Self> {
        Arc::new(Self {
            gateway,
            gate,
            api,
            api_places: ApiPlaces::new(source_of),
            connections: Connections::new(limits),
            control_runtime: Handle::current(),
            activity: Activity::new(),
        })
    }

    pub(crate) async fn handle(
        &self,
        request: Request<Incoming>,
        peer: SocketAddr,
        hindrance: Option<Hindrance>,
    ) -> Response<Body> {
        let path = request.uri().path();
        if let Some(answer) = self.probe(path) {
            return answer.into_response().map(Either::Right);
        }
        // Overload is when metrics are wanted most.
        if let Some(hindrance) = hindrance
            && (hindrance == Hindrance::NoTls || path != METRICS_PATH)
        {
            return hindrance.refuse(request);
        }
        if Gateway::is_for_nodes(path) {
            self.activity.note_call();
            return self.gateway.clone().handle_for_node(request).map(Either::Left);
        }
        if path != METRICS_PATH
            && let Some(refusal) = self.gate.refusal(path, request.headers())
        {
            discard(request.into_body());
            return refusal.map(Either::Left);
        }
        self.activity.note();
        let is_from_page = cors::applies(&request);
        let mut response = if is_from_page && request.method() == Method::OPTIONS {
            cors::preflight(request.headers()).map(Either::Right)
        } else if Gateway::serves(path) {
            self.activity.note_call();
            self.gateway.handle(request).await.map(Either::Left)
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
        let place = self.api_places.take(&request, peer.ip());
        if place.is_none() && request.uri().path() != METRICS_PATH {
            let message = "Too many API requests are running at once. Try again shortly.";
            return refuse(request, StatusCode::TOO_MANY_REQUESTS, "busy", message);
        }
        request.extensions_mut().insert(ConnectInfo(peer));
        let mut api = self.api.clone();
        let work = async move {
            let _place = place;
            api.call(request.map(|body| ReadToEnd(Some(body)))).await
        };
        match self.control_runtime.spawn(work).await {
            Ok(Ok(response)) => response.map(Either::Right),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response().map(Either::Right),
        }
    }

    fn probe(&self, path: &str) -> Option<(StatusCode, &'static str)> {
        match path {
            "/healthz" => Some((StatusCode::OK, "ok\n")),
            "/readyz" if self.gateway.is_ready() => Some((StatusCode::OK, "ready\n")),
            "/readyz" => Some((
                StatusCode::SERVICE_UNAVAILABLE,
                "stopping, or unable to confirm routes or record calls\n",
            )),
            _ => None,
        }
    }
}

impl Hindrance {
    fn refuse(self, request: Request<Incoming>) -> Response<Body> {
        let (status, code, message) = match self {
            Self::NoTls => (
                StatusCode::BAD_REQUEST,
                "https_required",
                "This port takes only HTTPS. Use https:// in the URL, or in TOOLGATE_URL.",
            ),
            Self::NoRoom => (
                StatusCode::SERVICE_UNAVAILABLE,
                "too_many_connections",
                "All of the gateway's connections are busy. The request did not run. Retry shortly.",
            ),
        };
        refuse(request, status, code, message)
    }
}

fn refuse(
    request: Request<Incoming>,
    status: StatusCode,
    code: &'static str,
    message: &str,
) -> Response<Body> {
    toolgate_telemetry::REFUSED_REQUESTS.count(code);
    discard(request.into_body());
    let error = Problem { code: code.into(), message: message.into() };
    let retry = (status != StatusCode::BAD_REQUEST).then_some([(header::RETRY_AFTER, "1")]);
    (status, retry, Json(ErrorBody { error })).into_response().map(Either::Right)
}
