use super::*;
use crate::origin::origin;
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use std::{future::pending, net::SocketAddr, sync::Mutex};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket},
};
use tokio_rustls::TlsAcceptor;
use toolgate_model::{BoxFuture, TeamId};

const CLOSED: &str = "1.0.0.1";
const SILENT: &str = "1.0.0.2";
const OPEN: &str = "1.0.0.3";

/// Gives one scripted answer for each lookup, and leads every dial to the test's own listener.
struct FakeNetwork {
    answers: Mutex<Vec<Vec<&'static str>>>,
    dialled: Mutex<Vec<String>>,
    listener: SocketAddr,
}

impl Network for FakeNetwork {
    fn lookup<'a>(&'a self, _: &'a str) -> BoxFuture<'a, io::Result<Vec<IpAddr>>> {
        let Some(answer) = self.answers.lock().unwrap().pop() else { return Box::pin(pending()) };
        Box::pin(async move { Ok(answer.iter().map(|ip| ip.parse().unwrap()).collect()) })
    }

    fn dial(&self, to: Vetted) -> BoxFuture<'_, io::Result<TcpStream>> {
        let ip = to.address().ip().to_string();
        self.dialled.lock().unwrap().push(ip.clone());
        Box::pin(async move {
            match ip.as_str() {
                CLOSED => Err(io::ErrorKind::ConnectionRefused.into()),
                SILENT => pending().await,
                _ => TcpSocket::new_v4()?.connect(self.listener).await,
            }
        })
    }

    fn is_local(&self, _: IpAddr) -> bool {
        false
    }
}

fn rules(allow_loopback: bool) -> Rules {
    Rules { allow_loopback, own_listener: ([127, 0, 0, 1], 1).into(), private_networks: Vec::new() }
}

/// A guard whose dials end at an https server for `a.example`, which sends its ALPN protocol.
async fn guarded(answers: &[&[&'static str]]) -> (Egress, Arc<FakeNetwork>) {
    let identity = rcgen::generate_simple_self_signed(["a.example".to_owned()]).unwrap();
    let key = PrivateKeyDer::try_from(identity.signing_key.serialize_der()).unwrap();
    let chain = vec![identity.cert.der().clone()];
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain.clone(), key)
        .unwrap();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let network = Arc::new(FakeNetwork {
        answers: Mutex::new(answers.iter().rev().map(|answer| answer.to_vec()).collect()),
        dialled: Mutex::default(),
        listener: listener.local_addr().unwrap(),
    });
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            if let Ok(mut stream) = acceptor.accept(socket).await {
                let protocol = stream.get_ref().1.alpn_protocol().unwrap().to_vec();
                let _ = stream.write_all(&protocol).await;
                let _ = stream.shutdown().await;
            }
        }
    });
    let rules = watch::Sender::new(rules(false));
    (Egress { rules, network: network.clone(), tls: Tls::trusting(chain), proxy: None }, network)
}

async fn connect(egress: &Egress, url: &str) -> Result<Stream, EgressError> {
    egress.connect(&TeamId::from("red"), &origin(url)).await
}

#[tokio::test]
async fn only_vetted_addresses_are_dialled_until_one_answers() {
    let answer = ["169.254.169.254", CLOSED, "10.0.0.1", SILENT, OPEN];
    let (egress, network) = guarded(&[&answer]).await;
    let mut protocol = String::new();
    let mut stream = connect(&egress, "https://a.example").await.unwrap();
    stream.read_to_string(&mut protocol).await.unwrap();
    assert_eq!(protocol, "http/1.1");
    assert_eq!(*network.dialled.lock().unwrap(), [CLOSED, SILENT, OPEN]);
}

#[tokio::test]
async fn a_name_that_turns_private_is_refused_on_the_next_connection() {
    let (egress, network) = guarded(&[&[OPEN], &["127.0.0.1"]]).await;
    connect(&egress, "https://a.example").await.unwrap();
    let error = connect(&egress, "https://a.example").await.unwrap_err();
    assert!(error.is_refusal() && error.to_string().contains("--allow-loopback"), "{error}");
    assert_eq!(*network.dialled.lock().unwrap(), [OPEN]);
}

#[tokio::test]
async fn literal_addresses_follow_the_current_list_of_private_networks() {
    let (egress, network) = guarded(&[]).await;
    let hosts = "10.0.0.0/8".parse().unwrap();
    egress.set_private_networks(vec![PrivateNetwork {
        hosts,
        teams: None,
        plain_http: true,
        thread_servers: false,
    }]);
    connect(&egress, "http://10.0.0.1").await.unwrap();
    egress.set_private_networks(Vec::new());
    assert!(connect(&egress, "http://10.0.0.1").await.unwrap_err().is_refusal());
    assert_eq!(*network.dialled.lock().unwrap(), ["10.0.0.1"]);
}

#[tokio::test]
async fn an_open_connection_ends_when_its_own_address_is_no_longer_allowed() {
    let (egress, _) = guarded(&[&["10.1.0.1"], &["10.0.0.1"]]).await;
    let entry = |hosts: &str, team: &str| PrivateNetwork {
        hosts: hosts.parse().unwrap(),
        teams: Some(vec![team.into()]),
        plain_http: true,
        thread_servers: false,
    };
    egress.set_private_networks(vec![entry("10.0.0.0/8", "red")]);
    let mut kept = connect(&egress, "https://a.example").await.unwrap();
    let mut silent = connect(&egress, "http://a.example").await.unwrap();
    let waiting = tokio::spawn(async move { (silent.read_u8().await, silent.write_u8(0).await) });
    tokio::task::yield_now().await;

    egress.set_private_networks(vec![entry("10.0.0.0/8", "blue"), entry("10.1.0.0/16", "red")]);
    let (read, written) = waiting.await.unwrap();
    for error in [read.unwrap_err(), written.unwrap_err()] {
        assert!(error.to_string().contains("toolgate settings set --allow-network"), "{error}");
    }
    assert_eq!(kept.read_u8().await.unwrap(), b'h');
}

#[tokio::test]
async fn certificates_must_be_trusted_and_match_the_host() {
    let (mut egress, _) = guarded(&[&[OPEN], &[OPEN]]).await;
    let error = connect(&egress, "https://b.example").await.unwrap_err();
    assert!(error.to_string().contains("valid certificate for this host name"), "{error}");

    let mut other = rcgen::CertificateParams::default();
    other.distinguished_name.push(rcgen::DnType::CommonName, "another authority");
    let other = other.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap();
    egress.tls = Tls::trusting(vec![other.der().clone()]);
    let error = connect(&egress, "https://a.example").await.unwrap_err();
    assert!(!error.is_refusal() && error.to_string().contains("--ca-file"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn every_step_gives_up() {
    let (egress, _) = guarded(&[&[SILENT]]).await;
    let dial = connect(&egress, "https://a.example").await.unwrap_err();
    let lookup = connect(&egress, "https://a.example").await.unwrap_err();

    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = std::net::TcpStream::connect(mute.local_addr().unwrap()).unwrap();
    socket.set_nonblocking(true).unwrap();
    let socket = TcpStream::from_std(socket).unwrap();
    let handshake = egress.tls.handshake(&origin("https://a.example"), socket).await.unwrap_err();

    for (error, step) in [(dial, "connect"), (lookup, "address"), (handshake, "TLS")] {
        let message = error.to_string();
        assert!(message.contains(step) && message.contains("no answer within 10 s"), "{message}");
    }
}

#[tokio::test]
async fn the_real_dialer_reaches_an_allowed_listener_without_delaying_writes() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let stream = connect(&Egress::new(rules(true)), &url).await.unwrap();
    assert!(matches!(stream.0, Kind::Plain(socket) if socket.nodelay().unwrap()));
}
