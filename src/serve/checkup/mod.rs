//! The checks of `toolgate doctor` on this machine and on the settings of `serve`.

mod files;
mod stopped;

pub use stopped::examine_stopped;

use super::{Options, Outbound};
use anyhow::Result;
use jiff::Timestamp;
use rustix::process::{Resource, getrlimit};
use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};
use toolgate_egress::Authorities;
use toolgate_model::{
    api::{Diagnosis, Machine},
    is_in_the_clear,
};
use toolgate_sandbox::LaunchError;
use url::Url;

const FEW_DESCRIPTORS: u64 = 4096;
const SOON_DAYS: i64 = 14;

pub struct ThisMachine {
    data_dir: PathBuf,
    is_on_sqlite: bool,
    listener: SocketAddr,
    public: Option<Url>,
    certificate: Option<PathBuf>,
    trusts_a_proxy: bool,
    outbound_proxy: Option<Diagnosis>,
}

impl ThisMachine {
    pub fn new(options: &Options, outbound: &Outbound, listener: SocketAddr) -> Result<Self> {
        let (data_dir, database_url) = options.storage.resolved()?;
        Ok(Self {
            data_dir,
            is_on_sqlite: database_url.is_none(),
            listener,
            public: options.public_base_url()?,
            certificate: options.tls.chain_file().map(Path::to_owned),
            trusts_a_proxy: !options.trusted_proxy.is_empty(),
            outbound_proxy: outbound.diagnosis(),
        })
    }

    /// Lets the API's checkup reach it.
    pub fn attach_to(self, api: axum::Router) -> axum::Router {
        api.layer(axum::Extension(Arc::new(self) as Arc<dyn Machine>))
    }

    fn exposure(&self) -> Diagnosis {
        let (address, has_tls) = (self.listener, self.certificate.is_some());
        let is_behind_proxy =
            !has_tls && self.public.as_ref().is_some_and(|it| it.scheme() == "https");
        if is_behind_proxy && !self.trusts_a_proxy {
            let message = format!(
                "{address} is behind a reverse proxy that is not trusted, so the logs and the \
                 sign-in limits take every client for that proxy."
            );
            Diagnosis::warning("listener", message, "Give its address in --trusted-proxy.")
        } else if !(address.ip().is_loopback() || has_tls || self.trusts_a_proxy) {
            Diagnosis::warning(
                "listener",
                format!(
                    "{address} is open to other machines without TLS, so keys travel in the clear."
                ),
                "Use --tls-cert and --tls-key, or put a reverse proxy in front and name it in --trusted-proxy.",
            )
        } else {
            Diagnosis::ok(
                "listener",
                format!("{address}, {} TLS.", if has_tls { "with" } else { "without" }),
            )
        }
    }

    fn public_url(&self) -> Diagnosis {
        let fix = "Give the https URL that clients use in --public-base-url.";
        match &self.public {
            None if self.listener.ip().is_loopback() => {
                Diagnosis::ok("public_url", "Not set, which suits clients on this machine.")
            }
            None => {
                let message = "Not set, so links and sign-ins point to this machine's loopback.";
                Diagnosis::warning("public_url", message, fix)
            }
            Some(url) if is_in_the_clear(url) => {
                let message =
                    format!("{url} is not https, which OAuth providers and clients refuse.");
                Diagnosis::warning("public_url", message, fix)
            }
            Some(url) => Diagnosis::ok("public_url", url),
        }
    }
}

impl Machine for ThisMachine {
    fn public_base_url(&self) -> Option<String> {
        self.public.as_ref().map(|url| url.origin().ascii_serialization())
    }

    fn examine(&self) -> Vec<Diagnosis> {
        let mut checks = files::examine(&self.data_dir, self.is_on_sqlite);
        checks.extend([self.exposure(), self.public_url()]);
        checks.extend(self.certificate.as_deref().and_then(certificate_file));
        checks.extend(self.outbound_proxy.clone());
        checks.extend([sandbox(), descriptors()]);
        checks
    }

    fn obstacle_to(&self, program: &str, confined: bool) -> Option<String> {
        toolgate_sandbox::check_program(program, confined).err().map(|error| error.to_string())
    }
}

fn certificate_file(file: &Path) -> Option<Diagnosis> {
    match Authorities::read(file) {
        Ok(chain) => Some(expiry("certificate", chain.first_expiry()?)),
        Err(cause) => {
            Some(Diagnosis::failed("certificate", format!("{} {cause}.", file.display())))
        }
    }
}

/// `not_after` is in seconds since the epoch.
pub fn expiry(check: &str, not_after: u64) -> Diagnosis {
    let second = i64::try_from(not_after).unwrap_or(i64::MAX);
    let end = Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
    let left = end.duration_since(Timestamp::now());
    if left.is_negative() {
        Diagnosis::fault(check, format!("The certificate expired at {end}."), "Renew it.")
    } else if left.as_hours() < SOON_DAYS * 24 {
        Diagnosis::warning(check, format!("The certificate expires at {end}."), "Renew it.")
    } else {
        Diagnosis::ok(check, format!("The certificate is valid until {end}."))
    }
}

fn sandbox() -> Diagnosis {
    match toolgate_sandbox::check_confinement() {
        Ok(()) => Diagnosis::ok("sandbox", "Stdio servers can be confined."),
        Err(LaunchError::NoOpenat2) => Diagnosis::warning(
            "sandbox",
            "The system call openat2 is blocked, so stdio servers can't be confined.",
            "In a systemd unit, turn off RestrictSUIDSGID and DynamicUser. In a container, allow it in the seccomp profile.",
        ),
        Err(_) => Diagnosis::warning(
            "sandbox",
            "This machine has no Landlock, so stdio servers run only with --no-sandbox.",
            "Use Linux 5.13 or later with Landlock turned on. Remote servers don't need it.",
        ),
    }
}

/// `serve` raises its own limit to the hard one.
fn descriptors() -> Diagnosis {
    match getrlimit(Resource::Nofile).maximum {
        Some(limit) if limit < FEW_DESCRIPTORS => Diagnosis::warning(
            "descriptors",
            format!("Only {limit} files may be open, and each call in flight takes two."),
            "Raise the hard limit: LimitNOFILE=65536 in systemd, --ulimit nofile=65536 in Docker.",
        ),
        Some(limit) => Diagnosis::ok("descriptors", format!("{limit} files may be open.")),
        None => Diagnosis::ok("descriptors", "There is no hard limit on open files."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use toolgate_model::api::DiagnosisLevel::{Fault, Ok, Warning};

    #[test]
    fn a_certificate_is_a_warning_before_it_is_a_fault() {
        let in_days = |days: i64| (Timestamp::now().as_second() + days * 86_400).unsigned_abs();
        for (not_after, level) in [(in_days(-1), Fault), (in_days(13), Warning), (u64::MAX, Ok)] {
            assert_eq!(expiry("certificate", not_after).level, level);
        }
    }
}
