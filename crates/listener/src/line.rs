//! What one connection is doing, and since when. A sweep reads it, so a request needs no timer.

use std::{
    future::poll_fn,
    io::{self, IoSlice},
    pin::Pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker},
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};

/// The time of the last sweep, in milliseconds since the start.
pub(crate) type Clock = Arc<AtomicU64>;

pub(crate) struct Line {
    clock: Clock,
    since: AtomicU64,
    is_serving: AtomicBool,
    /// Whether the client has left so much unread that no more can be written.
    is_blocked: AtomicBool,
    is_dismissed: AtomicBool,
    task: OnceLock<Waker>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    /// For a TLS handshake, or for all of a request's head.
    Waiting,
    Serving,
    Blocked,
}

/// Lasts from a request's head to the end of its reply.
pub(crate) struct Serving(Arc<Line>);

impl Line {
    pub fn new(clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            since: clock.load(Relaxed).into(),
            is_serving: false.into(),
            is_blocked: false.into(),
            is_dismissed: false.into(),
            task: OnceLock::new(),
            clock,
        })
    }

    pub fn state(&self) -> State {
        match (self.is_blocked.load(Relaxed), self.is_serving.load(Relaxed)) {
            (true, _) => State::Blocked,
            (false, true) => State::Serving,
            (false, false) => State::Waiting,
        }
    }

    /// How long it has been in its state.
    pub fn age(&self) -> Duration {
        Duration::from_millis(self.clock.load(Relaxed).saturating_sub(self.since.load(Relaxed)))
    }

    pub fn serve(self: &Arc<Self>) -> Serving {
        self.change(&self.is_serving, true);
        Serving(self.clone())
    }

    /// Closes it, unless its state changes first.
    pub fn dismiss(&self) {
        self.is_dismissed.store(true, Relaxed);
        if let Some(task) = self.task.get() {
            task.wake_by_ref();
        }
    }

    pub fn is_dismissed(&self) -> bool {
        self.is_dismissed.load(Relaxed)
    }

    /// For the connection's own task to poll after its work, so that a request that has already
    /// arrived is served.
    pub async fn dismissal(&self) {
        poll_fn(|context| {
            self.task.get_or_init(|| context.waker().clone());
            if self.is_dismissed() && self.state() == State::Serving {
                self.is_dismissed.store(false, Relaxed);
            }
            if self.is_dismissed() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    fn change(&self, flag: &AtomicBool, value: bool) {
        self.since.store(self.clock.load(Relaxed), Relaxed);
        self.is_dismissed.store(false, Relaxed);
        flag.store(value, Relaxed);
    }

    fn note_write<T>(&self, written: Poll<T>) -> Poll<T> {
        if written.is_pending() != self.is_blocked.load(Relaxed) {
            self.change(&self.is_blocked, written.is_pending());
        }
        written
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.change(&self.0.is_serving, false);
    }
}

/// A socket that tells its line when writing stalls.
pub(crate) struct Watched<'a>(pub TcpStream, pub &'a Line);

impl AsyncRead for Watched<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.0).poll_write(context, bytes);
        self.1.note_write(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = toolgate_egress::poll_write_joined(&mut self.0, context, slices);
        self.1.note_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
