//! The threads that serve connections. Each has its own runtime, so a call stays on one core.

use crate::{
    Front, Tls, connection::Connection, connections::DRAIN_PERIOD, door, front::Hindrance, recycler,
};
use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::{Builder, Handle},
    sync::oneshot,
    task::JoinHandle,
    time::{sleep, timeout},
};

const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

pub struct Workers {
    front: Arc<Front>,
    tls: Option<Arc<Tls>>,
    workers: Vec<Worker>,
    turn: AtomicUsize,
    sweeper: JoinHandle<()>,
}

struct Worker {
    runtime: Handle,
    stop: oneshot::Sender<()>,
    thread: thread::JoinHandle<()>,
}

impl Workers {
    pub fn start(count: usize, front: Arc<Front>, tls: Option<Arc<Tls>>) -> io::Result<Self> {
        let workers = (0..count).map(|_| Worker::start()).collect::<io::Result<_>>()?;
        let connections = front.connections.clone();
        let sweeper = tokio::spawn(async move { connections.sweep().await });
        Ok(Self { front, tls, workers, turn: AtomicUsize::new(0), sweeper })
    }

    /// Deals connections out in turn, for as long as it is polled.
    pub async fn accept(&self, listener: &TcpListener) {
        let (connections, mut is_failing) = (&self.front.connections, false);
        loop {
            // Before accepting, so that no connection is lost when this future is dropped.
            if connections.is_full() {
                connections.make_room().await;
            }
            match listener.accept().await.and_then(|(stream, peer)| Ok((stream.into_std()?, peer)))
            {
                Ok((stream, peer)) => {
                    is_failing = false;
                    self.deal(stream, peer);
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                // Most likely descriptors have run out, and idle connections hold some.
                Err(error) => {
                    if !std::mem::replace(&mut is_failing, true) {
                        tracing::warn!("can't accept a connection: {error}");
                    }
                    connections.make_room().await;
                    sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }

    fn deal(&self, stream: std::net::TcpStream, peer: SocketAddr) {
        let (front, tls) = (self.front.clone(), self.tls.clone());
        let hindrance = front.connections.is_full().then_some(Hindrance::NoRoom);
        let connection = Connection { entry: front.connections.enter(), peer, front, hindrance };
        let worker = &self.workers[self.turn.fetch_add(1, Relaxed) % self.workers.len()];
        worker.runtime.spawn(async move {
            if let Ok(stream) = TcpStream::from_std(stream) {
                connection.serve(stream, tls).await;
            }
        });
    }

    /// Runs for as long as it is polled.
    pub async fn release_memory_when_idle(&self) {
        let free_kept_blocks = async || {
            for worker in &self.workers {
                let _ = worker.runtime.spawn(async { recycler::keep_blocks() }).await;
            }
        };
        self.front.activity.release_memory_in_pauses(free_kept_blocks).await;
    }

    pub fn tasks(&self) -> usize {
        self.workers.iter().map(|worker| worker.runtime.metrics().num_alive_tasks()).sum()
    }

    /// From now on, each reply closes its connection.
    pub fn begin_closing(&self) {
        self.front.connections.begin_closing();
    }

    /// Takes no more connections, but for those that are already waiting.
    pub async fn close(&self, listener: TcpListener) {
        let _ = door::close(listener, |stream, peer| self.deal(stream, peer)).await;
    }

    /// Resolves when every connection has closed and every call has ended, even without a client.
    pub async fn drain(&self) {
        self.front.connections.drain().await;
        while self.front.gateway.load().calls() > 0 {
            self.front.gateway.end_parked_calls();
            sleep(DRAIN_PERIOD).await;
        }
    }

    /// Calls that are still running write their records as they are dropped.
    pub async fn stop(self) {
        self.sweeper.abort();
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
            recycler::keep_blocks();
            // A timer that is always the next one due spares each call's time-out a system call.
            runtime.block_on(async {
                while timeout(Duration::from_secs(1), &mut stopped).await.is_err() {
                    recycler::keep_blocks();
                }
            });
            recycler::stop_keeping_blocks();
            runtime.shutdown_timeout(Duration::from_secs(1));
        })?;
        Ok(Self { runtime: handle, stop, thread })
    }
}
