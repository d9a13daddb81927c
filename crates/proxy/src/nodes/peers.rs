//! The other nodes, and connections to them.

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use tokio::sync::{oneshot::error::RecvError, watch};
use toolgate_egress::{Origin, connect_to_sibling};
use toolgate_model::LeaseHolder;

const MOST_IDLE: usize = 128;
const IDLE_TIME: Duration = Duration::from_secs(30);

pub(super) type Connection = SendRequest<UnsyncBoxBody<Bytes, RecvError>>;

#[derive(Default)]
pub(super) struct Peers(Mutex<HashMap<String, Arc<Peer>>>);

pub(super) struct Peer {
    pub id: String,
    pub url: String,
    /// Whether its port was closed, or another node's, at the last try.
    pub refuses: AtomicBool,
    is_draining: AtomicBool,
    met_at: Instant,
    is_gone: watch::Sender<bool>,
    idle: Mutex<Vec<(Connection, Instant)>>,
}

impl Peers {
    pub fn get(&self, id: &str) -> Option<Arc<Peer>> {
        self.0.lock().get(id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Peer>> {
        self.0.lock().values().cloned().collect()
    }

    /// Those that take new leases.
    pub fn serving(&self) -> Vec<Arc<Peer>> {
        let mut all = self.all();
        all.retain(|peer| !peer.is_draining.load(Relaxed) && !peer.refuses.load(Relaxed));
        all
    }

    pub fn meet(&self, holder: &LeaseHolder) -> Arc<Peer> {
        let new = || Peer {
            id: holder.id.clone(),
            url: holder.url.clone(),
            refuses: AtomicBool::new(false),
            is_draining: AtomicBool::new(false),
            met_at: Instant::now(),
            is_gone: watch::Sender::new(false),
            idle: Mutex::default(),
        };
        let peer = self.0.lock().entry(holder.id.clone()).or_insert_with(|| new().into()).clone();
        peer.is_draining.fetch_or(holder.is_draining, Relaxed);
        peer
    }

    /// A node that was met after `asked_at` may be too new for the list.
    pub fn update(&self, others: &[LeaseHolder], asked_at: Instant) {
        others.iter().for_each(|holder| drop(self.meet(holder)));
        self.0.lock().retain(|id, peer| {
            peer.idle.lock().retain(|(_, since)| since.elapsed() < IDLE_TIME);
            let stays = peer.met_at >= asked_at || others.iter().any(|holder| holder.id == *id);
            if !stays {
                peer.is_gone.send_replace(true);
            }
            stays
        });
    }
}

impl Peer {
    pub async fn gone(&self) {
        let _ = self.is_gone.subscribe().wait_for(|is_gone| *is_gone).await;
    }

    pub fn take_idle(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        std::iter::from_fn(|| idle.pop()).map(|(own, _)| own).find(|own| !own.is_closed())
    }

    pub fn keep_idle(&self, connection: Connection) {
        let mut idle = self.idle.lock();
        if idle.len() < MOST_IDLE {
            idle.push((connection, Instant::now()));
        }
    }

    pub async fn connect(&self) -> io::Result<Connection> {
        let url = self.url.parse().map_err(io::Error::other)?;
        let origin = Origin::of(&url).map_err(io::Error::other)?;
        let stream = TokioIo::new(connect_to_sibling(&origin).await?);
        let (connection, driver) = http1::handshake(stream).await.map_err(io::Error::other)?;
        tokio::spawn(driver);
        Ok(connection)
    }
}
