//! The nginx configuration in the manual, as it is printed.

use super::*;
use crate::world::{ApiReply, PASSWORD};
use std::fs;
use tokio::process::{Child, Command};

const MANUAL: &str = include_str!("../../../docs/serving.md");

/// Only addresses and paths are changed. The first two nodes are down.
fn start_nginx(world: &World, authority: &Authority, port: u16) -> Child {
    let (folder, node) = (world.files(), world.url.replace("http://", ""));
    let example = MANUAL.split("```").find_map(|block| block.strip_prefix("nginx\n")).unwrap();
    let example = example
        .replace("10.0.0.11:8000", "unix:absent")
        .replace("10.0.0.12:8000", "unix:absent")
        .replace("10.0.0.13:8000", &node)
        .replace("listen 443", &format!("listen 127.0.0.1:{port}"))
        .replace("/etc/ssl/tools.example.com", "identity");
    let identity = authority.identity_pem("localhost");
    for name in ["identity.crt", "identity.key"] {
        fs::write(folder.join(name), &identity).unwrap();
    }
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let whole = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}} \
         http {{ access_log off; {temporary} {example} }}"
    );
    fs::write(folder.join("nginx.conf"), whole).unwrap();
    let mut nginx = Command::new("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(&folder).current_dir(&folder);
    nginx.kill_on_drop(true).spawn().unwrap()
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn the_example_carries_large_calls_streams_cookies_and_client_addresses() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (public, authority) = (format!("https://localhost:{port}"), Authority::generate());
    let flags = ["--public-base-url", &public, "--trusted-proxy", "127.0.0.1"];
    let world = World::options().args(&flags).start().await;
    let (_crm, agent) = crm_at(&world, &Gate::default()).await;
    let (client, http) = (world.client(&agent, MODERN).await, trusting(&authority));
    let mut nginx = start_nginx(&world, &authority, port);
    eventually("nginx to start", || {
        assert_eq!(nginx.try_wait().unwrap(), None);
        async { http.get(format!("{public}/readyz")).send().await.ok() }
    })
    .await;
    let post = |it: Outgoing| http.post(format!("{public}/mcp")).headers(it.headers).body(it.body);

    let large = "x".repeat(3 << 20);
    let call = client.prepare_call("mcp__crm__lookup", json!({"text": large}));
    assert!(ApiReply::of(post(call)).await.text.contains(&large));
    let mut stream = post(listening(&client)).send().await.unwrap();
    let first = within("an event", stream.chunk()).await.unwrap().unwrap();
    assert!(String::from_utf8_lossy(&first).contains("subscriptions/acknowledged"));
    let challenge = ApiReply::of(post(listening(&client).without("authorization"))).await;
    assert!(challenge.headers["www-authenticate"].to_str().unwrap().contains(&public));

    let credentials = json!({"email": world.person("ann", &[]).await.email, "password": PASSWORD});
    let sign_in = |origin: &str| {
        let request = http.post(format!("{public}/api/v1/sessions")).json(&credentials);
        ApiReply::of(request.header("origin", origin).header("x-forwarded-for", "192.0.2.7"))
    };
    assert_eq!(sign_in("https://elsewhere.example").await.status, 403);
    assert!(sign_in(&public).await.headers["set-cookie"].to_str().unwrap().ends_with("; Secure"));
    // The client's own address is the trusted one here, so what it says is believed.
    assert_eq!(world.get("/audit?limit=1").await.ok()["items"][0]["source"], "192.0.2.7");
}
