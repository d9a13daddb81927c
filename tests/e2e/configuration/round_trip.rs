use super::*;
use toolgate_testkit::OpenIdProvider;

const URL_TOKEN: &str = "Qx81mVb27LpZ40nRt95KcW63hYd";

/// One of nearly everything that a file can hold.
async fn furnish(world: &World, [crm, wiki, local]: &[MockServer; 3], provider: &OpenIdProvider) {
    world.team("red").await;
    world.post(&format!("{TEAM}/secrets"), json!({"name": "bot", "value": TOKEN})).await.ok();
    let settings = json!({
        "name": "CRM: sales", "timeout_seconds": 30, "limits": {"concurrency": 4},
        "headers": {"X-Bot": {"secret": "bot", "prefix": "Bot "}}, "sign_in": {"token": TOKEN},
    });
    world.try_add_server("crm", crm, settings).await.ok();
    world
        .try_add_server("local", local, json!({"env": {"API_KEY": TOKEN, "EMPTY": ""}}))
        .await
        .ok();
    world.post("/teams/@platform/servers", json!({"slug": "wiki", "url": wiki.url()})).await.ok();
    world.patch("/servers/wiki/publication", json!({"teams": ["red", "default"]})).await.ok();

    let template = json!({"name": "reader", "servers": ["wiki"], "in_catalog": true});
    world.post(&format!("{TEAM}/templates"), template).await.ok();
    world
        .post("/teams/red/agents", json!({"name": "behind", "template": "default/reader"}))
        .await
        .ok();
    let next = json!({"names": "short", "set_tools": [{"pattern": "*erase", "mode": "on"}]});
    world.post(&format!("{TEAM}/templates/reader/versions"), next).await.ok();
    let current = json!({"name": "current", "template": "reader", "defer": "never"});
    world.post(&format!("{TEAM}/agents"), current).await.ok();
    let narrowed = json!({"pattern": "*erase", "mode": "off"});
    world.post(&format!("{TEAM}/agents/current/tools"), narrowed).await.ok();
    let own = json!({
        "name": "own", "servers": ["local", "crm"], "disallowed_tools": ["mcp__local__erase"],
        "attach": {"crm": {"aliases": {"lookup": "find"}, "allow": ["prompts"]}},
        "set_tools": [{"pattern": "mcp__crm__find", "mode": "on"}],
        "set_conditions": [{"pattern": "mcp__crm__erase", "conditions": [{"when": "args.id == 1", "mode": "off"}]}],
        "approvals": {"expiry_seconds": 60}, "limits": {"rate": {"calls": 50, "seconds": 1}},
    });
    world.post(&format!("{TEAM}/agents"), own).await.ok();
    let smtp = json!({"host": "127.0.0.1", "port": url::Url::parse(&crm.url()).unwrap().port(), "username": "bot"});
    let office = json!({"smtp": smtp, "password": TOKEN, "sender": "bot@example.com"});
    world.put(&format!("{TEAM}/email/configurations/office"), office).await.ok();
    let hello = json!({"subject": "Hi", "text": "Hello {{name}},\n\n  welcome.\n"});
    world.put(&format!("{TEAM}/email/templates/hello"), hello).await.ok();
    let writer = json!({"name": "writer", "attach": {"email": {"email_template": "hello"}}});
    world.post(&format!("{TEAM}/agents"), writer).await.ok();
    world.server_action("local", "disable").await;

    let sso = json!({
        "issuer": provider.issuer, "client_id": OpenIdProvider::CLIENT_ID,
        "client_secret": OpenIdProvider::CLIENT_SECRET,
        "groups": [{"group": "*", "team": "red", "role": "member"}],
    });
    world.patch("/settings/sso", sso).await.ok();
    let settings = json!({
        "team_servers": false, "retention": {"calls_days": 30},
        "allow_networks": [{"hosts": "corp.example", "teams": ["red"]}],
    });
    world.patch("/settings/registry", json!({"url": crm.url()})).await.ok();
    world.patch("/settings", settings).await.ok();
}

#[tokio::test]
async fn an_export_applied_to_an_empty_installation_exports_the_same() {
    let (first, second) = tokio::join!(World::start(), World::start());
    let bearer = format!("Bearer {TOKEN}");
    let servers = [
        MockServer::on(Wire::Json)
            .require_header("authorization", &bearer)
            .tools(tools())
            .start()
            .await,
        MockServer::on(Wire::Json)
            .path(&format!("/mcp?token={URL_TOKEN}"))
            .instructions("Be brief.")
            .tools(tools())
            .start()
            .await,
        MockServer::on(Wire::Stdio).tools(tools()).start().await,
    ];
    let provider = OpenIdProvider::start().await;
    furnish(&first, &servers, &provider).await;
    let file = first.export().await;
    first.apply(&file, &["--check"], &[]).await.ok();

    let url = servers[1].url();
    let env = [
        ("TG_DEFAULT_BOT", TOKEN),
        ("TG_DEFAULT_OFFICE_PASSWORD", TOKEN),
        ("TG_CRM_TOKEN", TOKEN),
        ("TG_LOCAL_API_KEY", TOKEN),
        ("TG_WIKI_URL", &url),
        ("TG_SSO_CLIENT_SECRET", OpenIdProvider::CLIENT_SECRET),
    ];
    let refusal = second.apply(&file, &[], &env[1..]).await.failed();
    assert!(refusal.contains("not set: TG_DEFAULT_BOT (line"), "{refusal}\n{file}");
    let plan = second.apply(&file, &[], &env).await.ok();
    assert_eq!(second.export().await, file);

    let audit = second.get("/audit?limit=1000").await.text;
    for secret in [TOKEN, URL_TOKEN, OpenIdProvider::CLIENT_SECRET] {
        assert!(![&file, &plan, &audit, &second.log()].iter().any(|text| text.contains(secret)));
    }
    let agent = second.key_for("own").await;
    assert_eq!(second.client(&agent, MODERN).await.call("mcp__crm__find", "{}").await.text(), "{}");
    assert_eq!(servers[0].tool_calls()[0].header("x-bot"), Some(&*format!("Bot {TOKEN}")));

    let actions = second.audited().await;
    for action in ["team.create", "server.add", "template.publish", "agent.create", "sso.update"] {
        assert!(actions.iter().any(|each| each == action), "{action} {actions:?}");
    }
    second.cli(&["audit", "verify"]).await.ok();
    assert!(second.apply(&file, &[], &env).await.ok().starts_with("Nothing to change"));
    assert_eq!(second.audited().await, actions);
}
