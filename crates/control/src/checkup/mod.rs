//! The checks of `toolgate doctor` that need the database.

mod servers;
mod stopped;

pub use stopped::examine_stopped;

use crate::{
    error::{ApiError, Result},
    scope::{Scope, Visitor},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use std::sync::Arc;
use tokio::task::spawn_blocking;
use toolgate_model::api::{Checkup, Diagnosis, Installation, Machine};
use toolgate_store::DatabaseFacts;

const CLOCK_WARNING_MILLIS: i128 = 1000;
const CLOCK_FAULT_MILLIS: i128 = 30_000;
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
    fn a_clock_that_is_off_is_a_warning_and_then_a_fault() {
        for (millis, level) in [(999, Ok), (1000, Warning), (30_000, Fault)] {
            let clock_gap = Some(jiff::SignedDuration::from_millis(millis));
            let facts = DatabaseFacts { engine: "PostgreSQL", format: 1, clock_gap };
            assert_eq!(of_database(&facts)[1].level, level);
        }
    }
}
