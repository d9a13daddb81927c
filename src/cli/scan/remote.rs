//! Reads a server's definitions as the gateway does when the server is added.

use crate::{
    cli::{input, output, server::values},
    serve::Outbound,
};
use anyhow::{Result, anyhow, bail};
use std::{net::Ipv4Addr, sync::Arc};
use toolgate_egress::{PrivateNetwork, Rules};
use toolgate_model::{
    DialectChoice, Endpoint, Inspection, NoAccounts, Remote, Target, api::ValueInput,
    limits::DEFAULT_CALL_TIMEOUT,
};
use toolgate_sandbox::Launcher;
use toolgate_upstream::{LinkLimits, Node};

pub async fn inspect(url: &str, headers: &[String], outbound: &Outbound) -> Result<Inspection> {
    let literal = |(name, value)| match value {
        Some(ValueInput::Literal(entered)) => Ok((name, entered.0)),
        _ => bail!(
            "Stored secrets stay in the gateway. For {name}, use @{{prompt}}, @{{stdin}} or @{{file:PATH}}."
        ),
    };
    let headers = values(headers, ':', "--header 'Name: value'")?.into_iter().map(literal);
    let remote =
        Remote { headers: headers.collect::<Result<_>>()?, url: input::fill(url, "the URL")?.0 };
    let target = Target {
        team: "scan".into(),
        server: "scan".into(),
        in_thread: false,
        credentials: toolgate_control::credentials_of(&remote),
        endpoint: Endpoint::Remote(remote),
        timeout: DEFAULT_CALL_TIMEOUT,
    };
    let node = Node::new(
        Arc::new(outbound.egress(own_reach()?)),
        Launcher::new(&std::env::temp_dir())?,
        LinkLimits::FOR_ONE_INSPECTION,
        Arc::new(NoAccounts),
    );
    let inspection = node.inspect(target, DialectChoice::default());
    let found = output::with_progress("Reading the server's definitions", inspection).await;
    found.map_err(|error| anyhow!("{} (code: {})", error.message, error.code))
}

/// The person chose the address, on their own machine. Link-local and metadata addresses stay shut.
fn own_reach() -> Result<Rules> {
    let private = |range: &str| {
        Ok(PrivateNetwork {
            hosts: range.parse()?,
            teams: None,
            plain_http: true,
            thread_servers: false,
        })
    };
    Ok(Rules {
        allow_loopback: true,
        own_listener: (Ipv4Addr::LOCALHOST, 0).into(),
        private_networks: ["0.0.0.0/0", "::/0"].into_iter().map(private).collect::<Result<_>>()?,
    })
}
