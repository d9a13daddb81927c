//! Where the other nodes reach this one.

use anyhow::{Result, anyhow};
use clap::Args;
use std::{net::SocketAddr, sync::Arc};
use toolgate_control::Control;
use toolgate_egress::first_own_address;
use toolgate_proxy::Gateway;
use url::Url;

#[derive(Args)]
pub struct NodeUrl {
    /// Where other nodes reach this one directly [default: the listener's address]
    #[arg(long, env = "TOOLGATE_NODE_URL", value_parser = origin, value_name = "URL")]
    node_url: Option<String>,
}

fn origin(text: &str) -> Result<String, &'static str> {
    let is_origin = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str() == url.origin().ascii_serialization() + "/"
    };
    let url = Url::parse(text.trim()).ok().filter(is_origin);
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("give a URL such as http://10.0.0.7:8000")
}

impl NodeUrl {
    /// Does nothing on SQLite.
    pub async fn join(
        &self,
        gateway: &Arc<Gateway>,
        control: &Control,
        mut listener: SocketAddr,
        scheme: &str,
    ) -> Result<()> {
        let Some(leases) = control.leases() else { return Ok(()) };
        if listener.ip().is_unspecified()
            && let Some(own) = first_own_address(listener.is_ipv6())
        {
            listener.set_ip(own);
        }
        let by_default = || format!("{scheme}://{}", super::reachable(listener));
        let url = self.node_url.clone().unwrap_or_else(by_default);
        let joined = gateway.join_nodes(leases, control.sealer("forwarding"), url).await;
        joined
            .map_err(|_| anyhow!("this node could not be entered in the database. Start it again"))
    }
}
