use super::{networks::own_private_address, *};
use crate::api::at;
use std::net::TcpListener;
use toolgate_testkit::{Authority, HttpProxy};

#[tokio::test]
#[ignore = "needs a network interface with a private address"]
async fn a_server_is_called_through_a_proxy_that_is_asked_only_for_what_is_allowed() {
    // It never answers, so only the proxy leads to the server.
    let unanswered = TcpListener::bind((own_private_address(), 0)).unwrap();
    let (address, authority) = (unanswered.local_addr().unwrap(), Authority::generate());
    let host = address.ip().to_string();
    let crm = MockServer::on(Wire::Json).tls_as(&authority, &host);
    let crm = crm.tool(Tool::new("lookup")).start().await;
    let proxy = HttpProxy::before(&crm.url()).await;
    let options = World::options().without_loopback().args(&["--ca-file", "ca.pem"]);
    let mut world = options.clone().env("HTTPS_PROXY", proxy.url_with("mistyped")).prepare().await;
    std::fs::write(world.files().join("ca.pem"), authority.pem()).unwrap();
    world.restart().await;
    let request = json!({"slug": "crm", "url": format!("https://{address}/mcp")});

    refused(&world.post(&at("servers"), request.clone()).await, 422, "address_refused");
    assert!(proxy.asked().is_empty());

    set(&world, json!({"allow_networks": [{"hosts": host}]})).await;
    let denied = world.post(&at("servers"), request.clone()).await;
    assert!(denied.problem().1.contains("refused the gateway's user and password"), "{denied:?}");

    world.options = options.env("https_proxy", proxy.url_with(HttpProxy::PASSWORD));
    world.restart().await;
    world.post(&at("servers"), request).await.ok();
    let client = world.client(&world.agent("bot", &["crm"]).await, MODERN).await;
    assert_eq!(client.call("mcp__crm__lookup", "{}").await.text(), "{}");
    assert!(proxy.asked().iter().all(|line| *line == format!("CONNECT {address} HTTP/1.1")));

    let seen = format!("{} {denied:?} {:?}", world.log(), crm.requests()).to_lowercase();
    assert!(!["mistyped", "word-42", "proxy-authorization"].iter().any(|it| seen.contains(it)));
    unanswered.set_nonblocking(true).unwrap();
    assert!(unanswered.accept().is_err());
}
