//! The routes for backups and the master key.

use super::{access::PlatformAdmin, extract::Reply};
use crate::{error::Result, logs::Export};
use axum::{Extension, Json};
use std::{path::Path, sync::Arc};
use tokio::sync::Mutex;
use toolgate_model::api::MasterKeyView;
use toolgate_store::Store;

/// What these routes reach besides a team's data.
#[derive(Clone)]
pub(crate) struct Installation {
    store: Store,
    data_dir: Arc<Path>,
    /// One rotation at a time moves the key files.
    key_files: Arc<Mutex<()>>,
}

impl Installation {
    pub(crate) fn layer(store: Store, data_dir: Arc<Path>) -> Extension<Self> {
        Extension(Self { store, data_dir, key_files: Arc::default() })
    }
}

/// Take a backup of the whole installation
///
/// It is encrypted, and only the master key of the time restores it. A whole one ends with the
/// line `End of Toolgate backup`.
#[utoipa::path(
    post,
    path = "/api/v1/backup",
    responses((status = 200, content((String = "application/octet-stream"))))
)]
pub(super) async fn create_backup(scope: PlatformAdmin) -> Result<Export> {
    let logs = scope.all_logs()?;
    let slot = logs.backup_slot()?;
    scope.change().await?.commit(crate::backup::event(), Vec::new()).await?;
    logs.back_up(slot).await
}

/// Show which master key is in use
#[utoipa::path(get, path = "/api/v1/master-key", responses((status = 200, body = MasterKeyView)))]
pub(super) async fn show_master_key(
    scope: PlatformAdmin,
    Extension(installation): Extension<Installation>,
) -> Reply<MasterKeyView> {
    let _turn = installation.key_files.lock().await;
    scope.master_key(&installation.store, &installation.data_dir).await.map(Json)
}

/// Rotate the master key
///
/// To the key in `TOOLGATE_NEW_MASTER_KEY`, which every node must have. A single node whose key
/// is a file in its data directory makes the new key itself.
#[utoipa::path(
    post,
    path = "/api/v1/master-key/rotate",
    responses((status = 200, body = MasterKeyView))
)]
pub(super) async fn rotate_master_key(
    scope: PlatformAdmin,
    Extension(installation): Extension<Installation>,
) -> Reply<MasterKeyView> {
    let _turn = installation.key_files.lock().await;
    scope.rotate_master_key(&installation.store, &installation.data_dir).await.map(Json)
}
