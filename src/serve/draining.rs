//! Stops the gateway without failing a call.

use anyhow::Result;
use clap::Args;
use std::time::Duration;
use tokio::{
    net::TcpListener,
    signal::unix::{Signal, SignalKind, signal},
    time::{Instant, sleep, timeout, timeout_at},
};
use toolgate_control::Control;
use toolgate_listener::Workers;
use toolgate_proxy::Gateway;

/// For calls that were cut off to be recorded and answered.
const LAST_ANSWERS_TIME: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Draining {
    /// After SIGTERM, fail /readyz but take requests for this long, until load balancers notice
    #[arg(long, env = "TOOLGATE_DRAIN_DELAY", default_value = "0", value_name = "SECONDS")]
    drain_delay: u32,
    /// Then wait this long for calls in flight
    #[arg(long, env = "TOOLGATE_DRAIN_TIME", default_value = "25", value_name = "SECONDS")]
    drain_time: u32,
}

pub struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
    /// Whether the last one was Ctrl-C, which comes from a person who is waiting.
    was_interrupt: bool,
}

impl StopSignals {
    pub fn listen() -> Result<Self> {
        let (terminate, interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(Self { terminate, interrupt, was_interrupt: false })
    }

    pub async fn next(&mut self) {
        self.was_interrupt = tokio::select! {
            _ = self.terminate.recv() => false,
            _ = self.interrupt.recv() => true,
        };
    }
}

impl Draining {
    /// A second signal ends the waiting.
    pub async fn run(
        &self,
        listener: TcpListener,
        signals: &mut StopSignals,
        workers: &Workers,
        gateway: &Gateway,
        control: &Control,
    ) {
        workers.begin_closing();
        gateway.begin_closing();
        control.begin_closing();
        let delay = if signals.was_interrupt { 0 } else { self.drain_delay };
        let drain = async {
            let delay = Duration::from_secs(delay.into());
            let deadline = Instant::now() + delay + Duration::from_secs(self.drain_time.into());
            // Other nodes bring clients' answers to the calls that are still here.
            let needed =
                async { tokio::join!(sleep(delay), timeout_at(deadline, gateway.hand_over())) };
            tokio::select! {
                _ = needed => {}
                () = workers.accept(&listener) => {}
            }
            workers.close(listener).await;
            let drained = timeout_at(deadline, workers.drain());
            if tokio::join!(drained, gateway.release_leases()).0.is_err() {
                cut_off(workers, gateway).await;
            }
            control.finish_refreshes().await;
        };
        tokio::select! {
            () = drain => {}
            () = gateway.tend() => {}
            () = signals.next() => cut_off(workers, gateway).await,
        }
    }
}

async fn cut_off(workers: &Workers, gateway: &Gateway) {
    let calls = gateway.load().calls();
    if calls > 0 {
        tracing::warn!(calls, "stopping with calls in flight. A longer --drain-time spares them");
    }
    gateway.cut_off_calls();
    let _ = timeout(LAST_ANSWERS_TIME, workers.drain()).await;
}
