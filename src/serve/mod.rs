//! `toolgate serve`: wires the planes together and runs them.

mod capacity;
mod checkup;
mod cluster;
mod draining;
mod logging;
mod memory;
mod metrics;
mod node_url;
mod options;
mod outbound;
mod storage;
mod tls;

pub use checkup::{examine_stopped, expiry};
pub use logging::report_misuse;
pub use options::Options;
pub use outbound::{Outbound, OutboundOptions};
pub use storage::Storage;

use crate::{cli, demo};
use anyhow::{Context, Result, anyhow};
use draining::StopSignals;
use futures_util::future::OptionFuture;
use logging::Logging;
use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    sync::Arc,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{Signal, SignalKind, signal},
};
use toolgate_control::{Config, Control, source};
use toolgate_egress::Rules;
use toolgate_listener::{Front, SourceOf, Workers};
use toolgate_proxy::{Gate, Gateway, Parts};
use toolgate_sandbox::Launcher;
use toolgate_telemetry::Exporter;
use toolgate_upstream::Node;

const BACKLOG: u32 = 8192;

pub async fn run(options: Options) -> Result<()> {
    capacity::raise_file_limit();
    let (mut stop_signals, tls) = (StopSignals::listen()?, options.tls.load()?);
    let status_requests = signal(SignalKind::user_defined1())?;
    let (public, (data_dir, database_url)) =
        (options.public_base_url()?, options.storage.resolved()?);
    let listener = bind(&options.listen).await.map_err(|cause| {
        anyhow!(
            "Can't listen on {}: {cause}. Choose another address with --listen.",
            options.listen
        )
    })?;
    let address = listener.local_addr()?;
    let own_url = tls::own_url(reachable(address), tls.as_deref(), public.as_ref());
    let public_base_url =
        public.as_ref().map_or(&*own_url, |url| url.as_str().trim_end_matches('/')).to_owned();

    let allow_loopback = options.allow_loopback;
    let rules = Rules { allow_loopback, own_listener: address, private_networks: Vec::new() };
    let outbound = options.outbound.read()?;
    let egress = Arc::new(outbound.egress(rules));
    let config = Config {
        oauth_addresses: options.oauth_addresses(address.port())?,
        data_dir: data_dir.clone(),
        database_url,
        public_base_url: public_base_url.clone(),
        egress: egress.clone(),
        fetches_client_documents: !options.no_client_documents,
        stale_after: options.cluster.stale_after(),
    };
    let control = Control::open(config).await?;
    let traces = Exporter::start(|| outbound.egress(Rules::for_operator(address)));
    let launcher = outbound.extend(Launcher::hiding(&data_dir, options.tls.key_file())?);
    let node = Node::new(egress, launcher, options.link_limits(), control.accounts());
    let gateway = Gateway::new(Parts {
        node,
        journal: control.journal(),
        approvals: control.approvals(),
        embedder: control.embedder(),
        keys: control.keys(),
        threads: control.threads(),
        sealer: control.sealer("data plane"),
        access_tokens: control.access_tokens(),
        tracer: traces.as_ref().map(Exporter::tracer),
        public_base_url: public_base_url.clone(),
        load_limits: options.capacity.load(),
    });
    let api = control.start(gateway.clone(), &options.trusted_proxy, demo::sample_server()).await?;
    let api = checkup::ThisMachine::new(&options, &outbound, address)?.attach_to(api);
    let api = api.merge(metrics::router(&control, &gateway, &data_dir)?);
    options.node_url.join(&gateway, &control, address, options.tls.scheme()).await?;
    let gate = Gate::new(address, public).with_client_origins(options.allow_origin.clone());
    // Only the public name is sure to be in the certificate.
    let demo_url = if tls.is_some() { &public_base_url } else { &own_url };
    let workers = Workers::start(options.workers(), front(&options, &gateway, gate, api), tls)?;
    announce(&control, &own_url, options.logging).await?;

    let set_up = set_up_demo(&options, address, demo_url, &control, &data_dir);
    let ended = tokio::select! {
        Err(error) = set_up => Err(error.context("the demo could not be set up")),
        () = workers.accept(&listener) => Ok(()),
        () = gateway.tend() => Ok(()),
        () = log_status(status_requests, &workers) => Ok(()),
        () = workers.release_memory_when_idle() => Ok(()),
        () = stop_signals.next() => Ok(()),
    };
    options.draining.run(listener, &mut stop_signals, &workers, &gateway, &control).await;
    workers.stop().await;
    gateway.leave_nodes().await;
    tokio::join!(control.close(), OptionFuture::from(traces.map(Exporter::flush)));
    ended
}

fn front(options: &Options, gateway: &Arc<Gateway>, gate: Gate, api: axum::Router) -> Arc<Front> {
    let (api, proxies) = (toolgate_console::around(api), options.trusted_proxy.clone());
    let source_of: SourceOf = Box::new(move |peer, headers| source(peer, headers, &proxies));
    Front::new(gateway.clone(), gate, api, options.capacity.connections(), source_of)
}

async fn set_up_demo(
    options: &Options,
    address: SocketAddr,
    shown_url: &str,
    control: &Control,
    data_dir: &Path,
) -> Result<()> {
    if !options.demo {
        return Ok(());
    }
    let own_url = format!("{}://{}", options.tls.scheme(), reachable(address));
    let guide = demo::set_up(&own_url, shown_url, &control.operator_token(), data_dir).await?;
    options.logging.notice(&guide)
}

async fn announce(control: &Control, own_url: &str, logging: Logging) -> Result<()> {
    let setup = control.setup_link().await?.map(|link| {
        format!(
            "\n\nOpen this one-time link within 24 hours to create the first admin:\n  {link}\n\
             Or, without a browser:\n  toolgate user accept {} --email YOUR_EMAIL\n",
            cli::shell_word(&link)
        )
    });
    // A closed standard output is no reason to stop serving.
    let _ =
        logging.notice(&format!("Toolgate is listening on {own_url}{}", setup.unwrap_or_default()));
    Ok(())
}

/// For telling a busy gateway from one that leaks.
async fn log_status(mut requests: Signal, workers: &Workers) {
    while requests.recv().await.is_some() {
        let other_tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        tracing::info!(call_tasks = workers.tasks(), other_tasks, "status");
    }
}

async fn bind(listen: &str) -> Result<TcpListener> {
    Ok(reserve(listen).await?.listen(BACKLOG)?)
}

async fn reserve(listen: &str) -> Result<TcpSocket> {
    let addresses = tokio::net::lookup_host(listen).await?;
    let address = addresses.min_by_key(SocketAddr::is_ipv6).context("the name has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

/// Where a client on this machine finds a listener.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}
