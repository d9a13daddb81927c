//! List-changed notifications, and subscriptions to resources.

use super::*;
use http::Method;
use tokio::sync::broadcast;
use toolgate_testkit::{ERAS, Gate, eventually};

const LISTEN: &str = "subscriptions/listen";
const TAG: &str = "io.modelcontextprotocol/subscriptionId";
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
const RESOURCES_CHANGED: &str = "notifications/resources/list_changed";
pub(super) const UPDATED: &str = "notifications/resources/updated";
pub(super) const DEAL: &str = "crm://deals/1";

/// The stream of changes, with `filter` honoured in full.
pub(super) async fn listen(client: &Client, filter: Value) -> Exchange {
    if client.revision != MODERN {
        let stream = open(client.bare(Method::GET)).await;
        for uri in filter["resourceSubscriptions"].as_array().into_iter().flatten() {
            client.request("resources/subscribe", json!({"uri": uri})).await.result();
        }
        return stream;
    }
    let mut stream =
        open(client.prepare_with_id(9, LISTEN, json!({"notifications": filter}))).await;
    let first = next(&mut stream).await;
    assert_eq!(first.get(&["method"]), ACKNOWLEDGED);
    assert_eq!(first.get(&["params"]), json!({"notifications": filter, "_meta": {TAG: 9}}));
    stream
}

/// Its tool `announce` sends the notification that its arguments are: on the call's own stream if
/// the server is legacy, and to the subscriptions that it concerns otherwise.
pub(super) fn announcing(script: Script) -> Script {
    let (to_listeners, of_tool) = broadcast::channel::<Value>(64);
    let announce = Tool::new("announce").handler(move |call| {
        match call.revision == MODERN {
            true => drop(to_listeners.send(call.param("arguments"))),
            false => {
                call.notify(call.argument("method").as_str().unwrap(), call.argument("params"))
            }
        }
        async { Reply::text("done") }
    });
    let listen = move |call: Call| {
        let mut notices = of_tool.resubscribe();
        async move {
            let (filter, tag) =
                (call.param("notifications"), json!({TAG: call.request.body.get(&["id"])}));
            let watched = &filter["resourceSubscriptions"][0];
            let honoured = if watched == "crm://fixed" { json!({}) } else { filter.clone() };
            call.notify(ACKNOWLEDGED, json!({"notifications": honoured, "_meta": tag}));
            while let Ok(mut notice) = notices.recv().await {
                if notice["method"] == CANCELLED {
                    call.notify(CANCELLED, json!({"requestId": tag[TAG]}));
                } else if notice["params"]["uri"] == *watched {
                    notice["params"]["_meta"] = tag.clone();
                    call.notify(notice["method"].as_str().unwrap(), notice["params"].clone());
                }
            }
            Reply::result("{}")
        }
    };
    let subscribe = |call: Call| async move {
        if call.param("uri") == "crm://fixed" {
            Reply::error(-32602, "It never changes")
        } else {
            Reply::result("{}")
        }
    };
    let logging = Tool::new("log").handler(|call| async move {
        call.notify("notifications/message", json!({"level": "info", "data": "working"}));
        Reply::text("done")
    });
    script
        .tools([announce, logging])
        .resource(json!({"name": "deal", "uri": DEAL}))
        .capability("resources", json!({"subscribe": true, "listChanged": true}))
        .method(LISTEN, listen)
        .method("resources/subscribe", subscribe)
        .method("resources/unsubscribe", |_| async { Reply::result("{}") })
}

async fn announce(crm: &Served<'_>, client: &Client, method: &str, params: Value) {
    client.call(&crm.name("announce"), json!({"method": method, "params": params})).await.text();
}

/// For a subscription that the gateway makes in the background.
pub(super) async fn repeat_until_heard(stream: &mut Exchange, announce: impl AsyncFn()) -> Json {
    let repeated = eventually("a notification", || async {
        announce().await;
        None
    });
    tokio::select! {
        heard = next(stream) => heard,
        never = repeated => never,
    }
}

#[tokio::test]
async fn agents_hear_when_their_accepted_tools_change_and_not_before() {
    for revision in &toolgate_testkit::REVISIONS[..4] {
        let world = World::start().await;
        let script =
            |script: Script| script.tool(Tool::new("get")).prompt(json!({"name": "pitch"}));
        let crm = serve(&world, &[(Wire::Json, LEGACY)], script).await.remove(0);
        let client = crm.client(revision).await;
        let mut stream =
            listen(&client, json!({"toolsListChanged": true, "promptsListChanged": true})).await;

        client.call(&crm.name("get"), "{}").await.text();
        crm.server.set_tools([Tool::new("get"), Tool::new("put")]);
        crm.server.broadcast(TOOLS_CHANGED, json!({}));
        world.server_action(&crm.slug, "sync").await;
        world.set_tool(&crm.another_agent("other", &[]).await, "*", "off").await;
        set_allowed(&world, &crm.agent, &crm.slug, &[]).await;
        assert_eq!(next(&mut stream).await.get(&["method"]), "notifications/prompts/list_changed");

        world.sync_and_accept(&crm.slug).await;
        let notice = next(&mut stream).await;
        assert_eq!(notice.get(&["method"]), TOOLS_CHANGED);
        assert_eq!(notice.get(&["params", "_meta", TAG]) == 9, *revision == MODERN);
        assert_eq!(client.server_tool_names().await.len(), 2);

        world.set_tool(&crm.agent, &crm.name("put"), "off").await;
        assert_eq!(next(&mut stream).await.get(&["method"]), TOOLS_CHANGED);

        world.delete(&format!("{TEAM}/agents/{}", crm.agent.name)).await.ok();
        let end = stream.finish().await.unwrap();
        assert!(!end.mentions("list_changed"), "{end:?}");
        assert_eq!(end.body.get(&["id"]) == 9, *revision == MODERN);
    }
}

#[tokio::test]
async fn a_legacy_client_hears_of_a_change_that_came_while_it_had_no_stream() {
    let (world, _crm, agent) = World::with_crm(Wire::Json, [Tool::new("get")]).await;
    let client = world.client(&agent, LEGACY).await;
    world.set_tool(&agent, "mcp__crm__get", "off").await;

    let mut first = listen(&client, json!({})).await;
    assert_eq!(next(&mut first).await.get(&["method"]), TOOLS_CHANGED);

    let second = listen(&client, json!({})).await;
    assert_eq!(first.finish().await.unwrap().body.0, "", "a session has one stream");
    client.bare(Method::DELETE).send().await;
    assert_eq!(second.finish().await.unwrap().body.0, "", "it was told already");
}

#[tokio::test]
async fn a_subscriber_gets_the_updates_of_its_own_resource_in_every_pairing() {
    let world = World::start().await;
    for crm in serve(&world, &SERVERS, announcing).await {
        crm.share_sessions().await;
        for era in ERAS {
            let client = crm.client(era).await;
            let mut stream =
                listen(&client, json!({"resourceSubscriptions": [crm.uri(DEAL)]})).await;

            announce(&crm, &client, UPDATED, json!({"uri": "crm://deals/10"})).await;
            announce(&crm, &client, UPDATED, json!({"uri": DEAL, "title": TOKEN})).await;

            let update = next(&mut stream).await;
            assert_eq!(update.get(&["method"]), UPDATED);
            assert_eq!(update.get(&["params", "uri"]), crm.uri(DEAL));
            assert_eq!(update.get(&["params", "_meta", TAG]), json!((era == MODERN).then_some(9)));
        }
    }
    let subscribed = records(&world, 30).await;
    assert_eq!(
        subscribed.iter().filter(|line| *line == "resources/subscribe crm://deals/1 ok").count(),
        10
    );
}

#[tokio::test]
async fn a_change_to_a_servers_resources_is_announced_in_every_pairing() {
    let world = World::start().await;
    for crm in serve(&world, &SERVERS, announcing).await {
        for era in ERAS {
            let client = crm.client(era).await;
            let mut stream = listen(&client, json!({"resourcesListChanged": true})).await;
            let change = async || announce(&crm, &client, RESOURCES_CHANGED, json!({})).await;
            assert_eq!(
                repeat_until_heard(&mut stream, change).await.get(&["method"]),
                RESOURCES_CHANGED
            );
        }
    }
}

#[tokio::test]
async fn a_subscription_that_is_not_granted_or_that_its_server_declines_is_not_confirmed() {
    let world = World::start().await;
    for crm in serve(&world, &SERVERS, announcing).await {
        let ungranted = crm.another_agent("plain", &[]).await;
        for (agent, uri) in [(&crm.agent, crm.uri("crm://fixed")), (&ungranted, crm.uri(DEAL))] {
            let legacy = crm.client_of(agent, LEGACY).await;
            legacy.request("resources/subscribe", json!({"uri": uri})).await.error();
            let filter = json!({"notifications": {"resourceSubscriptions": [uri]}});
            let mut stream = open(crm.client_of(agent, MODERN).await.prepare(LISTEN, filter)).await;
            assert_eq!(next(&mut stream).await.get(&["params", "notifications"]), json!({}));
        }
        assert!(!crm.server.requests().iter().any(|seen| seen.mentions(DEAL)));
    }
}

#[tokio::test]
async fn a_subscription_outlasts_other_changes_and_a_restart_of_its_server_but_not_its_grant() {
    let world = World::start().await;
    let crm = serve(&world, &[(Wire::Json, LEGACY)], announcing).await.remove(0);
    let client = crm.client(MODERN).await;
    let mut stream = listen(&client, json!({"resourceSubscriptions": [crm.uri(DEAL)]})).await;

    world.set_tool(&crm.agent, &crm.name("log"), "off").await;
    announce(&crm, &client, UPDATED, json!({"uri": "crm://deals/1/notes"})).await;
    assert_eq!(next(&mut stream).await.get(&["params", "uri"]), crm.uri("crm://deals/1/notes"));
    assert_eq!(crm.server.requests_for("resources/subscribe").len(), 1);

    crm.server.restart().await;
    crm.server.received("resources/subscribe", 2).await;
    let update = async || crm.server.broadcast(UPDATED, json!({"uri": DEAL}));
    assert_eq!(
        repeat_until_heard(&mut stream, update).await.get(&["params", "uri"]),
        crm.uri(DEAL)
    );

    set_allowed(&world, &crm.agent, &crm.slug, &[]).await;
    crm.server.received("resources/unsubscribe", 1).await;
}

#[tokio::test]
async fn one_client_unsubscribing_leaves_the_other_subscribed() {
    let world = World::start().await;
    let crm = serve(&world, &[(Wire::Stdio, LEGACY)], announcing).await.remove(0);
    let (leaving, staying) = (crm.client(LEGACY).await, crm.client(LEGACY).await);
    let (filter, params) =
        (json!({"resourceSubscriptions": [crm.uri(DEAL)]}), json!({"uri": crm.uri(DEAL)}));
    let (_stream, mut stream) =
        (listen(&leaving, filter.clone()).await, listen(&staying, filter).await);

    leaving.request("resources/unsubscribe", &params).await.result();
    announce(&crm, &staying, UPDATED, json!({"uri": DEAL})).await;

    assert_eq!(next(&mut stream).await.get(&["method"]), UPDATED);
    assert!(crm.server.requests_for("resources/unsubscribe").is_empty());
    staying.request("resources/unsubscribe", &params).await.result();
    crm.server.received("resources/unsubscribe", 1).await;
}

#[tokio::test]
async fn a_new_subscription_waits_for_the_server_to_end_the_old_one() {
    let (world, gate) = (World::start().await, Gate::default());
    let script = |script: Script| {
        let gate = gate.clone();
        announcing(script).method("resources/unsubscribe", move |_| {
            let gate = gate.clone();
            async move {
                gate.pass().await;
                Reply::result("{}")
            }
        })
    };
    let crm = serve(&world, &[(Wire::Stdio, LEGACY)], script).await.remove(0);
    let (client, params) = (crm.client(LEGACY).await, json!({"uri": crm.uri(DEAL)}));
    client.request("resources/subscribe", &params).await.result();
    client.request("resources/unsubscribe", &params).await.result();
    gate.reached_by(1).await;

    let meanwhile = async {
        // Round trips on the same pipe, which a subscription that did not wait would precede.
        for _ in 0..5 {
            announce(&crm, &client, UPDATED, json!({"uri": DEAL})).await;
        }
        assert_eq!(crm.server.requests_for("resources/subscribe").len(), 1);
        gate.release();
    };
    let (again, ()) = tokio::join!(client.request("resources/subscribe", &params), meanwhile);

    again.result();
    assert_eq!(crm.server.requests_for("resources/subscribe").len(), 2);
}

#[tokio::test]
async fn a_subscription_to_a_modern_process_hides_no_logs_and_is_renewed_when_it_is_cancelled() {
    let world = World::start().await;
    let crm = serve(&world, &[(Wire::Stdio, MODERN)], announcing).await.remove(0);
    let client = crm.client(MODERN).await;
    let _stream = listen(&client, json!({"resourceSubscriptions": [crm.uri(DEAL)]})).await;

    let params = json!({"name": crm.name("log"), "_meta": client.meta(json!({LOG_LEVEL: "info"}))});
    assert!(client.request("tools/call", params).await.mentions("working"));

    announce(&crm, &client, CANCELLED, json!({})).await;
    crm.server.received(LISTEN, 2).await;
}
