//! The flags of `toolgate serve`.

use super::cluster::ClusterOptions;
use super::{Storage, capacity::Capacity, draining::Draining, tls::TlsFiles};
use anyhow::{Result, bail};
use clap::{Args, builder::BoolishValueParser};
use std::{
    env,
    num::{NonZeroU64, NonZeroUsize},
    time::Duration,
};
use toolgate_control::{OAuthAddresses, TrustedProxy};
use toolgate_upstream::LinkLimits;
use url::Url;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub storage: Storage,
    /// The address and port to listen on
    #[arg(long, env = "TOOLGATE_LISTEN", default_value = "127.0.0.1:8000", value_name = "ADDRESS")]
    pub listen: String,
    /// The URL at which clients reach the gateway; PUBLIC_BASE_URL is read too
    #[arg(long, env = "TOOLGATE_PUBLIC_BASE_URL", value_name = "URL")]
    public_base_url: Option<String>,
    /// Where you host a copy of the OAuth client metadata document, if providers can't reach the gateway
    #[arg(long, env = "TOOLGATE_CLIENT_METADATA_URL", value_name = "URL")]
    client_metadata_url: Option<String>,
    #[command(flatten)]
    pub cluster: ClusterOptions,
    /// Threads that serve calls [default: one for each core]
    #[arg(long, env = "TOOLGATE_WORKERS", value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// The most stdio processes; at the cap, the one that has been idle longest is ended
    #[arg(long, env = "TOOLGATE_MAX_STDIO_PROCESSES", default_value = "128", value_name = "N")]
    max_stdio_processes: NonZeroUsize,
    /// End a stdio process, or a session with a server, after this long without use
    #[arg(long, env = "TOOLGATE_IDLE_TIMEOUT", default_value = "900", value_name = "SECONDS")]
    idle_timeout: NonZeroU64,
    /// Allow servers on this machine's loopback addresses
    #[arg(long, env = "TOOLGATE_ALLOW_LOOPBACK", value_parser = BoolishValueParser::new())]
    pub allow_loopback: bool,
    /// A reverse proxy whose X-Forwarded-For header names the client; repeat it for several
    #[arg(long, env = "TOOLGATE_TRUSTED_PROXY", value_delimiter = ',', value_name = "CIDR")]
    pub trusted_proxy: Vec<TrustedProxy>,
    /// A site whose pages may call the MCP endpoints; repeat it for several
    #[arg(long, env = "TOOLGATE_ALLOW_ORIGIN", value_delimiter = ',', value_parser = origin, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    /// Have MCP clients register, for a gateway that can't fetch their metadata documents
    #[arg(long, env = "TOOLGATE_NO_CLIENT_DOCUMENTS", value_parser = BoolishValueParser::new())]
    pub no_client_documents: bool,
    #[command(flatten)]
    pub outbound: super::OutboundOptions,
    #[command(flatten)]
    pub logging: super::logging::Logging,
    #[command(flatten)]
    pub node_url: super::node_url::NodeUrl,
    /// Also set up a notes server and an agent to try
    #[arg(long, env = "TOOLGATE_DEMO", value_parser = BoolishValueParser::new())]
    pub demo: bool,
    #[command(flatten)]
    pub tls: TlsFiles,
    #[command(flatten)]
    pub capacity: Capacity,
    #[command(flatten)]
    pub draining: Draining,
}

/// As a browser sends it.
fn origin(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| url.has_host() && url.path().len() <= 1);
    let origin = url.map(|url| url[..url::Position::BeforePath].to_owned());
    origin
        .filter(|it| !it.contains(['*', '@']))
        .ok_or("give an origin such as https://chat.example.com")
}

pub(super) fn is_on_command_line(value: &str) -> bool {
    env::args_os().any(|word| word.to_string_lossy().ends_with(value))
}

impl Options {
    pub fn workers(&self) -> usize {
        self.workers
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
    }

    pub fn link_limits(&self) -> LinkLimits {
        let idle_time = Duration::from_secs(self.idle_timeout.get());
        LinkLimits {
            most_processes: self.max_stdio_processes.get(),
            idle_time,
            buffer_bytes: self.capacity.buffer_bytes(),
        }
    }

    pub fn public_base_url(&self) -> Result<Option<Url>> {
        let given = self.public_base_url.clone().or_else(|| env::var("PUBLIC_BASE_URL").ok());
        let Some(text) = given.filter(|text| !text.is_empty()) else { return Ok(None) };
        let is_base = |url: &Url| {
            // The console, the cookie and OAuth's well-known documents all live at the root.
            let is_origin = url.as_str() == url.origin().ascii_serialization() + "/";
            matches!(url.scheme(), "http" | "https") && is_origin
        };
        match Url::parse(&text) {
            Ok(url) if is_base(&url) => Ok(Some(url)),
            _ => bail!(
                "the public base URL must look like https://tools.example.com, with no path, user or query"
            ),
        }
    }

    pub fn oauth_addresses(&self, port: u16) -> Result<OAuthAddresses> {
        let redirect_base_url = match self.public_base_url()? {
            Some(url) => url.as_str().trim_end_matches('/').to_owned(),
            None => format!("{}://localhost:{port}", self.tls.scheme()),
        };
        Ok(OAuthAddresses { redirect_base_url, client_metadata_url: self.client_metadata_url()? })
    }

    fn client_metadata_url(&self) -> Result<Option<String>> {
        let text = self.client_metadata_url.clone().filter(|text| !text.is_empty());
        let is_client_id =
            |url: Url| url.scheme() == "https" && url.path() != "/" && url.fragment().is_none();
        if text.as_ref().is_some_and(|text| !Url::parse(text).is_ok_and(is_client_id)) {
            bail!("the client metadata URL must look like https://example.com/toolgate.json");
        }
        Ok(text)
    }
}
