//! What would stop `toolgate serve` from starting with this process's variables.

use super::ThisMachine;
use crate::serve::{Options, reserve};
use anyhow::{Result, anyhow};
use clap::Parser;
use std::net::Ipv4Addr;
use toolgate_model::api::{Diagnosis, Machine};

#[derive(Parser)]
struct Variables {
    #[command(flatten)]
    options: Options,
}

/// Changes nothing, and creates nothing.
pub async fn examine_stopped() -> Vec<Diagnosis> {
    examine().await.unwrap_or_else(|error| vec![Diagnosis::failed("settings", error)])
}

async fn examine() -> Result<Vec<Diagnosis>> {
    let Variables { options } = Variables::try_parse_from(["serve"]).map_err(|error| {
        let cause = error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
        anyhow!("{cause}. Correct that flag's TOOLGATE_* variable.")
    })?;
    let (outbound, (data_dir, database_url)) =
        (options.outbound.read()?, options.storage.resolved()?);
    options.oauth_addresses(0)?;
    options.tls.load()?;
    let mut checks =
        vec![Diagnosis::ok("settings", "The variables of `toolgate serve` are valid.")];

    // It never listens, so it keeps no starting gateway from the port.
    let reserved = reserve(&options.listen).await.and_then(|socket| Ok(socket.local_addr()?));
    let address = reserved.unwrap_or_else(|cause| {
        let message = format!("Can't listen on {}: {cause}.", options.listen);
        let fix = "End what uses that address, or choose another with --listen.";
        checks.push(Diagnosis::fault("port", message, fix));
        (Ipv4Addr::LOCALHOST, 0).into()
    });
    let is_free = checks.len() == 1;
    checks.extend(toolgate_control::examine_stopped(&data_dir, database_url).await);
    let of_machine = ThisMachine::new(&options, &outbound, address)?.examine().into_iter();
    let needs_address = |it: &Diagnosis| ["listener", "public_url"].contains(&&*it.check);
    checks.extend(of_machine.filter(|it| is_free || !needs_address(it)));
    Ok(checks)
}
