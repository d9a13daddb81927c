use super::*;
use toolgate_testkit::{Authority, HttpProxy, MockServer, Tool, Wire};

#[tokio::test]
async fn a_server_gets_the_gateways_proxy_and_authorities() {
    let (added, earlier) = (Authority::generate(), Authority::generate());
    let site = MockServer::on(Wire::Json).tls(&added).tool(Tool::new("echo")).start().await;
    let proxy = HttpProxy::before(&site.url()).await.url_with(HttpProxy::PASSWORD);
    let mut world = World::options().prepare().await;
    world.options = World::options()
        .env("TOOLGATE_PROXY", &proxy)
        .env("NO_PROXY", "corp.example")
        .env("TOOLGATE_CA_FILE", file(&world, "ca.pem", &added.pem()))
        .env("NODE_EXTRA_CA_CERTS", file(&world, "node.pem", &earlier.identity_pem("a.example")));
    world.restart().await;
    let shell = Shell::add(&world, &[], json!({})).await;

    let variables = shell.run("echo $https_proxy $NO_PROXY").await;
    assert_eq!(variables.trim(), format!("{proxy} corp.example,localhost,127.0.0.1"));
    let bundle = shell.run("cat $NODE_EXTRA_CA_CERTS").await;
    let kept = fs::read_to_string(world.files().join("node.pem")).unwrap();
    assert!(bundle.contains(&added.pem()) && bundle.contains(kept.lines().nth(1).unwrap()));
    assert!(!bundle.contains("PRIVATE KEY"));
    let port = url::Url::parse(&site.url()).unwrap().port().unwrap();
    let handshake = format!(
        "python3 -c 'import socket, ssl; c = ssl.create_default_context(); c.check_hostname = False; \
         c.verify_flags = 0; c.wrap_socket(socket.create_connection((\"127.0.0.1\", {port}))); print(1)'"
    );
    assert_eq!(shell.run(&handshake).await.trim(), "1");
}
