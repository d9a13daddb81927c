//! `/metrics`, for Prometheus. Its tokens are in memory, so it answers without the database.

use anyhow::Result;
use axum::{
    Router,
    extract::State,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderMap, StatusCode, header};
use std::{path::Path, sync::Arc};
use tokio::task::spawn_blocking;
use toolgate_control::Control;
use toolgate_listener::METRICS_PATH;
use toolgate_model::{KeyDigest, bearer_token};
use toolgate_proxy::Gateway;
use toolgate_telemetry::Metrics;

const UNAUTHORIZED: &str = "Send the token in TOOLGATE_METRICS_TOKEN, or the operator token, as \
                            `Authorization: Bearer TOKEN`. (code: unauthorized)\n";

struct Sources {
    tokens: Vec<KeyDigest>,
    control: Control,
    gateway: Arc<Gateway>,
}

pub fn router(control: &Control, gateway: &Arc<Gateway>, data_dir: &Path) -> Result<Router> {
    let tokens = control.tokens_for_metrics(data_dir)?;
    let sources = Sources { tokens, control: control.clone(), gateway: gateway.clone() };
    Ok(Router::new().route(METRICS_PATH, get(scrape)).with_state(Arc::new(sources)))
}

async fn scrape(State(sources): State<Arc<Sources>>, headers: HeaderMap) -> Response {
    let token = headers.get(header::AUTHORIZATION).and_then(|it| bearer_token(it.as_bytes()));
    if !token.is_some_and(|token| sources.tokens.contains(&KeyDigest::of(token))) {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer realm=\"toolgate\"")];
        return (StatusCode::UNAUTHORIZED, challenge, UNAUTHORIZED).into_response();
    }
    let mut metrics = Metrics::default();
    sources.control.measure(&mut metrics).await;
    let page = spawn_blocking(move || {
        metrics.add_process();
        sources.gateway.measure(&mut metrics);
        metrics.into_text()
    });
    let head = [(header::CONTENT_TYPE, Metrics::CONTENT_TYPE), (header::CACHE_CONTROL, "no-store")];
    (head, page.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)).into_response()
}
