//! The proxy and the certificate authorities that the operator gave to the gateway itself.

use super::{Settings, write};
use crate::{LaunchError, folders::Folders, host::Host};
use std::{collections::BTreeSet, path::Path};

/// Each names one file, which for most programs replaces the system's authorities.
const BUNDLES: &str = "SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE \
    GIT_SSL_CAINFO AWS_CA_BUNDLE DENO_CERT";

/// Gives every authority to trust as PEM, with those in the files that it is handed.
pub type Bundler = Box<dyn Fn(&[&Path]) -> String + Send + Sync>;

#[derive(Default)]
pub struct Outbound {
    /// Replaces the proxy that the gateway's variables name.
    pub proxy: Option<String>,
    pub authorities: Option<Bundler>,
}

pub(super) fn add(
    settings: &mut Settings,
    host: &Host,
    folders: &Folders,
) -> Result<(), LaunchError> {
    if let Some(proxy) = &host.outbound.proxy {
        let mut listed = ["no_proxy", "NO_PROXY"].iter().filter_map(|it| host.variables.get(*it));
        let exceptions = match listed.find(|list| !list.trim().is_empty()).map(|it| it.trim()) {
            Some("*") => "*".to_owned(),
            Some(list) => format!("{list},localhost,127.0.0.1"),
            None => "localhost,127.0.0.1".to_owned(),
        };
        let all = [("HTTPS_PROXY", proxy), ("HTTP_PROXY", proxy), ("NO_PROXY", &exceptions)];
        for (name, value) in all {
            settings.env.extend([name.into(), name.to_lowercase()].map(|it| (it, value.clone())));
        }
        // Without it, Node's own `fetch` ignores the others.
        settings.env.entry("NODE_USE_ENV_PROXY".into()).or_insert_with(|| "1".into());
    }
    if let Some(bundler) = &host.outbound.authorities {
        let named = BUNDLES.split(' ').filter_map(|name| host.variables.get(name));
        let named: BTreeSet<&Path> = named.map(Path::new).collect();
        let bundle = write(folders, "authorities.pem", &bundler(&Vec::from_iter(named)))?;
        BUNDLES.split(' ').for_each(|name| settings.set_path(name, &bundle));
    }
    Ok(())
}
