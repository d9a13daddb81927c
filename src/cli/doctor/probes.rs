//! Requests without a token, since what answers may not be the gateway.

use crate::cli::{Api, client_for, output};
use anyhow::Result;
use http::StatusCode;
use reqwest::{Response, tls::TlsInfo};
use std::time::Duration;
use toolgate_model::api::{Checkup, Diagnosis, Installation};
use url::Url;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const REPLY_LIMIT: usize = 4096;

/// The error is why nothing answered.
pub(super) async fn readiness(api: &Api) -> Result<Diagnosis, String> {
    let place = api.base().as_str().trim_end_matches('/');
    let response = get(place, "/readyz", api.may_proxy()).await;
    let response = response.map_err(|error| error.root_cause().to_string())?;
    let (status, body) = (response.status(), start_of(response).await);
    let said = output::shortened(&String::from_utf8_lossy(&body), 200);
    match status {
        StatusCode::OK if said == "ready" => {
            Ok(Diagnosis::ok("gateway", format!("Ready at {place}.")))
        }
        StatusCode::SERVICE_UNAVAILABLE => Ok(Diagnosis::fault(
            "gateway",
            format!("{place} is not ready: {said}."),
            "Check its database and its disk; its log has the cause.",
        )),
        _ => Err(format!("something else answers there, with {status}")),
    }
}

pub(super) async fn public_url(checkup: &Checkup) -> Vec<Diagnosis> {
    const CHECK: &str = "public_route";
    let Some(place) = &checkup.public_base_url else { return Vec::new() };
    let response = match get(place, "/api/v1/installation", true).await {
        Ok(response) => response,
        // Many networks don't lead from the inside to their own public address.
        Err(error) => {
            let message = format!("{place} can't be reached from here: {}.", error.root_cause());
            let fix = "Check its DNS name, its certificate and the reverse proxy, from a client's machine too.";
            return vec![Diagnosis::warning(CHECK, message, fix)];
        }
    };
    let certificate = response.extensions().get::<TlsInfo>().and_then(TlsInfo::peer_certificate);
    let not_after = certificate.and_then(toolgate_egress::expiry_of);
    let expiry = not_after.map(|time| crate::serve::expiry("public_certificate", time));
    let status = response.status();
    let fix =
        "Correct --public-base-url, or have the reverse proxy pass every path to this gateway.";
    let route = match serde_json::from_slice::<Installation>(&start_of(response).await) {
        Ok(found) if found == checkup.installation => {
            Diagnosis::ok(CHECK, format!("{place} leads to this installation."))
        }
        Ok(_) => Diagnosis::fault(CHECK, format!("{place} leads to another installation."), fix),
        Err(_) => {
            let message = format!("{place} answered {status}, and not as Toolgate does.");
            Diagnosis::fault(CHECK, message, fix)
        }
    };
    [route].into_iter().chain(expiry).collect()
}

async fn get(place: &str, path: &str, may_proxy: bool) -> Result<Response> {
    let url = Url::parse(&format!("{place}{path}"))?;
    let client = client_for(&url, may_proxy).tls_info(true).timeout(TIME_LIMIT).build()?;
    Ok(client.get(url).send().await?)
}

async fn start_of(mut response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < REPLY_LIMIT
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    body
}
