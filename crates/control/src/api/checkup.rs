//! The routes for `toolgate doctor`.

use super::{
    access::{Anyone, PlatformAdmin},
    extract::Reply,
};
use axum::{Extension, Json};
use std::sync::Arc;
use toolgate_model::api::{Checkup, Installation, Machine};

/// Check the installation, as the node that answers sees it
///
/// It changes nothing, and contacts no server.
#[utoipa::path(get, path = "/api/v1/checkup", responses((status = 200, body = Checkup)))]
pub(super) async fn show_checkup(
    platform: PlatformAdmin,
    Extension(machine): Extension<Arc<dyn Machine>>,
) -> Reply<Checkup> {
    platform.checkup(machine).await.map(Json)
}

/// Say which installation this is
#[utoipa::path(
    get,
    path = "/api/v1/installation",
    security(()),
    responses((status = 200, body = Installation))
)]
pub(super) async fn show_installation(Anyone(visitor): Anyone) -> Reply<Installation> {
    Ok(Json(visitor.installation()))
}
