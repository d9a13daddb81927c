//! What someone between two nodes can see and do.

use super::*;
use crate::serving::trusting;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
};
use toolgate_testkit::Authority;

const PRIVATE: &str = "what only the agent and its server know";

type Recording = Arc<Mutex<Vec<u8>>>;

async fn connect(url: &str) -> TcpStream {
    let address = url.trim_start_matches("http://").parse().unwrap();
    TcpSocket::new_v4().unwrap().connect(address).await.unwrap()
}

async fn copy(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin, seen: Recording) {
    let mut buffer = [0; 4096];
    while let Ok(size @ 1..) = from.read(&mut buffer).await {
        seen.lock().unwrap().extend(&buffer[..size]);
        to.write_all(&buffer[..size]).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn forwarding_shows_nothing_and_can_be_neither_replayed_nor_forged() {
    let tap = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let node_url = format!("http://{}", tap.local_addr().unwrap());
    let mut world = World::options().args(&["--node-url", &node_url]).start().await;
    let crm = world.serve_on(Wire::Stdio, "crm", [Tool::new("pay")]).await;
    let client = world.client(&world.agent("bot", &["crm"]).await, LEGACY).await;
    client.call("mcp__crm__pay", "{}").await.text();
    world.options = World::options();
    let other = node(&world).await;
    let (sent, received) = (Recording::default(), Recording::default());
    let (holder, recordings) = (connect(&world.url).await, (sent.clone(), received.clone()));
    tokio::spawn(async move {
        let (near, far) = (tap.accept().await.unwrap().0.into_split(), holder.into_split());
        tokio::join!(copy(near.0, far.1, recordings.0), copy(far.0, near.1, recordings.1));
    });

    let answer = via(&other, &client).call("mcp__crm__pay", json!({"note": PRIVATE})).await;

    assert!(answer.mentions(PRIVATE));
    let [sent, received] =
        [sent, received].map(|it| String::from_utf8(it.lock().unwrap().clone()).unwrap());
    for hidden in
        [PRIVATE, "mcp__crm__pay", client.key.as_ref().unwrap(), client.session.as_ref().unwrap()]
    {
        assert!(!sent.contains(hidden) && !received.contains(hidden), "{hidden}");
    }

    let (head, body) = sent.split_once("\r\n\r\n").unwrap();
    let ticket = head.lines().find_map(|line| line.strip_prefix("toolgate-ticket: ")).unwrap();
    let post = |url: &str, ticket: &str| {
        let mut forger = client.clone();
        forger.url = format!("{url}/_toolgate/forward");
        forger.bare(Method::POST).header("toolgate-ticket", ticket).body(body).send()
    };
    assert_eq!(post(&world.url, ticket).await.status, 200, "the ticket only earns a new challenge");
    assert_eq!(post(&other.url, ticket).await.error()["data"]["code"], "wrong_node");
    for forged in ["", &ticket[1..], client.session.as_ref().unwrap()] {
        assert_eq!(post(&world.url, forged).await.error()["data"]["code"], "not_a_node");
    }
    assert_eq!(crm.tool_calls().len(), 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_with_tls_is_reached_whatever_its_certificate_names() {
    let (mut world, _crm, bot) = World::with_crm(Wire::Stdio, [counter()]).await;
    let authority = Authority::generate();
    std::fs::write(world.files().join("identity.pem"), authority.identity_pem("localhost"))
        .unwrap();
    world.options = World::options().args(&["--tls-cert", "identity.pem"]);
    let (secure, client) = (node(&world).await, world.client(&bot, MODERN).await);
    let count = client.prepare_call("mcp__crm__count", "{}");
    let direct = trusting(&authority).post(format!("{}/mcp", secure.url));
    direct.headers(count.headers.clone()).body(count.body.clone()).send().await.unwrap();

    assert_eq!(count.send().await.text(), "2");
}
