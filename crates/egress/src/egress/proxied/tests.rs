use crate::{
    Egress, EgressError, PrivateNetwork, Proxy, Rules, Stream, network::Network, origin::origin,
    rules::Vetted,
};
use std::{
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpSocket, TcpStream},
};
use toolgate_model::{BoxFuture, TeamId};

const PROXY: &str = "192.168.0.9:3128";
const OPENED: &str = "HTTP/1.0 200 Connection established\r\nProxy-agent: test\r\n\r\n";
const NAMES: [(&str, &str); 6] = [
    ("proxy.corp", "192.168.0.9"),
    ("public.example", "2606:4700::1 1.0.0.1 1.0.0.2"),
    ("mixed.example", "10.0.0.1 1.0.0.1"),
    ("private.example", "10.0.0.1"),
    ("link.example", "169.254.0.1"),
    ("home.example", "127.0.0.1"),
];

/// Leads every dial to the test's own listener, which plays a proxy and dials nothing.
struct Lab {
    listener: SocketAddr,
    dialled: Mutex<Vec<String>>,
    heads: Mutex<Vec<String>>,
}

impl Network for Lab {
    fn lookup<'a>(&'a self, name: &'a str) -> BoxFuture<'a, io::Result<Vec<IpAddr>>> {
        let found = NAMES.iter().find(|(known, _)| *known == name);
        let found = found.map(|(_, ips)| ips.split(' ').map(|ip| ip.parse().unwrap()).collect());
        Box::pin(std::future::ready(found.ok_or_else(|| io::Error::other("no such name"))))
    }

    fn dial(&self, to: Vetted) -> BoxFuture<'_, io::Result<TcpStream>> {
        self.dialled.lock().unwrap().push(to.address().to_string());
        Box::pin(async move { TcpSocket::new_v4()?.connect(self.listener).await })
    }

    fn is_local(&self, _: IpAddr) -> bool {
        false
    }
}

impl Lab {
    fn asked(&self) -> Vec<String> {
        let heads = self.heads.lock().unwrap();
        heads.iter().map(|head| head.split(' ').nth(1).unwrap().to_owned()).collect()
    }
}

/// The proxy gives `replies` in turn, and then opens every tunnel.
async fn proxied(user: &str, by_name: bool, replies: &[&str]) -> (Egress, Arc<Lab>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (dialled, heads) = Default::default();
    let lab = Arc::new(Lab { listener: listener.local_addr().unwrap(), dialled, heads });
    let mut replies: Vec<String> = replies.iter().rev().map(|it| it.to_string()).collect();
    let (record, mut open) = (lab.clone(), Vec::new());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (mut socket, mut head) = (BufReader::new(socket), String::new());
            while socket.read_line(&mut head).await.unwrap_or(0) > 2 {}
            if !head.is_empty() {
                record.heads.lock().unwrap().push(head);
                let reply = replies.pop().unwrap_or(OPENED.into());
                let _ = socket.write_all(reply.as_bytes()).await;
                open.extend((reply == OPENED).then_some(socket));
            }
        }
    });
    let own_listener = ([127, 0, 0, 1], 1).into();
    let rules = Rules { allow_loopback: true, own_listener, private_networks: Vec::new() };
    let url = format!("http://{user}proxy.corp:3128").parse().unwrap();
    let proxy = Proxy::new(Some(&url), Some(&url), "1.0.0.7", by_name);
    (Egress { network: lab.clone(), ..Egress::new(rules).through(proxy) }, lab)
}

async fn connect(egress: &Egress, url: &str) -> Result<Stream, EgressError> {
    egress.connect_before_tls(&TeamId::from("red"), &origin(url)).await
}

fn entry(hosts: &str, team: &str) -> PrivateNetwork {
    let (hosts, teams) = (hosts.parse().unwrap(), Some(vec![team.into()]));
    PrivateNetwork { hosts, teams, plain_http: true, thread_servers: false }
}

#[tokio::test]
async fn the_proxy_is_asked_for_the_addresses_that_passed_until_one_answers() {
    let (egress, lab) = proxied("me:pw@", false, &["HTTP/1.1 503 No\r\n\r\n", ""]).await;
    connect(&egress, "https://public.example").await.unwrap();
    connect(&egress, "https://mixed.example:8443").await.unwrap();
    assert_eq!(lab.asked(), ["1.0.0.1:443", "1.0.0.2:443", "[2606:4700::1]:443", "1.0.0.1:8443"]);
    assert!(lab.heads.lock().unwrap()[0].contains("\r\nProxy-Authorization: Basic bWU6cHc=\r\n"));
    assert_eq!(*lab.dialled.lock().unwrap(), [PROXY; 4]);

    let error = connect(&egress, "https://unknown.example").await.unwrap_err().to_string();
    assert!(error.contains("--proxy-by-name"), "{error}");
}

#[tokio::test]
async fn a_forbidden_target_is_never_asked_of_the_proxy() {
    let always = "https://private.example https://link.example https://10.0.0.1 https://[fe80::1] \
                  http://public.example http://home.example:1 https://proxy.corp:3128";
    let by_name_too = "https://mixed.example http://unknown.example https://intranet \
                       https://db.internal. https://wiki.blue.example";
    for (by_name, urls) in [(false, always), (true, always), (true, by_name_too)] {
        let (egress, lab) = proxied("", by_name, &[]).await;
        egress.set_private_networks(vec![entry("blue.example", "blue")]);
        for url in urls.split(' ') {
            assert!(connect(&egress, url).await.unwrap_err().is_refusal(), "{url}");
            let checked = egress.check(&TeamId::from("red"), &origin(url)).await;
            assert!(checked.unwrap_err().is_refusal(), "{url}");
        }
        assert!(lab.dialled.lock().unwrap().is_empty() && lab.asked().is_empty());
    }
}

#[tokio::test]
async fn loopback_and_exceptions_are_dialled_directly() {
    for by_name in [false, true] {
        let (egress, lab) = proxied("", by_name, &[]).await;
        for url in ["http://home.example:81", "http://[::1]:81", "https://1.0.0.7"] {
            connect(&egress, url).await.unwrap();
        }
        assert_eq!(*lab.dialled.lock().unwrap(), ["127.0.0.1:81", "[::1]:81", "1.0.0.7:443"]);
    }
}

#[tokio::test]
async fn by_name_the_proxy_gets_names_and_a_private_one_lasts_as_long_as_its_entry() {
    let (egress, lab) = proxied("", true, &[]).await;
    egress.set_private_networks(vec![entry("internal", "red"), entry("10.0.0.0/8", "red")]);
    connect(&egress, "https://public.example").await.unwrap();
    connect(&egress, "https://unknown.example").await.unwrap();
    let unresolved = connect(&egress, "http://db.internal").await.unwrap();
    let resolved = connect(&egress, "https://mixed.example").await.unwrap();
    let asked =
        ["public.example:443", "unknown.example:443", "db.internal:80", "mixed.example:443"];
    assert_eq!(lab.asked(), asked);

    egress.set_private_networks(Vec::new());
    for mut stream in [unresolved, resolved] {
        assert_eq!(stream.read_u8().await.unwrap_err().kind(), io::ErrorKind::PermissionDenied);
    }
}

#[tokio::test]
async fn a_refusal_is_explained_and_not_repeated() {
    let endless = format!("HTTP/1.1 200 OK\r\nX: {}", "x".repeat(40_000));
    for (user, by_name, reply, cause) in [
        ("", false, "HTTP/1.1 407 Who\r\n\r\n", "wants a user and password"),
        ("me:hunter2@", false, "HTTP/1.1 407 Who\r\n\r\n", "refused the gateway's user"),
        ("me:hunter2@", false, "HTTP/1.0 401 No\r\n\r\n", "refused the gateway's user"),
        ("", false, "HTTP/1.1 403 hunter2\r\n\r\nhunter2", "--proxy-by-name"),
        ("", true, "HTTP/1.1 502 Bad\r\n\r\n", "answered 502"),
        ("", true, "SSH-2.0\r\n", "not HTTP"),
        ("", true, endless.as_str(), "16 KiB"),
    ] {
        let (egress, lab) = proxied(user, by_name, &[reply]).await;
        let error = connect(&egress, "https://public.example").await.unwrap_err();
        let told = format!("{error} {error:?}");
        assert!(told.contains(cause) && !told.contains("hunter2"), "{told}");
        assert_eq!(lab.asked().len(), 1);
    }
}
