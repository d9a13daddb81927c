//! TLS on the listener.

use super::*;
use crate::{
    connect::Piped,
    demo::{paste, printed},
    world::run,
};
use std::{fs, path::Path};
use tokio::process::Command;

/// A world that is yet to be started, with `identity.pem` as its certificate and key.
async fn prepared(authority: &Authority, flags: &[&str]) -> World {
    let options = World::options().args(&["--tls-cert", "identity.pem"]).args(flags);
    let world = options.prepare().await;
    fs::write(world.files().join("identity.pem"), authority.identity_pem("localhost")).unwrap();
    fs::write(world.files().join("authority.pem"), authority.pem()).unwrap();
    world
}

async fn is_trusted_by(world: &World, authority: &Authority) -> bool {
    trusting(authority).get(format!("{}/healthz", world.url)).send().await.is_ok()
}

async fn openssl(folder: &Path, arguments: &str) {
    let mut command = Command::new("openssl");
    command.args(arguments.split(' ')).current_dir(folder);
    run(command, "").await.ok();
}

#[tokio::test]
#[cfg_attr(target_os = "macos", ignore = "macOS takes its roots from the keychain")]
async fn the_demo_the_commands_and_connect_work_over_https_and_plain_http_is_told_so() {
    let authority = Authority::generate();
    let mut world = prepared(&authority, &["--demo", "--client-timeout", "2"]).await;
    world.restart().await;
    assert!(world.url.starts_with("https://localhost:"), "{}", world.url);
    let stalled_handshake = Raw::sending(&world, &[22, 3, 1]).await;
    let roots = world.files().join("authority.pem");
    let trust = format!("export SSL_CERT_FILE={0} CURL_CA_BUNDLE={0}; ", roots.display());

    let called = paste(&(trust.clone() + &printed(&world, "curl ").await)).await;
    assert!(called.contains("Welcome to Toolgate"), "{called}");
    assert!(world.cli(&["server", "list"]).await.failed().contains("SSL_CERT_FILE"));
    let trusted = |arguments: &[&str]| {
        let mut command = world.cli_command(arguments);
        command.env("SSL_CERT_FILE", &roots);
        command
    };
    let create = trusted(&["agent", "create", "bot", "--server", "notes", "--json"]);
    let agent = run(create, "").await.json();
    assert_eq!(agent["url"], format!("{}/mcp", world.url));
    let mut connect = trusted(&["connect", agent["url"].as_str().unwrap()]);
    connect.env("TOOLGATE_KEY", agent["key"].as_str().unwrap());
    let mut piped = Piped::start(connect, LEGACY).await;
    piped.call(7, "mcp__notes__list_notes", "{}").await;
    assert!(piped.text(7).await.contains("Welcome to Toolgate"));

    let mut plain = world.cli_command(&["server", "list"]);
    plain.env("TOOLGATE_URL", world.url.replace("https:", "http:"));
    assert!(run(plain, "").await.failed().contains("https_required"));
    assert!(Raw::sending(&world, PROBE).await.reply().await.starts_with("HTTP/1.1 200"));
    stalled_handshake.closed().await;
}

#[tokio::test]
async fn a_new_certificate_is_taken_up_and_a_broken_one_is_not() {
    let [first, second, third] = [(); 3].map(|()| Authority::generate());
    let mut world = prepared(&first, &[]).await;
    world.restart().await;
    let replace = |text: &str| fs::write(world.files().join("identity.pem"), text).unwrap();

    replace(&second.identity_pem("localhost")[..300]);
    signal(&world, Signal::HUP);
    logs(&world, "The earlier certificate stays in use").await;
    assert!(is_trusted_by(&world, &first).await);

    // A BOM, CRLF, an indent, no last newline, and the authority before the server.
    let joined = format!("{}\u{feff}{}", second.pem().trim(), second.identity_pem("localhost"));
    replace(&format!("\u{feff}{}", joined.replace('\n', " \r\n  ")));
    signal(&world, Signal::HUP);
    logs(&world, "reloaded the TLS certificate").await;
    assert!(is_trusted_by(&world, &second).await && !is_trusted_by(&world, &first).await);

    replace(&third.identity_pem("localhost"));
    eventually("a reload", || async { is_trusted_by(&world, &third).await.then_some(()) }).await;
}

#[tokio::test]
async fn keys_are_read_as_openssl_writes_them_and_unusable_ones_are_explained() {
    let mut world = prepared(&Authority::generate(), &[]).await;
    let folder = world.files();
    for arguments in [
        "genrsa -traditional -out pkcs1.key 2048",
        "ecparam -genkey -name prime256v1 -out sec1.key",
        "req -x509 -subj /CN=a -addext subjectAltName=DNS:localhost -key pkcs1.key -out pkcs1.crt",
        "req -x509 -subj /CN=a -addext subjectAltName=DNS:localhost -key sec1.key -out sec1.crt",
        "pkey -in sec1.key -aes128 -passout pass:secret -out locked8.key",
        "ec -in sec1.key -aes128 -passout pass:secret -out locked1.key",
        "x509 -in sec1.crt -outform der -out sec1.der",
    ] {
        openssl(&folder, arguments).await;
    }
    let with = |chain, key| World::options().args(&["--tls-cert", chain, "--tls-key", key]);

    for (chain, key, cause) in [
        ("sec1.crt", "locked8.key", "locked8.key for TLS: the key is encrypted"),
        ("sec1.crt", "locked1.key", "the key is encrypted"),
        ("sec1.crt", "pkcs1.key", "does not belong to the certificate in sec1.crt"),
        ("sec1.crt", "sec1.crt", "holds no private key"),
        ("sec1.key", "sec1.crt", "no `BEGIN CERTIFICATE` line"),
        ("sec1.der", "sec1.key", "not PEM text"),
        ("absent.crt", "sec1.key", "absent.crt for TLS: No such file"),
    ] {
        world.options = with(chain, key);
        let said = run(world.serve_command(), "").await.failed();
        assert!(said.contains(cause), "{said}");
    }
    for (chain, key) in [("pkcs1.crt", "pkcs1.key"), ("sec1.crt", "sec1.key")] {
        world.options = with(chain, key);
        world.restart().await;
        let mut curl = Command::new("curl");
        curl.args(["-sS", "--noproxy", "*", "--cacert", chain, &format!("{}/healthz", world.url)]);
        curl.current_dir(&folder);
        assert_eq!(run(curl, "").await.ok(), "ok\n");
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn no_stdio_server_is_let_near_the_key() {
    let authority = Authority::generate();
    let mut world = prepared(&authority, &[]).await;
    world.restart().await;
    let folder = world.files().display().to_string();
    let mut add =
        world.cli_command(&["server", "add", "cat", "--allow-path", &folder, "--", "cat"]);
    add.env("SSL_CERT_FILE", "authority.pem");

    let said = run(add, "").await.failed();

    assert!(said.contains("the gateway's key") && said.contains("identity.pem"), "{said}");
}
