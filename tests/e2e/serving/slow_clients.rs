//! Clients that send nothing, trickle or never read.

use super::*;
use toolgate_testkit::Reply;

#[tokio::test]
async fn idle_trickling_and_unread_connections_are_closed_and_working_ones_are_not() {
    const LARGE: usize = 12 << 20;
    let flags = ["--client-timeout", "1", "--drain-time", "600"];
    let (mut world, gate) = (World::options().args(&flags).start().await, Gate::default());
    let large = Tool::new("large").replies(Reply::text("x".repeat(LARGE)));
    let _crm = world.serve("crm", [large, Tool::new("slow").held_at(&gate)]).await;
    let client = world.client(&world.agent("bot", &["crm"]).await, MODERN).await;
    let slow = tokio::spawn(client.prepare_call("mcp__crm__slow", "{}").send());
    let stream = listening(&client).open().await.unwrap();
    gate.reached_by(1).await;
    let call = bytes_of(&client.prepare_call("mcp__crm__large", "{}"));
    let (mut unread, silent) = (Raw::sending(&world, &call).await, Raw::to(&world).await);
    let mut idle = Raw::sending(&world, PROBE).await;
    idle.reply().await;

    let mut trickle = Raw::sending(&world, b"GET /healthz HTTP/1.1\r\nx: ").await.0.into_inner();
    while within("room to write", trickle.write_all(b"x")).await.is_ok() {
        let is_closed = async { trickle.read(&mut [0]).await.unwrap_or(0) == 0 };
        if tokio::time::timeout(std::time::Duration::from_millis(50), is_closed).await == Ok(true) {
            break;
        }
    }
    assert_eq!((silent.closed().await, idle.closed().await), (0, 0));
    gate.release();
    assert_eq!(slow.await.unwrap().text(), "{}");
    assert!(unread.head().await.starts_with("HTTP/1.1 200"));

    // Only the time-out on writing lets this stop end.
    assert!(world.stop().await.success());
    assert!(unread.closed().await < LARGE);
    stream.finish().await.unwrap().result();
}

#[tokio::test]
async fn at_the_cap_idle_connections_make_way_and_probes_are_answered_among_busy_ones() {
    let flags = ["--max-connections", "16", "--max-calls", "100"];
    let (world, gate) = (World::options().args(&flags).start().await, Gate::default());
    let (_crm, agent) = crm_at(&world, &gate).await;
    let client = world.client(&agent, MODERN).await;
    let slow = bytes_of(&client.prepare_call("mcp__crm__slow", "{}"));
    let mut idle = Vec::new();
    for _ in 0..64 {
        idle.push(Raw::to(&world).await);
    }
    idle.remove(0).closed().await;
    drop(idle);

    let mut busy = Vec::new();
    let refused = loop {
        let mut connection = Raw::sending(&world, &slow).await;
        tokio::select! {
            () = gate.reached_by(busy.len() + 1) => busy.push(connection),
            reply = connection.reply() => break reply,
        }
    };
    assert!(refused.contains(" 503 ") && refused.contains("too_many_connections"), "{refused}");
    assert!((12..=16).contains(&busy.len()), "{}", busy.len());
    assert!(Raw::sending(&world, PROBE).await.reply().await.starts_with("HTTP/1.1 200"));
    gate.release();
    for mut connection in busy {
        assert!(connection.reply().await.starts_with("HTTP/1.1 200"));
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn idle_connections_make_way_when_descriptors_run_out() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let world = World::start().await;
    let limit = Rlimit { current: Some(100), maximum: Some(100) };
    prlimit(Pid::from_raw(world.process_id() as i32), Resource::Nofile, limit).unwrap();
    let mut idle = Vec::new();
    for _ in 0..200 {
        idle.push(Raw::to(&world).await);
    }

    assert!(Raw::sending(&world, PROBE).await.reply().await.starts_with("HTTP/1.1 200"));
    assert!(world.log().contains("can't accept a connection"));
}

#[tokio::test]
async fn a_request_that_is_refused_by_its_head_may_still_be_sent_whole() {
    const LENGTH: usize = 12 << 20;
    let world = World::start().await;
    for (path, host, code) in
        [("/api/v1/tokens", "localhost", "request_too_large"), ("/mcp", "example.com", "bad_host")]
    {
        let head =
            format!("POST {path} HTTP/1.1\r\nhost: {host}\r\ncontent-length: {LENGTH}\r\n\r\n");
        let mut connection = Raw::sending(&world, head.as_bytes()).await;

        assert!(connection.reply().await.contains(code));
        connection.send(&vec![b' '; LENGTH]).await;
        connection.send(PROBE).await;
        assert!(connection.reply().await.starts_with("HTTP/1.1 200"));
    }
}
