//! The checks of `toolgate doctor` that need the database.

mod servers;
mod stopped;

pub use stopped::examine_stopped;

use crate::{
    error::{ApiError, Result},
    scope::{Scope, Visitor},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use std::{sync::Arc, time::Duration};
use tokio::task::spawn_blocking;
use toolgate_model::{
    LeaseHolder,
    api::{Checkup, Diagnosis, Installation, Machine},
    counted,
};
use toolgate_store::DatabaseFacts;

const CLOCK_WARNING_MILLIS: i128 = 1000;
const CLOCK_FAULT_MILLIS: i128 = 30_000;
const NODE_SILENCE: Duration = Duration::from_secs(3);
const NAMES_SHOWN: usize = 5;

impl Visitor {
    pub(crate) fn installation(&self) -> Installation {
        let signature = self.store().signer().sign(&["installation id"]);
        Installation { id: URL_SAFE_NO_PAD.encode(&signature[..12]) }
    }
}

impl Scope {
    /// For the platform's scope.
    pub(crate) async fn checkup(&self, machine: Arc<dyn Machine>) -> Result<Checkup> {
        let (store, public_base_url) = (self.visitor().store(), machine.public_base_url());
        let mut checks = of_database(&store.database().facts().await?);
        checks.push(opens());
        if let Some(leases) = store.database().leases() {
            let nodes = leases.holders().await;
            checks.push(of_nodes(&nodes.map_err(|_| ApiError::internal("no list of nodes came"))?));
        }

        let mut servers = self.survey_servers().await?;
        servers.awaiting_sign_in.extend(store.servers_with_broken_shared_accounts().await?);
        let on_machine = move || (machine.examine(), servers.judge(&*machine));
        let (own, of_servers) = spawn_blocking(on_machine).await.map_err(ApiError::internal)?;
        checks.extend(own.into_iter().chain(of_servers));

        checks.push(match listed(&store.failing_webhooks().await?) {
            None => Diagnosis::ok("webhooks", "No webhook is failing."),
            Some(names) => Diagnosis::warning(
                "webhooks",
                format!("Deliveries fail for {names}."),
                "`toolgate webhook deliveries NAME --team TEAM` shows why. Mend the receiver, then \
                 run `webhook enable` and `webhook test`.",
            ),
        });
        checks.push(match self.read().await?.platform_admins().await?.is_empty() {
            false => Diagnosis::ok("admin", "There is a platform admin."),
            true => Diagnosis::warning(
                "admin",
                "There is no platform admin yet, so nobody can sign in to the console.",
                "Open the one-time link that the gateway prints at each start.",
            ),
        });
        let (version, installation) = (env!("CARGO_PKG_VERSION"), self.visitor().installation());
        Ok(Checkup { version: version.to_owned(), installation, public_base_url, checks })
    }
}

fn of_nodes(nodes: &[LeaseHolder]) -> Diagnosis {
    let urls = |are_silent| {
        let alike = nodes.iter().filter(|node| (node.silent_for >= NODE_SILENCE) == are_silent);
        alike.map(|node| node.url.clone()).collect::<Vec<_>>()
    };
    if let Some(silent) = listed(&urls(true)) {
        let fix = "Check that each is running and reaches the database.";
        return Diagnosis::warning("nodes", format!("Not renewing their leases: {silent}."), fix);
    }
    let mut all = urls(false);
    all.sort();
    if let Some(pair) = all.windows(2).find(|pair| pair[0] == pair[1]) {
        let fix = "Give each node a --node-url that leads to it alone.";
        return Diagnosis::warning(
            "nodes",
            format!("Several nodes have the URL {}.", pair[0]),
            fix,
        );
    }
    let names = listed(&all).unwrap_or_default();
    Diagnosis::ok("nodes", format!("{}: {names}.", counted(all.len(), "node")))
}

fn opens() -> Diagnosis {
    Diagnosis::ok("master_key", "It opens the database.")
}

fn of_database(facts: &DatabaseFacts) -> Vec<Diagnosis> {
    let database = match facts.format {
        0 => format!("{}, empty. The first start fills it.", facts.engine),
        format => format!("{}, format {format}.", facts.engine),
    };
    let clock = facts.clock_gap.map(|gap| {
        let message = format!("This clock is {:.1} s off the database's.", gap.as_secs_f64());
        let fix = "Keep every machine in time with NTP: leases and tokens expire by the clock.";
        match gap.as_millis() {
            ..CLOCK_WARNING_MILLIS => Diagnosis::ok("clock", "It agrees with the database's."),
            CLOCK_FAULT_MILLIS.. => Diagnosis::fault("clock", message, fix),
            _ => Diagnosis::warning("clock", message, fix),
        }
    });
    [Diagnosis::ok("database", database)].into_iter().chain(clock).collect()
}

/// The first few of `names`, if there are any.
fn listed(names: &[String]) -> Option<String> {
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    match names.len() {
        0 => None,
        1..=NAMES_SHOWN => Some(shown),
        all => Some(format!("{shown} and {} more", all - NAMES_SHOWN)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use toolgate_model::api::DiagnosisLevel::{Fault, Ok, Warning};

    #[test]
    fn a_silent_node_and_a_shared_url_are_warnings() {
        let node = |url: &str, seconds| LeaseHolder {
            id: String::new(),
            url: url.into(),
            is_draining: false,
            silent_for: Duration::from_secs(seconds),
        };
        for (url, seconds, level) in [("b", 2, Ok), ("b", 3, Warning), ("a", 0, Warning)] {
            assert_eq!(of_nodes(&[node("a", 0), node(url, seconds)]).level, level);
        }
    }

    #[test]
    fn a_clock_that_is_off_is_a_warning_and_then_a_fault() {
        for (millis, level) in [(999, Ok), (1000, Warning), (30_000, Fault)] {
            let clock_gap = Some(jiff::SignedDuration::from_millis(millis));
            let facts = DatabaseFacts { engine: "PostgreSQL", format: 1, clock_gap };
            assert_eq!(of_database(&facts)[1].level, level);
        }
    }
}
