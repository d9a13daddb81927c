//! Which addresses may be dialled. Pure: no lookup and no socket.

use crate::{
    Asker, Hosts, Origin, PrivateNetwork, Refusal,
    address::{Class, classify, classify_name},
    proxy::Hop,
};
use ipnet::IpNet;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Debug)]
pub struct Rules {
    pub allow_loopback: bool,
    /// The address that the gateway is bound to, with its real port.
    pub own_listener: SocketAddr,
    pub private_networks: Vec<PrivateNetwork>,
}

/// An address that passed the rules. The dialer takes nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vetted(SocketAddr);

impl Vetted {
    /// The operator named the proxy, so no rule applies to its address.
    pub(crate) fn of_proxy(hop: &Hop, ip: IpAddr) -> Self {
        Self(SocketAddr::new(ip, hop.proxy.port()))
    }

    pub(crate) fn address(self) -> SocketAddr {
        self.0
    }
}

impl Rules {
    /// For an address that the operator gave when starting the process. Loopback and private
    /// addresses are open to it, with or without TLS.
    pub fn for_operator(own_listener: SocketAddr) -> Self {
        let everywhere = [IpNet::V4(Default::default()), IpNet::V6(Default::default())];
        let opened = everywhere.map(|range| PrivateNetwork {
            hosts: Hosts::Range(range),
            teams: None,
            plain_http: true,
            thread_servers: false,
        });
        Self { allow_loopback: true, own_listener, private_networks: opened.into() }
    }

    /// The allowed ones among `answers`, in order, or else why the first is refused.
    /// `is_local` says whether an address belongs to one of this machine's interfaces.
    pub(crate) fn vet(
        &self,
        asker: &Asker,
        origin: &Origin,
        answers: &[IpAddr],
        is_local: impl Fn(IpAddr) -> bool,
    ) -> Result<Vec<Vetted>, Refusal> {
        let (mut vetted, mut first_refusal) = (Vec::new(), None);
        for ip in answers.iter().map(IpAddr::to_canonical) {
            let address = SocketAddr::new(ip, origin.port());
            // The name's other addresses are most likely this machine too.
            if self.is_own_listener(address, &is_local) {
                return Err(Refusal::OwnListener);
            }
            match self.check(asker, origin, ip) {
                Ok(()) => vetted.push(Vetted(address)),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        match first_refusal {
            Some(refusal) if vetted.is_empty() => Err(refusal),
            _ => Ok(vetted),
        }
    }

    fn is_own_listener(&self, address: SocketAddr, is_local: impl Fn(IpAddr) -> bool) -> bool {
        let (own, ip) = (self.own_listener.ip().to_canonical(), address.ip());
        address.port() == self.own_listener.port()
            && (ip == own || own.is_unspecified() && (ip.is_loopback() || is_local(ip)))
    }

    /// Without any address, the name is all that there is to go by.
    pub(crate) fn check_all(
        &self,
        asker: &Asker,
        origin: &Origin,
        ips: &[IpAddr],
    ) -> Result<(), Refusal> {
        if !ips.is_empty() {
            return ips.iter().try_for_each(|ip| self.check(asker, origin, ip.to_canonical()));
        }
        let is_listed = |entry: &PrivateNetwork| entry.hosts.hold(origin.host(), None);
        let class = match classify_name(&origin.host().to_string()) {
            Class::Public if self.private_networks.iter().any(is_listed) => Class::Private,
            class => class,
        };
        self.judge(asker, origin, class, None)
    }

    fn check(&self, asker: &Asker, origin: &Origin, ip: IpAddr) -> Result<(), Refusal> {
        self.judge(asker, origin, classify(ip), Some(ip))
    }

    fn judge(
        &self,
        asker: &Asker,
        origin: &Origin,
        class: Class,
        ip: Option<IpAddr>,
    ) -> Result<(), Refusal> {
        match class {
            Class::Public if origin.is_tls() => Ok(()),
            Class::Public => Err(Refusal::PlainHttpToPublic),
            Class::Loopback if self.allow_loopback => Ok(()),
            Class::Loopback => Err(Refusal::Loopback),
            Class::Private => {
                let entries = self.private_networks.iter();
                let admitting = entries.filter(|entry| entry.admits(asker, origin.host(), ip));
                match admitting.map(|entry| entry.plain_http || origin.is_tls()).max() {
                    Some(true) => Ok(()),
                    Some(false) => Err(Refusal::PlainHttpToPrivate),
                    None if asker.in_thread => Err(Refusal::PrivateInThread),
                    None => Err(Refusal::Private),
                }
            }
            Class::LinkLocal => Err(Refusal::LinkLocal),
            Class::Metadata => Err(Refusal::Metadata),
            Class::Reserved => Err(Refusal::Reserved),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Refusal::*, *};
    use crate::origin::origin;

    fn rules(
        allow_loopback: bool,
        listener: &str,
        entries: &[(&str, Option<&str>, bool)],
    ) -> Rules {
        let entry = |&(hosts, team, plain_http): &(&str, Option<&str>, bool)| PrivateNetwork {
            hosts: hosts.parse().unwrap(),
            teams: team.map(|team| vec![team.into()]),
            plain_http,
            thread_servers: false,
        };
        let private_networks = entries.iter().map(entry).collect();
        Rules { allow_loopback, own_listener: listener.parse().unwrap(), private_networks }
    }

    /// Each row is a URL, what its host resolves to, and the verdict for the team `red`.
    fn assert_verdicts(rules: &Rules, rows: &[(&str, &str, Option<Refusal>)]) {
        for (url, answers, expected) in rows {
            let ips: Vec<IpAddr> = answers.split(' ').map(|ip| ip.parse().unwrap()).collect();
            let is_local = |ip| ip == IpAddr::from([10, 9, 9, 9]);
            let verdict = rules.vet(
                &Asker { team: "red".into(), in_thread: false },
                &origin(url),
                &ips,
                is_local,
            );
            assert_eq!(verdict.err(), *expected, "{url} at {answers}");
        }
    }

    #[test]
    fn by_default_only_public_https_is_allowed() {
        let rows = [
            ("https://a.example", "1.1.1.1", None),
            ("http://a.example", "1.1.1.1", Some(PlainHttpToPublic)),
            ("https://a.example", "10.0.0.1", Some(Private)),
            ("https://a.example", "127.0.0.1", Some(Loopback)),
            ("http://a.example", "::ffff:127.0.0.1", Some(Loopback)),
        ];
        assert_verdicts(&rules(false, "127.0.0.1:8000", &[]), &rows);
    }

    #[test]
    fn no_entry_opens_what_is_never_allowed() {
        let everything = [("0.0.0.0/0", None, true), ("::/0", None, true), ("example", None, true)];
        let rows = [
            ("https://a.example", "169.254.169.254", Some(Metadata)),
            ("https://a.example", "100.100.100.200", Some(Metadata)),
            ("https://a.example", "fd00:ec2::254", Some(Metadata)),
            ("https://a.example", "fe80::1", Some(LinkLocal)),
            ("https://a.example", "0.0.0.0", Some(Reserved)),
            ("https://a.example", "127.0.0.1", Some(Loopback)),
            ("http://a.example", "1.1.1.1", Some(PlainHttpToPublic)),
            ("http://a.example", "100.100.100.201", None),
        ];
        assert_verdicts(&rules(false, "127.0.0.1:8000", &everything), &rows);
    }

    #[test]
    fn private_networks_open_by_range_suffix_team_and_scheme() {
        let entries = [
            ("10.1.0.0/16", None, false),
            ("10.1.1.0/24", Some("red"), true),
            ("10.2.0.0/16", Some("blue"), true),
            ("corp.example", None, false),
        ];
        let rows = [
            ("https://a.example", "10.1.0.1", None),
            ("https://a.example", "::ffff:10.1.0.1", None),
            ("http://a.example", "10.1.0.1", Some(PlainHttpToPrivate)),
            ("http://a.example", "10.1.1.1", None),
            ("https://a.example", "10.2.0.1", Some(Private)),
            ("https://corp.example", "192.168.0.1", None),
            ("https://A.Corp.example.", "fd12::1", None),
            ("https://notcorp.example", "192.168.0.1", Some(Private)),
            ("https://corp.example.other", "192.168.0.1", Some(Private)),
        ];
        assert_verdicts(&rules(false, "127.0.0.1:8000", &entries), &rows);
    }

    #[test]
    fn an_entry_opens_to_thread_servers_only_if_it_says_so() {
        let entries = [("10.0.0.0/8", None, true), ("10.1.0.0/16", Some("red"), false)];
        let mut rules = rules(false, "127.0.0.1:8000", &entries);
        rules.private_networks[1].thread_servers = true;
        for (team, url, ip, expected) in [
            ("red", "https://a.example", "1.1.1.1", None),
            ("red", "https://a.example", "10.1.0.1", None),
            ("red", "http://a.example", "10.1.0.1", Some(PlainHttpToPrivate)),
            ("red", "https://a.example", "10.2.0.1", Some(PrivateInThread)),
            ("blue", "https://a.example", "10.1.0.1", Some(PrivateInThread)),
        ] {
            let asker = Asker { team: team.into(), in_thread: true };
            let verdict = rules.check(&asker, &origin(url), ip.parse().unwrap());
            assert_eq!(verdict.err(), expected, "{team}: {url} at {ip}");
        }
    }

    #[test]
    fn our_own_listener_is_refused_however_it_is_named() {
        let rows = [
            ("http://localhost:8000", "::1 127.0.0.1", Some(OwnListener)),
            ("http://a.example:8000", "::ffff:127.0.0.1", Some(OwnListener)),
            ("http://a.example:8000", "127.0.0.2", None),
            ("http://localhost:8001", "127.0.0.1", None),
        ];
        assert_verdicts(&rules(true, "127.0.0.1:8000", &[]), &rows);

        let rows = [
            ("http://a.example:8000", "127.0.0.2", Some(OwnListener)),
            ("http://a.example:8000", "10.9.9.9", Some(OwnListener)),
            ("http://a.example:8000", "10.9.9.8", None),
            ("http://a.example:8001", "10.9.9.9", None),
        ];
        for listener in ["0.0.0.0:8000", "[::]:8000"] {
            assert_verdicts(&rules(true, listener, &[("10.0.0.0/8", None, true)]), &rows);
        }
    }
}
