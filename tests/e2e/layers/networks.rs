use super::*;
use crate::api::at;
use std::net::{IpAddr, SocketAddr};
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
};
use toolgate_testkit::{Gate, eventually};

#[tokio::test]
async fn entries_are_kept_in_normal_form_and_a_bad_one_changes_nothing() {
    let world = two_teams().await;
    let entries = json!([
        {"hosts": " *.Corp.Example"},
        {"hosts": "10.1.2.3/16"},
        {"hosts": "10.1.0.0/16", "teams": ["red", "blue", "red"], "plain_http": true},
    ]);
    let saved = set(&world, json!({"allow_networks": entries})).await;
    let expected = json!([
        {"hosts": "10.1.0.0/16", "teams": ["blue", "red"], "plain_http": true, "thread_servers": false},
        {"hosts": "corp.example", "teams": null, "plain_http": false, "thread_servers": false},
    ]);
    assert_eq!(saved["private_networks"], expected);

    let bad = [
        "",
        "https://corp.example",
        "10.0.0.0/33",
        "a.example,b.example",
        "127.0.0.0/8",
        "localhost",
        "fe80::/10",
    ];
    let too_many: Value = (0..200).map(|n| json!({"hosts": format!("{n}.example")})).collect();
    let updates = bad.map(|hosts| (json!([{"hosts": hosts}]), "bad_network")).into_iter().chain([
        (json!([{"hosts": "a.example", "teams": []}]), "bad_network"),
        (json!([{"hosts": "a.example", "teams": ["bleu"]}]), "not_found"),
        (too_many, "too_many_networks"),
    ]);
    for (entries, code) in updates {
        let update = json!({"team_servers": false, "allow_networks": entries});
        assert_eq!(world.patch("/settings", update).await.problem().0, code, "{entries}");
    }
    let absent = world.patch("/settings", json!({"remove_networks": ["10.0.0.0/8"]})).await;
    refused(&absent, 400, "unknown_network");
    assert_eq!(world.get("/settings").await.ok(), saved);

    world.delete("/teams/red").await.ok();
    world.delete("/teams/blue").await.ok();
    world.team("red").await;
    let left = set(&world, json!({"remove_networks": ["CORP.example"]})).await;
    assert_eq!(
        left["private_networks"],
        json!([{"hosts": "10.1.0.0/16", "teams": [], "plain_http": true, "thread_servers": false}])
    );
}

pub(super) fn own_private_address() -> IpAddr {
    let is_private = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    };
    let ip = if_addrs::get_if_addrs().unwrap().iter().map(|each| each.ip()).find(is_private);
    ip.expect("a private address")
}

/// Listens on a private address of this machine, and passes each connection on to `server`.
#[expect(clippy::disallowed_methods, reason = "it dials only the test's own server")]
async fn relay_to(server: &MockServer) -> SocketAddr {
    let listener = TcpListener::bind((own_private_address(), 0)).await.unwrap();
    let (address, port) =
        (listener.local_addr().unwrap(), url::Url::parse(&server.url()).unwrap().port().unwrap());
    tokio::spawn(async move {
        while let Ok((mut outer, _)) = listener.accept().await {
            let mut inner = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut outer, &mut inner).await });
        }
    });
    address
}

#[tokio::test]
#[ignore = "needs a network interface with a private address"]
async fn a_private_network_is_open_only_as_far_and_as_long_as_its_entry_says() {
    let (mut world, gate) = (two_teams().await, Gate::default());
    let crm = MockServer::with_tools([Tool::new("lookup"), Tool::new("slow").held_at(&gate)]).await;
    let address = relay_to(&crm).await;
    let (hosts, request) =
        (address.ip().to_string(), json!({"slug": "crm", "url": format!("http://{address}/mcp")}));
    let for_team =
        |team| json!({"allow_networks": [{"hosts": hosts, "teams": [team], "plain_http": true}]});
    let https_only = json!({"allow_networks": [{"hosts": hosts}]});
    for update in [json!({}), https_only.clone(), for_team("blue")] {
        set(&world, update).await;
        refused(&world.post("/teams/red/servers", request.clone()).await, 422, "address_refused");
    }
    assert_eq!(crm.connections(), 0);
    set(&world, for_team("red")).await;
    world.post("/teams/red/servers", request).await.ok();
    let agent = agent_in(&world, "red", "bot", "crm").await;
    world.restart().await;

    for tighter in [https_only, for_team("blue"), json!({"remove_networks": [hosts]})] {
        let mut clients = Vec::new();
        for revision in ERAS {
            let client = world.client(&agent, revision).await;
            assert_eq!(client.call("mcp__crm__lookup", "{}").await.text(), "{}");
            clients.push(client);
        }
        let arrivals = gate.arrivals() + 1;
        let (in_flight, _) = tokio::join!(clients[0].call("mcp__crm__slow", "{}"), async {
            gate.reached_by(arrivals).await;
            set(&world, tighter).await
        });
        assert_eq!(in_flight.failure_code(), "outcome_unknown");
        let seen = crm.requests().len();
        for client in clients {
            assert_eq!(
                client.call("mcp__crm__lookup", "{}").await.failure_code(),
                "address_refused"
            );
        }
        eventually("connections to end", || async { (crm.open_connections() == 0).then_some(()) })
            .await;
        assert_eq!(crm.requests().len(), seen);
        set(&world, for_team("red")).await;
    }
}

#[tokio::test]
#[ignore = "needs a network interface with a private address"]
async fn a_private_network_is_closed_to_thread_servers_unless_its_entry_says_so() {
    let (mut world, notes) = (World::start().await, mock(Wire::Json).await);
    let address = relay_to(&notes).await;
    let entry = |open: bool| {
        let entry = json!({"hosts": address.ip(), "plain_http": true, "thread_servers": open});
        json!({"allow_networks": [entry]})
    };
    world.post(&at("agents"), json!({"name": "bot", "thread_servers": true})).await.ok();
    world.post(&at("applications"), json!({"name": "shop"})).await.ok();
    let mint = json!({"agent": "bot", "user": "u1", "thread": "t1"});
    let minted = world.post(&at("applications/shop/keys"), mint).await.ok();
    let agent = Agent { name: "bot".into(), key: minted["key"].as_str().unwrap().into() };
    let path = at("applications/shop/threads/t1/servers/notes");
    let request = json!({"agent": "bot", "url": format!("http://{address}/mcp")});

    set(&world, json!({"allow_networks": [{"hosts": address.ip(), "plain_http": true}]})).await;
    let message = refused(&world.put(&path, request.clone()).await, 422, "address_refused");
    assert!(message.contains("--thread-servers"), "{message}");
    assert_eq!(notes.connections(), 0);

    set(&world, entry(true)).await;
    world.put(&path, request).await.ok();
    assert_works(&world, &agent, "notes").await;
    set(&world, entry(false)).await;
    for _ in 0..2 {
        let call = world.client(&agent, MODERN).await.call("mcp__notes__lookup", "{}").await;
        assert_eq!(call.failure_code(), "address_refused");
        world.restart().await;
    }
    assert_eq!(notes.tool_calls().len(), 1);
}

#[tokio::test]
#[ignore = "needs a network interface with a private address"]
async fn a_file_reaches_a_network_that_it_opens_and_leaves_it_closed_if_it_fails() {
    let (world, crm) = (World::start().await, mock(Wire::Json).await);
    let address = relay_to(&crm).await;
    let url = format!("http://{address}/mcp");
    let file = |tool: &str| {
        let network = json!({"hosts": address.ip(), "teams": ["red"], "plain_http": true});
        let grants = json!({"servers": [{"server": "crm", "tools": [tool]}]});
        let red = json!({"servers": {"crm": {"url": url}}, "agents": {"bot": {"grants": grants}}});
        let file = json!({"version": 1, "settings": {"private_networks": [network]}, "teams": {"red": red}});
        json!({"yaml": file.to_string()})
    };
    world.team("red").await;
    refused(&world.post("/configuration", file("lokup")).await, 400, "unknown_tool");
    let added = world.post("/teams/red/servers", json!({"slug": "crm", "url": url})).await;
    refused(&added, 422, "address_refused");
    world.post("/configuration", file("lookup")).await.ok();
    world.post("/teams/red/servers/crm/sync", json!({})).await.ok();
}
