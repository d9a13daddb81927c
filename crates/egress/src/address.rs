//! What kind of place an IP address is, after IANA's special-purpose registries.

use ipnet::IpNet;
use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::LazyLock,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Public,
    Private,
    Loopback,
    LinkLocal,
    Metadata,
    /// No server belongs here: multicast, documentation, unassigned and the like.
    Reserved,
}

/// The first match wins, so narrow ranges come before those that hold them.
const RANGES: &[(&str, Class)] = &[
    ("169.254.169.254/32", Class::Metadata),     // most clouds
    ("100.100.100.200/32", Class::Metadata),     // Alibaba
    ("168.63.129.16/32", Class::Metadata),       // Azure's host agent
    ("192.0.0.192/32", Class::Metadata),         // Oracle
    ("fd00:ec2::/64", Class::Metadata),          // AWS, with its pod identity agent
    ("fd20:ce::254/128", Class::Metadata),       // Google
    ("fd00:c1::a9fe:a9fe/128", Class::Metadata), // Oracle
    ("fd00:a9fe:a9fe::1/128", Class::Metadata),  // Akamai
    ("fd00:42::42/128", Class::Metadata),        // Scaleway
    ("169.254.0.0/16", Class::LinkLocal),
    ("fe80::/10", Class::LinkLocal),
    ("127.0.0.0/8", Class::Loopback),
    ("::1/128", Class::Loopback),
    ("10.0.0.0/8", Class::Private),
    ("172.16.0.0/12", Class::Private),
    ("192.168.0.0/16", Class::Private),
    ("100.64.0.0/10", Class::Private), // carrier-grade NAT, and mesh VPNs
    ("198.18.0.0/15", Class::Private), // benchmarking, and VPNs that invent addresses
    ("fc00::/7", Class::Private),
    ("0.0.0.0/8", Class::Reserved), // dialling 0.0.0.0 reaches this machine
    ("192.0.0.0/24", Class::Reserved), // protocol assignments
    ("192.0.2.0/24", Class::Reserved), // documentation
    ("198.51.100.0/24", Class::Reserved), // documentation
    ("203.0.113.0/24", Class::Reserved), // documentation
    ("192.31.196.0/24", Class::Reserved), // AS112
    ("192.175.48.0/24", Class::Reserved), // AS112
    ("192.52.193.0/24", Class::Reserved), // multicast tunnels
    ("192.88.99.0/24", Class::Reserved), // 6to4 relays
    ("224.0.0.0/3", Class::Reserved), // multicast, unassigned and broadcast
    ("2001::/23", Class::Reserved), // protocol assignments, Teredo among them
    ("2001:db8::/32", Class::Reserved), // documentation
    ("3fff::/20", Class::Reserved), // documentation
    ("2620:4f:8000::/48", Class::Reserved), // AS112
    ("0.0.0.0/0", Class::Public),
    ("2000::/3", Class::Public),
];

static TABLE: LazyLock<Vec<(IpNet, Class)>> = LazyLock::new(|| {
    RANGES.iter().map(|(range, class)| (range.parse().expect("a valid range"), *class)).collect()
});

pub(crate) fn classify(ip: IpAddr) -> Class {
    let ip = ip.to_canonical();
    if let IpAddr::V6(ip) = ip
        && let Some(inner) = tunnelled(ip)
    {
        return match classify(inner.into()) {
            // They would be the translator's own network, which nobody listed.
            Class::Private | Class::Loopback => Class::Reserved,
            class => class,
        };
    }
    TABLE.iter().find(|(range, _)| range.contains(&ip)).map_or(Class::Reserved, |(_, class)| *class)
}

/// What a name says about itself, where only a proxy can resolve it.
pub(crate) fn classify_name(name: &str) -> Class {
    const METADATA: [&str; 5] = [
        "metadata",
        "metadata.goog",
        "metadata.google.internal",
        "instance-data",
        "instance-data.ec2.internal",
    ];
    const NEVER_PUBLIC: [&str; 9] =
        ["arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "svc"];
    let name = name.trim_end_matches('.');
    match name.rsplit_once('.') {
        _ if METADATA.contains(&name) => Class::Metadata,
        Some((_, top)) if !NEVER_PUBLIC.contains(&top) => Class::Public,
        _ => Class::Private,
    }
}

/// The IPv4 address that a NAT64 or 6to4 address stands for.
fn tunnelled(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    match ip.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_fall_into_their_classes() {
        let table = [
            (Class::Public, "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0"),
            (Class::Public, "172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255 2001:200::1"),
            (Class::Public, "2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1"),
            (Class::Private, "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.0"),
            (Class::Private, "100.100.100.201 198.19.255.255 fc00::1 fd12::1 ::ffff:10.0.0.1"),
            (Class::Loopback, "127.0.0.1 127.255.255.254 ::1 ::ffff:127.0.0.1"),
            (Class::LinkLocal, "169.254.0.1 169.254.170.2 fe80::1 febf::1 ::ffff:169.254.1.1"),
            (Class::Metadata, "169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192"),
            (Class::Metadata, "fd00:ec2::254 fd00:ec2::23 fd20:ce::254 ::ffff:100.100.100.200"),
            (Class::Metadata, "64:ff9b::169.254.169.254 2002:a9fe:a9fe::1"),
            (Class::Reserved, "0.0.0.0 0.1.2.3 192.0.0.1 192.0.2.1 198.51.100.1 203.0.113.1"),
            (Class::Reserved, "192.88.99.1 224.0.0.1 240.0.0.1 255.255.255.255 ::ffff:0.0.0.0"),
            (Class::Reserved, ":: ::1.1.1.1 ::ffff:0:1.1.1.1 100::1 5f00::1 fec0::1 ff02::1"),
            (Class::Reserved, "2001::1 2001:0:101:101::80ff:fffe 2001:db8::1 3fff::1"),
            (Class::Reserved, "64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1 2002:7f00:1::"),
        ];
        for (class, addresses) in table {
            for address in addresses.split(' ') {
                assert_eq!(classify(address.parse().unwrap()), class, "{address}");
            }
        }
    }

    #[test]
    fn names_fall_into_their_classes() {
        assert_eq!(classify_name("local.example."), Class::Public);
        assert_eq!(["wiki", "db.ns.svc", "nas.home.arpa."].map(classify_name), [Class::Private; 3]);
        assert_eq!(classify_name("metadata.google.internal."), Class::Metadata);
    }

    #[test]
    fn wrapping_an_address_in_ipv6_never_makes_it_public() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let ip = Ipv4Addr::from_bits(random.u32(..));
            let bits = u128::from(ip.to_bits());
            let public = classify(ip.into()) == Class::Public;
            for wrapped in [0xffff << 32 | bits, 0x64_ff9b << 96 | bits, 0x2002 << 112 | bits << 80]
            {
                let wrapped = Ipv6Addr::from_bits(wrapped);
                assert_eq!(classify(wrapped.into()) == Class::Public, public, "{wrapped}");
            }
        }
    }
}
