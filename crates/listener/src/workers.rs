//! The threads that serve connections. Each has its own runtime, so a call stays on one core.

use crate::Front;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{convert::Infallible, io, net::SocketAddr, sync::Arc, thread, time::Duration};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::{Builder, Handle},
    sync::{Semaphore, oneshot, watch},
    time::{sleep, timeout},
};

const MOST_CONNECTIONS: usize = 50_000;
/// For a request's head, and so for an idle connection. Load balancers give up after 60 s, and
/// they must be the ones to close.
const HEAD_TIME: Duration = Duration::from_secs(75);
const MOST_HEAD_BYTES: usize = 64 << 10;
const DRAIN_TIME: Duration = Duration::from_secs(25);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

pub struct Workers {
    front: Arc<Front>,
    workers: Vec<Worker>,
    /// Each connection holds a receiver.
    draining: watch::Sender<bool>,
}

struct Worker {
    runtime: Handle,
    stop: oneshot::Sender<()>,
    thread: thread::JoinHandle<()>,
}

impl Workers {
    pub fn start(count: usize, front: Arc<Front>) -> io::Result<Self> {
        let workers = (0..count).map(|_| Worker::start()).collect::<io::Result<_>>()?;
        Ok(Self { front, workers, draining: watch::Sender::new(false) })
    }

    /// Deals connections out in turn, for as long as it is polled.
    pub async fn accept(&self, listener: &TcpListener) {
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        for worker in self.workers.iter().cycle() {
            let accepted =
                listener.accept().await.and_then(|(stream, peer)| Ok((stream.into_std()?, peer)));
            let (stream, peer) = match accepted {
                Ok(accepted) => accepted,
                Err(error) => {
                    tracing::warn!("can't accept a connection: {error}");
                    sleep(PAUSE_AFTER_ERROR).await;
                    continue;
                }
            };
            let Ok(place) = places.clone().try_acquire_owned() else { continue };
            let (front, draining) = (self.front.clone(), self.draining.subscribe());
            worker.runtime.spawn(async move {
                if let Ok(stream) = TcpStream::from_std(stream) {
                    serve(stream, peer, &front, draining).await;
                }
                drop(place);
            });
        }
    }

    /// Runs for as long as it is polled.
    pub async fn release_memory_when_idle(&self) {
        self.front.activity.release_memory_in_pauses().await;
    }

    pub fn tasks(&self) -> usize {
        self.workers.iter().map(|worker| worker.runtime.metrics().num_alive_tasks()).sum()
    }

    /// Lets the requests in flight finish, and closes each connection after its last.
    pub async fn drain(&self) {
        self.draining.send_replace(true);
        let _ = timeout(DRAIN_TIME, self.draining.closed()).await;
    }

    /// Calls that are still running write their records as they are dropped.
    pub async fn stop(self) {
        for Worker { stop, thread, .. } in self.workers {
            drop(stop);
            let _ = tokio::task::spawn_blocking(|| thread.join()).await;
        }
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, (stop, mut stopped)) = (runtime.handle().clone(), oneshot::channel());
        let thread = thread::Builder::new().name("worker".into()).spawn(move || {
            // A timer that is always the next one due spares each call's time-out a system call.
            runtime.block_on(async {
                while timeout(Duration::from_secs(1), &mut stopped).await.is_err() {}
            });
            runtime.shutdown_timeout(Duration::from_secs(1));
        })?;
        Ok(Self { runtime: handle, stop, thread })
    }
}

async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    front: &Front,
    mut draining: watch::Receiver<bool>,
) {
    let _open = toolgate_telemetry::CONNECTIONS.hold();
    let _ = stream.set_nodelay(true);
    let service =
        service_fn(|request| async move { Ok::<_, Infallible>(front.handle(request, peer).await) });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(MOST_HEAD_BYTES);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = draining.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
