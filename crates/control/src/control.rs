//! Opening, starting and closing the control plane.

mod metrics;

use crate::{
    OpenError, TrustedProxy, api,
    approvals::Approvals,
    connections::Connections,
    data_dir::{self, OPERATOR_TOKEN},
    issuer::Issuer,
    jobs::Jobs,
    live::Live,
    logs::Logs,
    master_key::MasterKeys,
    publisher::{CATCH_UP_WAIT, Progress, Publisher},
    scope::Services,
    semantic::Semantic,
    service::Sso,
    sign_in::{OAuthAddresses, SignIns},
    silence::Silences,
    thread_directory::StoredThreads,
    upkeep,
};
use futures_util::future::{OptionFuture, join};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::Duration,
};
use tokio::sync::watch;
use toolgate_egress::Egress;
use toolgate_model::{
    AccountDirectory, ApprovalDesk, BoxFuture, DataPlane, Embedder, Journal, KeyDigest,
    KeyDirectory, KeyGrant, LookupFailed, Secret, ThreadDirectory, api::SampleServer,
};
use toolgate_oauth::OAuth;
use toolgate_store::{CallLog, Location, Store};
use toolgate_vault::{AccessTokens, Keyring, TokenSealer};

const KEY_LOOKUP_TIMEOUT: Duration = Duration::from_secs(5);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Config {
    pub data_dir: PathBuf,
    /// PostgreSQL's. Without it, the database is SQLite in the data directory.
    pub database_url: Option<Secret>,
    /// Without a trailing slash.
    pub public_base_url: String,
    pub oauth_addresses: OAuthAddresses,
    pub egress: Arc<Egress>,
    pub fetches_client_documents: bool,
    /// On PostgreSQL, how long the routes are used without being confirmed.
    pub stale_after: Duration,
}

#[derive(Clone)]
pub struct Control {
    store: Store,
    calls: CallLog,
    jobs: Jobs,
    progress: Option<Arc<Progress>>,
    keyring: Arc<Keyring>,
    egress: Arc<Egress>,
    oauth: OAuth,
    oauth_addresses: OAuthAddresses,
    connections: Connections,
    approvals: Approvals,
    semantic: Semantic,
    operator_token: Secret,
    data_dir: Arc<Path>,
    public_base_url: String,
    fetches_client_documents: bool,
    closing: watch::Sender<bool>,
    /// Set by `start`.
    publisher: Arc<OnceLock<Publisher>>,
    sso: Arc<OnceLock<Sso>>,
}

impl Control {
    pub async fn open(config: Config) -> Result<Self, OpenError> {
        let Config { data_dir, database_url, public_base_url, oauth_addresses, egress, .. } =
            config;
        // Read first, so that a malformed one is refused before anything is created.
        let master_keys = MasterKeys::find(&data_dir)?;
        let operator_token = OPERATOR_TOKEN.find(&data_dir)?;
        let location = match database_url {
            Some(url) => Location::Postgres(url),
            None => data_dir::prepare(&data_dir).map(|()| Location::Sqlite(data_dir.clone()))?,
        };
        let store = master_keys.unlock(&location).await?;
        let (database, keyring) = (store.database().clone(), store.keyring().clone());
        let operator_token = data_dir::operator_token(&store, &data_dir, operator_token).await?;
        let calls = CallLog::open(&database, &data_dir).await?;
        let progress = store.is_shared().then(|| Progress::new(config.stale_after).into());
        let (jobs, keyring) = (Jobs::new(Silences::new(config.stale_after)), Arc::new(keyring));
        let (oauth, publisher) = (OAuth::new(egress.clone()), Arc::default());
        let connections =
            Connections::new(store.clone(), keyring.clone(), oauth.clone(), &public_base_url);
        store.abandon_earlier_runs().await?;
        let notices = crate::email::Notices::new(store.clone(), keyring.clone(), egress.clone());
        let approvals = Approvals::new(store.clone(), keyring.clone(), notices, &public_base_url);
        Ok(Self {
            semantic: Semantic::new(store.clone(), egress.clone(), &data_dir),
            store,
            calls,
            jobs,
            progress,
            keyring,
            egress,
            oauth,
            oauth_addresses,
            connections,
            approvals,
            operator_token,
            data_dir: data_dir.into(),
            public_base_url,
            fetches_client_documents: config.fetches_client_documents,
            sso: Arc::default(),
            closing: watch::Sender::new(false),
            publisher,
        })
    }

    pub fn journal(&self) -> Arc<dyn Journal> {
        self.calls.journal()
    }

    pub fn keys(&self) -> Arc<dyn KeyDirectory> {
        Arc::new(StoredKeys(self.store.clone(), self.progress.clone()))
    }

    /// Since the database last confirmed the routes. On SQLite they are always current.
    pub fn routes_age(&self) -> Duration {
        self.progress.as_deref().map_or(Duration::ZERO, Progress::age)
    }

    pub fn threads(&self) -> Arc<dyn ThreadDirectory> {
        Arc::new(StoredThreads { store: self.store.clone(), keyring: self.keyring.clone() })
    }

    pub fn accounts(&self) -> Arc<dyn AccountDirectory> {
        Arc::new(self.connections.clone())
    }

    pub fn approvals(&self) -> Arc<dyn ApprovalDesk> {
        Arc::new(self.approvals.clone())
    }

    pub fn embedder(&self) -> Arc<dyn Embedder> {
        Arc::new(self.semantic.clone())
    }

    /// `None` on SQLite, which has one node.
    pub fn leases(&self) -> Option<Arc<dyn toolgate_model::LeaseBook>> {
        self.store.database().leases()
    }

    pub fn sealer(&self, purpose: &str) -> TokenSealer {
        self.keyring.derive(purpose)
    }

    pub fn access_tokens(&self) -> AccessTokens {
        AccessTokens::new(&self.keyring)
    }

    pub fn operator_token(&self) -> Secret {
        self.operator_token.clone()
    }

    /// The link that creates the first platform admin, while there is none.
    pub async fn setup_link(&self) -> Result<Option<String>, OpenError> {
        let mut tx = self.store.read(&toolgate_model::TeamId::platform()).await?;
        let link = || crate::service::setup_link(&self.keyring, &self.public_base_url);
        Ok(tx.platform_admins().await?.is_empty().then(link))
    }

    /// Publishes every route to `plane`, and returns the router for `/api/v1`.
    pub async fn start(
        &self,
        plane: Arc<dyn DataPlane>,
        proxies: &[TrustedProxy],
        sample_server: Option<SampleServer>,
    ) -> Result<axum::Router, OpenError> {
        let services = self.start_services(plane).await?;
        let publisher = self.publisher.get().expect("the services have started").clone();
        let router = api::router(services, publisher, &self.operator_token, proxies, sample_server);
        Ok(router.layer(api::Installation::layer(self.store.clone(), self.data_dir.clone())))
    }

    async fn start_services(&self, plane: Arc<dyn DataPlane>) -> Result<Arc<Services>, OpenError> {
        let (store, keyring) = (self.store.clone(), self.keyring.clone());
        let (progress, silences) = (self.progress.clone(), self.jobs.silences.clone());
        let publisher = Publisher::start(store, keyring, plane, progress, silences).await?;
        publisher.follow(&self.jobs);
        upkeep::start(&self.jobs, self.publisher.get_or_init(|| publisher.clone()).clone());
        crate::changes::start(&self.jobs, publisher.clone(), self.connections.clone());
        crate::webhooks::start(&self.jobs, publisher.clone(), self.egress.clone());
        let logs = Logs::start(&self.jobs, self.store.clone(), self.calls.clone());
        self.approvals.start(&self.jobs);
        crate::master_key::finish_rotation(&self.jobs, self.store.clone());
        self.semantic.start(&self.jobs, publisher.clone());
        let sso = || Sso::start(&self.jobs, publisher.clone(), self.oauth.clone());
        let to_documents = self.fetches_client_documents.then(|| self.egress.clone());
        let services = Services::new(
            SignIns::new(publisher.clone(), self.oauth.clone(), self.oauth_addresses.clone()),
            self.sso.get_or_init(sso).clone(),
            Issuer::new(publisher.clone(), to_documents, &self.public_base_url),
            Live::new(publisher, self.closing.subscribe()),
            self.egress.clone(),
            self.semantic.clone(),
            crate::catalog::start(&self.jobs, self.store.clone(), self.egress.clone()),
            logs,
            self.connections.clone(),
            self.approvals.clone(),
            self.public_base_url.clone(),
        );
        Ok(Arc::new(services))
    }

    /// Ends the live streams, which would otherwise keep a shutdown waiting.
    pub fn begin_closing(&self) {
        self.closing.send_replace(true);
    }

    /// A refresh that is cut short loses a rotated token. Each runs on the runtime that asked
    /// for it, so this must end before any of those does.
    pub async fn finish_refreshes(&self) {
        let limit = toolgate_oauth::LONGEST_TOKEN_REQUEST + CLOSE_TIMEOUT;
        let renewals = OptionFuture::from(self.sso.get().map(Sso::stop_renewing));
        let _ = tokio::time::timeout(limit, join(self.connections.settle(), renewals)).await;
    }

    pub async fn close(&self) {
        self.jobs.stop().await;
        if let Some(publisher) = self.publisher.get() {
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, publisher.record_key_uses()).await;
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, publisher.note_last_signs()).await;
        }
        self.calls.close().await;
        if tokio::time::timeout(CLOSE_TIMEOUT, self.store.database().close()).await.is_err() {
            tracing::warn!("the database did not close in time");
        }
    }
}

struct StoredKeys(Store, Option<Arc<Progress>>);

impl KeyDirectory for StoredKeys {
    fn find(&self, digest: KeyDigest) -> BoxFuture<'_, Result<Option<KeyGrant>, LookupFailed>> {
        Box::pin(async move {
            let found = tokio::time::timeout(KEY_LOOKUP_TIMEOUT, self.0.find_key(digest)).await;
            found.map_err(|_| LookupFailed)?.map_err(|error| {
                tracing::error!(%error, "a key could not be looked up");
                LookupFailed
            })
        })
    }

    fn catch_up(&self) -> BoxFuture<'_, Result<(), LookupFailed>> {
        Box::pin(async {
            let Some(progress) = &self.1 else { return Ok(()) };
            progress.catch_up(CATCH_UP_WAIT).await
        })
    }
}

#[cfg(test)]
mod tests;
