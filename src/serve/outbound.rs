//! The flags for a corporate proxy and a private certificate authority.

use anyhow::{Result, anyhow, ensure};
use clap::{Args, builder::BoolishValueParser};
use std::{env, path::Path};
use toolgate_egress::{Authorities, Egress, Proxy, ProxyUrl, Rules};
use toolgate_model::api::Diagnosis;
use toolgate_sandbox::{Bundler, Launcher};

const PROXY_VARIABLE: &str = "TOOLGATE_PROXY";
const SOCKS_IGNORED: &str =
    "ALL_PROXY names a SOCKS proxy, which is not supported, so connections are made directly.";
const SOCKS_ADVICE: &str =
    "Name an HTTP proxy in HTTPS_PROXY, or confirm this with `--proxy none`.";

#[derive(Args)]
#[group(skip)]
pub struct OutboundOptions {
    /// An HTTP proxy for outbound connections, or `none` [default: HTTPS_PROXY and HTTP_PROXY]
    #[arg(long, env = PROXY_VARIABLE, hide_env_values = true, value_name = "URL")]
    proxy: Option<String>,
    /// Give the proxy host names, not checked addresses; it must then keep out private addresses
    #[arg(long, env = "TOOLGATE_PROXY_BY_NAME", value_parser = BoolishValueParser::new())]
    proxy_by_name: bool,
    /// A PEM file of certificate authorities to trust besides the system's
    #[arg(long, env = "TOOLGATE_CA_FILE", value_name = "FILE")]
    ca_file: Option<String>,
}

pub struct Outbound {
    for_https: Option<ProxyUrl>,
    for_http: Option<ProxyUrl>,
    /// Whether `--proxy` names the proxy, so that stdio servers would not inherit it.
    is_own_setting: bool,
    by_name: bool,
    authorities: Option<Authorities>,
}

impl OutboundOptions {
    pub fn read(&self) -> Result<Outbound> {
        let own = self.proxy.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let (for_https, for_http) = match own {
            Some("none") => (None, None),
            Some(text) => own_proxy(text).map(|url| (Some(url.clone()), Some(url)))?,
            None => (usual_proxy("HTTPS_PROXY")?, usual_proxy("HTTP_PROXY")?),
        };
        let read = |file: &str| {
            Authorities::read(Path::new(file)).map_err(|cause| anyhow!("--ca-file {file} {cause}."))
        };
        let authorities =
            self.ca_file.as_deref().filter(|it| !it.is_empty()).map(read).transpose()?;
        let (is_own_setting, by_name) = (own.is_some(), self.proxy_by_name);
        Ok(Outbound { for_https, for_http, is_own_setting, by_name, authorities })
    }
}

impl Outbound {
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        if self.ignores_socks() {
            return Some(Diagnosis::warning("proxy", SOCKS_IGNORED, SOCKS_ADVICE));
        }
        let url = self.shown_proxy()?;
        Some(Diagnosis::ok("proxy", format!("Outbound connections go through {url}.")))
    }

    fn ignores_socks(&self) -> bool {
        !self.is_own_setting && self.for_https.is_none() && is_all_proxy_socks()
    }

    /// The proxy's address, without its user and password.
    fn shown_proxy(&self) -> Option<String> {
        self.for_https.as_ref().or(self.for_http.as_ref()).map(ProxyUrl::shown)
    }

    pub fn egress(&self, rules: Rules) -> Egress {
        let egress = Egress::new(rules).trusting(self.authorities.clone().unwrap_or_default());
        if self.ignores_socks() {
            tracing::warn!("{SOCKS_IGNORED} {SOCKS_ADVICE}");
        }
        let Some(proxy) = self.shown_proxy() else { return egress };
        tracing::info!(proxy, by_name = self.by_name, "outbound connections use a proxy");
        let exceptions = variable("NO_PROXY").map(|(_, list)| list).unwrap_or_default();
        let (for_https, for_http) = (self.for_https.as_ref(), self.for_http.as_ref());
        egress.through(Proxy::new(for_https, for_http, &exceptions, self.by_name))
    }

    pub fn extend(&self, launcher: Launcher) -> Launcher {
        let proxy = self.for_https.as_ref().filter(|_| self.is_own_setting);
        let bundler = |all: Authorities| -> Bundler { Box::new(move |more| all.bundle_with(more)) };
        launcher.passing_on(toolgate_sandbox::Outbound {
            proxy: proxy.map(|url| url.whole().to_owned()),
            authorities: self.authorities.clone().map(bundler),
        })
    }
}

fn own_proxy(text: &str) -> Result<ProxyUrl> {
    let url: ProxyUrl = text.parse().map_err(|cause| anyhow!("--proxy {cause}."))?;
    ensure!(
        !(url.has_password() && super::options::is_on_command_line(text)),
        "--proxy holds a password, and any process can read a command line. Put the URL in {PROXY_VARIABLE}."
    );
    Ok(url)
}

fn usual_proxy(name: &str) -> Result<Option<ProxyUrl>> {
    let fallback = || variable("ALL_PROXY").filter(|_| !is_all_proxy_socks());
    let Some((name, text)) = variable(name).or_else(fallback) else {
        return Ok(None);
    };
    let advice = "Correct it, name another with --proxy, or connect directly with `--proxy none`.";
    text.parse().map(Some).map_err(|cause| anyhow!("{name} {cause}. {advice}"))
}

/// A desktop often has one for other programs, and that must not stop the start.
fn is_all_proxy_socks() -> bool {
    variable("ALL_PROXY").is_some_and(|(_, url)| {
        let url = url.trim().to_ascii_lowercase();
        url.split_once("://").is_some_and(|(scheme, _)| scheme.starts_with("socks"))
    })
}

/// The name that is set, and its value. As in curl, lower case comes first.
fn variable(name: &str) -> Option<(String, String)> {
    [name.to_lowercase(), name.to_owned()].into_iter().find_map(|name| {
        let value = env::var(&name).ok().filter(|value| !value.trim().is_empty())?;
        Some((name, value))
    })
}
