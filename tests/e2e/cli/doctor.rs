use crate::{
    api::at,
    world::{World, run},
};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};
use tokio::net::TcpSocket;
use toolgate_testkit::{Authority, MODERN, MockServer, Receiver, Tool, Wire, eventually};

struct Report(Vec<Value>);

impl Report {
    async fn of(world: &World, variables: &[(&str, &str)]) -> Self {
        let mut command = world.cli_command(&["doctor", "--json"]);
        command.envs(world.database.url().map(|url| ("TOOLGATE_DATABASE_URL", url)));
        command.env("TOOLGATE_LISTEN", "127.0.0.1:0").envs(variables.iter().copied());
        let output = run(command, "").await;
        let lines = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
        let report = Self(lines.collect());
        assert_eq!(output.status.success(), report.faults().is_empty(), "{output:#?}");
        report
    }

    fn faults(&self) -> Vec<&str> {
        let faults = self.0.iter().filter(|each| each["level"] == "fault");
        faults.map(|each| each["check"].as_str().unwrap()).collect()
    }

    fn has(&self, check: &str, level: &str, words: &str) -> bool {
        let fits = |it: &Value| it["check"] == check && it["level"] == level;
        self.0.iter().any(|each| fits(each) && each.to_string().contains(words))
    }

    #[track_caller]
    fn expect(&self, check: &str, level: &str, words: &str) -> &Self {
        assert!(self.has(check, level, words), "no {check} {level} {words}: {:#?}", self.0);
        self
    }
}

/// Aims the world's commands at a port of the test's own, where nothing listens.
fn silence(world: &mut World) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    world.url = format!("http://{}", socket.local_addr().unwrap());
    socket
}

fn contents(world: &World) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let files = fs::read_dir(world.data_dir()).unwrap().map(|entry| entry.unwrap().path());
    files.map(|file| (file.clone(), fs::read(file).ok())).collect()
}

#[tokio::test]
async fn a_fresh_installation_passes_and_what_goes_wrong_later_is_named() {
    let world = World::start().await;
    let shown = world.cli(&["doctor"]).await.ok();
    assert!(shown.contains("no platform admin") && shown.contains("Found no fault"), "{shown}");

    let changing = world.serve("changing", [Tool::new("old")]).await;
    changing.set_tools([Tool::new("new")]);
    world.server_action("changing", "sync").await;
    let gone = world.serve("gone", [Tool::new("echo")]).await;
    let client = world.client(&world.agent("bot", &["gone"]).await, MODERN).await;
    gone.stop().await;
    client.call("mcp__gone__echo", "{}").await.failure_code();
    let local = MockServer::on(Wire::Stdio).tool(Tool::new("echo")).start().await;
    let (mut command, runtime) = (local.command(), world.files().join("runtime"));
    let script = format!("#!/bin/sh\nexec {} \"$@\"\n", command[0]);
    fs::write(world.files().join("script"), script).unwrap();
    fs::set_permissions(world.files().join("script"), Permissions::from_mode(0o755)).unwrap();
    symlink("script", &runtime).unwrap();
    command[0] = runtime.to_str().unwrap().to_owned();
    world.try_add("local", json!({"command": command, "confined": false})).await.ok();
    fs::remove_file(runtime).unwrap();
    let receiver = Receiver::start().await;
    receiver.answer(410, &[]);
    world.post(&at("webhooks"), json!({"name": "ops", "url": receiver.url()})).await.ok();
    world.post(&at("webhooks/ops/test"), json!({})).await;
    fs::set_permissions(world.data_dir().join("master-key"), Permissions::from_mode(0o644))
        .unwrap();

    let report = eventually("the webhook and the server to fail", || async {
        let report = Report::of(&world, &[]).await;
        let failed = [("webhooks", "default/ops"), ("servers_down", "default/gone")];
        failed.iter().all(|(check, name)| report.has(check, "warning", name)).then_some(report)
    })
    .await;
    report.expect("servers_review", "warning", "default/changing");
    report.expect("file_modes", "warning", "chmod 600").expect("audit_log", "ok", "intact");
    assert_eq!(report.expect("runtimes", "fault", "default/local").faults(), ["runtimes"]);
    assert_eq!(report.has("nodes", "ok", "1 node"), world.database.url().is_some());
    assert_eq!(report.has("clock", "ok", ""), world.database.url().is_some());

    Report::of(&world, &[("TOOLGATE_TOKEN", "tgo_wrong")]).await.expect(
        "api",
        "fault",
        "TOOLGATE_TOKEN",
    );
}

#[tokio::test]
async fn the_public_url_must_lead_to_this_installation_and_gets_no_token() {
    let (mut first, stranger) = (World::start().await, Receiver::start().await);
    let second = World::options().args(&["--public-base-url", &first.url]).start().await;
    Report::of(&second, &[]).await.expect("public_route", "fault", "another installation");

    first.keep_port();
    let options = first.options.clone();
    first.options = options.clone().env("PUBLIC_BASE_URL", &first.url);
    first.restart().await;
    Report::of(&first, &[]).await.expect("public_route", "ok", "this installation");

    let origin = url::Url::parse(&stranger.url()).unwrap().origin().ascii_serialization();
    first.options = options.env("PUBLIC_BASE_URL", origin);
    first.restart().await;
    Report::of(&first, &[]).await.expect("public_route", "fault", "not as Toolgate");
    assert!(!stranger.post(0).await.headers.contains_key("authorization"));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux reads SSL_CERT_FILE")]
async fn certificates_are_checked_and_an_untrusted_one_is_not_taken_for_a_stopped_gateway() {
    let authority = Authority::generate();
    let mut world = World::options().args(&["--tls-cert", "own.pem"]).prepare().await;
    fs::write(world.files().join("own.pem"), authority.identity_pem("127.0.0.1")).unwrap();
    fs::write(world.files().join("ca.pem"), authority.pem()).unwrap();
    world.restart().await;
    world.keep_port();
    world.options = world.options.clone().env("PUBLIC_BASE_URL", &world.url);
    world.restart().await;

    Report::of(&world, &[]).await.expect("gateway", "fault", "SSL_CERT_FILE");
    let report = Report::of(&world, &[("SSL_CERT_FILE", "ca.pem")]).await;
    report.expect("certificate", "ok", "valid until").expect("public_certificate", "ok", "until");
}

#[tokio::test]
async fn without_a_gateway_it_says_what_would_stop_one_and_touches_nothing() {
    let mut world = World::options().prepare().await;
    let _port = silence(&mut world);
    assert_eq!(Report::of(&world, &[]).await.faults(), ["gateway"]);
    assert!(!world.data_dir().exists());

    for is_killed in [true, false] {
        world.restart().await;
        let (running_at, _port) = (world.url.replace("http://", ""), silence(&mut world));
        Report::of(&world, &[("TOOLGATE_LISTEN", &running_at)])
            .await
            .expect("port", "fault", "--listen");
        match is_killed {
            true => world.kill(),
            false => assert!(world.stop().await.success()),
        }
        let before = contents(&world);
        let report = Report::of(&world, &[]).await;
        assert_eq!(report.expect("master_key", "ok", "opens").faults(), ["gateway"]);
        let other_key = "0123456789abcdef".repeat(4);
        let report = Report::of(&world, &[("TOOLGATE_MASTER_KEY", &other_key)]).await;
        report.expect("master_key", "fault", "master key");
        assert!(contents(&world) == before, "the data directory changed");
    }

    let _port = silence(&mut world);
    Report::of(&world, &[("TOOLGATE_WORKERS", "many")]).await.expect(
        "settings",
        "fault",
        "--workers",
    );
    fs::remove_file(world.data_dir().join("master-key")).unwrap();
    Report::of(&world, &[]).await.expect("master_key", "fault", "missing");
    assert!(!world.data_dir().join("master-key").exists());
}

/// Runs its arguments with `openat2` answering ENOSYS, as under systemd's `RestrictSUIDSGID`.
#[cfg(target_os = "linux")]
const WITHOUT_OPENAT2: &str = r#"
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 437), (0x06, 0, 0, 0x50000 + 38), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, word(1), word(0), word(0), word(0)) == 0
assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"#;

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_blocked_openat2_is_named() {
    let mut world = World::options().prepare().await;
    let _socket = silence(&mut world);
    let (doctor, mut command) = (world.cli_command(&[]), tokio::process::Command::new("python3"));
    let variables = doctor.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
    command.env_clear().envs(variables).env("TOOLGATE_LISTEN", "127.0.0.1:0");
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.args(["-c", WITHOUT_OPENAT2]).arg(doctor.as_std().get_program()).arg("doctor");
    let output = run(command, "").await;
    assert!(output.stdout.contains("openat2 is blocked"), "{output:#?}");
}
