//! A corporate proxy and a private authority. `layers::proxy` has a call through the proxy.

use crate::world::{World, run};
use serde_json::json;
use std::fs;
use toolgate_testkit::{Authority, HttpProxy, MockServer, Tool, Wire};

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "macOS takes its roots from the keychain")]
async fn the_ca_file_adds_to_the_systems_authorities_and_loopback_takes_no_proxy() {
    let [system, private, unknown] = [(); 3].map(|()| Authority::generate());
    let signed_by = |authority| MockServer::on(Wire::Json).tls(authority).tool(Tool::new("echo"));
    let (public, inhouse) = (signed_by(&system).start().await, signed_by(&private).start().await);
    let proxy = HttpProxy::before(&public.url()).await;
    let options = World::options().env("SSL_CERT_FILE", "system.pem");
    let options = options.env("HTTPS_PROXY", proxy.url_with(HttpProxy::PASSWORD));
    let mut world = options.args(&["--ca-file", "ca.pem"]).prepare().await;
    let from_windows = format!("\u{feff}{}", private.pem().replace('\n', "\r\n"));
    fs::write(world.files().join("system.pem"), system.pem()).unwrap();
    fs::write(world.files().join("ca.pem"), from_windows).unwrap();
    world.restart().await;

    world.add_server("public", &public).await;
    world.add_server("inhouse", &inhouse).await;
    world.cli(&["scan", &inhouse.url(), "--ca-file", "ca.pem"]).await.ok();
    let refused =
        world.try_add_server("other", &signed_by(&unknown).start().await, json!({})).await;
    assert!(refused.problem().1.contains("--ca-file"), "{refused:?}");

    assert!(proxy.asked().is_empty());
    assert!(world.log().contains("use a proxy") && !world.log().contains("word-42"));
}

#[tokio::test]
async fn a_bad_setting_stops_the_start_without_showing_a_password() {
    let mut world = World::options().prepare().await;
    let url = "http://me:hunter2@proxy.invalid:3128";
    for (options, cause) in [
        (World::options().args(&["--proxy", url]), "Put the URL in TOOLGATE_PROXY"),
        (World::options().env("TOOLGATE_PROXY", url.replace("2@", "2#@")), "percent-encoded"),
        (
            World::options().env("https_proxy", url.replace("http", "socks5")),
            "https_proxy must start",
        ),
        (World::options().args(&["--ca-file", "missing.pem"]), "missing.pem can't be read"),
    ] {
        world.options = options;
        let error = run(world.serve_command(), "").await.failed();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
    assert!(!world.data_dir().exists());

    world.options =
        World::options().env("HTTPS_PROXY", "socks5://x.invalid").args(&["--proxy", "none"]);
    world.restart().await;
}

#[tokio::test]
async fn a_socks_proxy_for_all_programs_is_passed_over_with_a_warning() {
    let world = World::options().env("all_proxy", "socks5h://me:hunter2@x.invalid").start().await;
    for said in [world.cli(&["doctor"]).await.ok(), world.log()] {
        assert!(said.contains("names a SOCKS proxy") && !said.contains("hunter2"), "{said}");
    }
}
