//! `toolgate doctor`

mod probes;

use super::{
    Api, DEFAULT_URL,
    api::{decode, variable},
    audit, output,
};
use anyhow::{Result, bail};
use clap::Args;
use std::time::Duration;
use tokio::time::timeout;
use toolgate_model::api::{Checkup, DEFAULT_TEAM, Diagnosis, DiagnosisLevel};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const AUDIT_LIMIT: Duration = Duration::from_secs(30);

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if it finds a fault; warnings don't count. It changes nothing.\n\n\
    If the gateway does not answer, it checks the data directory and the variables of `toolgate serve`,\n\
    so run it as the gateway's user and with the gateway's variables."
)]
pub struct Options {
    /// Print one object a line for each check
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(options: Options) -> Result<()> {
    let checks = output::with_progress("Checking", examine()).await?;
    let count = |level| checks.iter().filter(|each| each.level == level).count();
    let (faults, warnings) = (count(DiagnosisLevel::Fault), count(DiagnosisLevel::Warning));
    let printed = checks.iter().try_for_each(|each| match options.json {
        true => output::json(&serde_json::to_value(each)?),
        false => print(each),
    });
    let warnings = output::counted(warnings, "warning");
    // A reader that leaves early must not turn a fault into a pass.
    if faults > 0 {
        bail!("Found {} and {warnings}.", output::counted(faults, "fault"));
    }
    printed?;
    if options.json { Ok(()) } else { output::line(&format!("\nFound no fault and {warnings}.")) }
}

fn print(Diagnosis { check, level, message, fix }: &Diagnosis) -> Result<()> {
    let row = |level: &str, check: &str, text: &str| {
        output::line(&output::one_line(&format!("{level:9}{check:20}{text}")))
    };
    row(&output::word(level), check, message)?;
    fix.iter().try_for_each(|fix| row("", "", fix))
}

async fn examine() -> Result<Vec<Diagnosis>> {
    let api = Api::from_environment(DEFAULT_TEAM).map(|api| api.outside_teams());
    let place = match &api {
        Ok(api) => api.clone(),
        Err(_) => Api::without_token(DEFAULT_URL)?,
    };
    let mut checks = match probes::readiness(&place).await {
        Ok(readiness) => vec![readiness],
        Err(cause) => return Ok(when_silent(&place, &cause).await),
    };
    let answered = async {
        let api = api?;
        anyhow::Ok((decode::<Checkup>(api.get(&["checkup"]).await?)?, api))
    };
    match answered.await {
        Ok((checkup, api)) => {
            checks.push(version(&checkup.version));
            let public = probes::public_url(&checkup).await;
            checks.extend(checkup.checks.into_iter().chain(public));
            checks.push(audit_chain(&api).await);
        }
        Err(error) => checks.push(Diagnosis::failed("api", error)),
    }
    Ok(checks)
}

async fn when_silent(place: &Api, cause: &str) -> Vec<Diagnosis> {
    if cause.contains("invalid peer certificate") {
        let message = format!("{} can't be verified: {cause}.", place.base());
        let fix = "Renew an expired certificate, and use a name in it as TOOLGATE_URL. For a \
                   private CA, set SSL_CERT_FILE to that CA's certificate.";
        return vec![Diagnosis::fault("gateway", message, fix)];
    }
    let message = format!("No gateway answers at {}: {cause}.", place.base());
    if !place.is_local() && variable("TOOLGATE_DATA_DIR").is_none() {
        let fix = "Check TOOLGATE_URL, or run `toolgate doctor` on the gateway's machine.";
        return vec![Diagnosis::fault("gateway", message, fix)];
    }
    let local = crate::serve::examine_stopped().await;
    let fix = match local.iter().any(|each| each.level == DiagnosisLevel::Fault) {
        true => "Mend the faults below, then start it with `toolgate serve`.",
        false => "Start it with `toolgate serve`, or set TOOLGATE_URL to where it runs.",
    };
    [Diagnosis::fault("gateway", message, fix)].into_iter().chain(local).collect()
}

fn version(of_gateway: &str) -> Diagnosis {
    if of_gateway == VERSION {
        return Diagnosis::ok("version", VERSION);
    }
    let message = format!("The gateway is version {of_gateway}, and this command is {VERSION}.");
    Diagnosis::warning("version", message, "Upgrade the older one, and restart the gateway.")
}

async fn audit_chain(api: &Api) -> Diagnosis {
    let by_hand = "Run `toolgate audit verify`.";
    match timeout(AUDIT_LIMIT, audit::walk_chain(api, None)).await {
        Err(_) => Diagnosis::warning("audit_log", "It is too long to verify here.", by_hand),
        Ok(Err(error)) => Diagnosis::failed("audit_log", error),
        Ok(Ok(verdict)) => match verdict.fault {
            None => Diagnosis::ok("audit_log", "Its chain is intact."),
            Some(fault) => Diagnosis::fault(
                "audit_log",
                fault.message,
                "Find out who changed the database directly, and compare it with a backup or an export.",
            ),
        },
    }
}
