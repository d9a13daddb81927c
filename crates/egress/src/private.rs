//! The private networks that a platform admin has opened.

use crate::address::{Class, classify};
use ipnet::IpNet;
use std::{fmt, net::IpAddr, str::FromStr};
use toolgate_model::{Target, TeamId};
use url::Host;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrivateNetwork {
    pub hosts: Hosts,
    /// `None` opens it to every team.
    pub teams: Option<Vec<TeamId>>,
    pub plain_http: bool,
    pub thread_servers: bool,
}

/// For whom a connection is opened.
#[derive(Clone, Debug)]
pub struct Asker {
    pub team: TeamId,
    /// An application's user chose the address, and not one of the team's admins.
    pub in_thread: bool,
}

impl From<&Target> for Asker {
    fn from(target: &Target) -> Self {
        Self { team: target.team.clone(), in_thread: target.in_thread }
    }
}

impl From<&TeamId> for Asker {
    fn from(team: &TeamId) -> Self {
        Self { team: team.clone(), in_thread: false }
    }
}

impl PrivateNetwork {
    pub(crate) fn admits(&self, asker: &Asker, host: &Host, ip: Option<IpAddr>) -> bool {
        self.teams.as_ref().is_none_or(|teams| teams.contains(&asker.team))
            && (self.thread_servers || !asker.in_thread)
            && self.hosts.hold(host, ip)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hosts {
    Range(IpNet),
    /// A domain and every name under it, in lower case with no dot at either end.
    Suffix(String),
}

impl Hosts {
    /// Whether it names only loopback, link-local or metadata addresses, which no entry opens.
    pub fn is_out_of_bounds(&self) -> bool {
        let is_closed =
            |ip| matches!(classify(ip), Class::Loopback | Class::LinkLocal | Class::Metadata);
        match self {
            Self::Range(range) => is_closed(range.network()) && is_closed(range.broadcast()),
            Self::Suffix(suffix) => suffix.rsplit('.').next() == Some("localhost"),
        }
    }

    pub(crate) fn hold(&self, host: &Host, ip: Option<IpAddr>) -> bool {
        match (self, host) {
            (Self::Range(range), _) => ip.is_some_and(|ip| range.contains(&ip)),
            (Self::Suffix(suffix), Host::Domain(name)) => name
                .trim_end_matches('.')
                .strip_suffix(suffix)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
            (Self::Suffix(_), _) => false,
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:?} is not a network. Give a CIDR such as 10.0.0.0/8 or a suffix such as corp.example.")]
pub struct BadHosts(String);

impl FromStr for Hosts {
    type Err = BadHosts;

    fn from_str(text: &str) -> Result<Self, BadHosts> {
        if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range.trunc()));
        }
        match Host::parse(text.strip_prefix("*.").unwrap_or(text).trim_matches('.')) {
            Ok(Host::Domain(suffix)) if is_domain(&suffix) => Ok(Self::Suffix(suffix)),
            _ => Err(BadHosts(text.to_owned())),
        }
    }
}

/// A URL's host may hold commas, stars and the like, which in an entry can only be a mistake.
fn is_domain(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    name.len() <= 253
        && name.split('.').all(|label| !label.is_empty() && label.bytes().all(is_allowed))
}

impl fmt::Display for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(range) => range.fmt(f),
            Self::Suffix(suffix) => suffix.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_as_people_write_them() {
        for (text, normal) in [
            ("10.1.2.3/8", "10.0.0.0/8"),
            ("10.1.2.3", "10.1.2.3/32"),
            ("fd12::/16", "fd12::/16"),
            ("*.Corp.Example", "corp.example"),
            (".svc.cluster.local.", "svc.cluster.local"),
        ] {
            assert_eq!(text.parse::<Hosts>().unwrap().to_string(), normal);
        }
        for text in
            ["", ".", "*", "a*.b", "a,b", "a..b", "10.0.0.0/33", "10.1", "https://corp", "corp:80"]
        {
            assert!(text.parse::<Hosts>().is_err(), "{text}");
        }
    }
}
