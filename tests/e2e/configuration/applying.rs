use super::*;

fn file_for(crm: &MockServer) -> String {
    format!(
        "version: 1
teams:
  default:
    servers:
      crm:
        url: {}
        headers:
          Authorization: {{file: token.txt, prefix: 'Bearer '}}
          X-Region: eu
    templates:
      reader:
        grants:
          servers:
            - server: crm
              modes:
                erase: off
    agents:
      bot:
        template: reader
",
        crm.url()
    )
}

async fn start() -> (World, MockServer, String) {
    let (world, crm) = tokio::join!(World::start(), MockServer::with_tools(tools()));
    fs::write(world.files().join("token.txt"), format!("{TOKEN}\r\n")).unwrap();
    let file = file_for(&crm);
    (world, crm, file)
}

#[tokio::test]
async fn a_dry_run_reaches_nothing_and_a_mistake_on_any_line_changes_nothing() {
    let (world, crm, file) = start().await;
    let before = (world.export().await, world.audited().await);
    let plan = world.apply(&file, &["--dry-run"], &[]).await.ok();
    assert!(plan.contains("+ server default/crm") && plan.contains("reads: token.txt"), "{plan}");
    world.apply(&file, &["--check"], &[]).await.failed();
    assert!(crm.requests().is_empty());

    let reference = "{file: token.txt, prefix: 'Bearer '}";
    for (from, to, line, cause) in [
        ("erase: off", "erace: off", 16, "unknown_tool"),
        ("template: reader", "template: writer", 19, "not_found"),
        ("- server: crm", "- server: erp", 14, "not_found"),
        (reference, &*format!("Bearer {TOKEN}"), 8, "secret_in_file"),
        (reference, "{env: TOOLGATE_URL}", 8, "own variables"),
        (&*crm.url(), &*format!("{}?token={TOKEN}", crm.url()), 6, "secret_in_file"),
    ] {
        let refused = world.apply(&file.replace(from, to), &[], &[]).await;
        assert!(!format!("{refused:?}").contains(TOKEN));
        let said = refused.failed();
        assert!(said.contains(&format!("Line {line}")) && said.contains(cause), "{said}");
    }
    crm.stop().await;
    assert!(
        world
            .apply(&file, &[], &[])
            .await
            .failed()
            .contains("Line 5, at teams.default.servers.crm")
    );
    assert_eq!((world.export().await, world.audited().await), before);
}

#[tokio::test]
async fn edits_take_effect_and_only_prune_removes() {
    let (world, crm, file) = start().await;
    world.apply(&format!("\u{feff}{}", file.replace('\n', "\r\n")), &[], &[]).await.ok();
    world.apply(&file, &["--check"], &[]).await.ok();
    let agent = world.key_for("bot").await;
    assert_eq!(world.tools_of(&agent).await, ["mcp__crm__lookup"]);

    fs::write(world.files().join("token.txt"), "another-token-1234").unwrap();
    let file = file.replace("erase: off", "erase: on").replace("Region: eu", "Region: us");
    let plan = world.apply(&file, &[], &[]).await.ok();
    assert!(plan.contains(r#"grants.servers.crm.modes.erase: "off" -> "on""#), "{plan}");
    let client = world.client(&agent, MODERN).await;
    client.call("mcp__crm__erase", "{}").await.text();
    world.apply(&file, &["--update-secrets"], &[]).await.ok();
    client.call("mcp__crm__erase", "{}").await.text();
    let calls = crm.tool_calls();
    assert_eq!(calls[0].header("x-region"), Some("us"));
    assert_eq!(calls[0].header("authorization"), Some(&*format!("Bearer {TOKEN}")));
    assert_eq!(calls[1].header("authorization"), Some("Bearer another-token-1234"));

    // A stored secret does not follow its server to another origin.
    let other = MockServer::with_tools(tools()).await;
    let moved = json!({"yaml": file.replace(&crm.url(), &other.url())});
    assert_eq!(world.post("/configuration", moved).await.problem().0, "missing_value");
    assert!(other.requests().is_empty());

    let renamed = json!({"version": 1, "teams": {"default": {"servers": {"crm": {
        "url": crm.url(), "name": "Ours",
    }}}}});
    let mut request = json!({"yaml": renamed.to_string(), "dry_run": true});
    request["if_plan"] = world.post("/configuration", request.clone()).await.ok()["id"].take();
    world.patch(&format!("{TEAM}/servers/crm"), json!({"name": "Theirs"})).await.ok();
    assert_eq!(world.post("/configuration", request).await.problem().0, "stale_plan");

    world.team("red").await;
    let less = "{version: 1, teams: {default: {servers: {}, templates: {reader: {}}}}}";
    assert!(world.apply(less, &[], &[]).await.ok().contains("? server default/crm"));
    world.get(&format!("{TEAM}/servers/crm")).await.ok();
    assert!(world.apply(less, &["--prune"], &[]).await.failed().contains("in_use"));
    let less = less.replace("servers: {}", "servers: {}, agents: {}");
    world.apply(&less, &["--prune"], &[]).await.ok();
    assert_eq!(world.get(&format!("{TEAM}/servers/crm")).await.status, 404);
    assert_eq!(client.call("mcp__crm__lookup", "{}").await.status, 401);
    world.get("/teams/red").await.ok();

    let whole = "{version: 1, whole_installation: true}";
    let plan = world
        .post("/configuration", json!({"yaml": whole, "prune": true, "dry_run": true}))
        .await
        .ok();
    world.team("blue").await;
    let stale = world
        .post("/configuration", json!({"yaml": whole, "prune": true, "if_plan": plan["id"]}))
        .await;
    assert_eq!(stale.problem().0, "stale_plan");
    world.apply(whole, &["--prune"], &[]).await.ok();
    assert_eq!(world.get("/teams/red").await.status, 404);
}

#[tokio::test]
async fn a_file_can_do_no_more_than_its_caller() {
    let (world, crm, file) = start().await;
    world.team("red").await;
    let (admin, outsider) =
        (world.person("ann", &[("default", "admin")]).await, world.platform_admin("pat").await);
    let path = format!("{TEAM}/configuration");
    let code = |reply: ApiReply| reply.problem().0.to_owned();
    for (yaml, expected) in [
        ("{version: 1, teams: {red: {}}}", "forbidden"),
        ("{version: 1, settings: {allow_stdio: false}}", "forbidden"),
        (
            "{version: 1, teams: {default: {servers: {x: {command: [program]}}}}}",
            "platform_admin_only",
        ),
    ] {
        assert_eq!(code(admin.post(&path, json!({"yaml": yaml})).await), expected);
    }
    assert_eq!(code(outsider.post("/configuration", json!({"yaml": file})).await), "forbidden");
    assert!(crm.requests().is_empty());

    admin.post(&path, json!({"yaml": file, "files": {"token.txt": TOKEN}})).await.ok();
    let own = admin.get(&path).await.text;
    assert!(own.contains("bot:") && !own.contains("red:") && !own.contains("settings:"), "{own}");
    let partial = outsider.get("/configuration").await.text;
    assert!(partial.contains("crm:") && !partial.contains("bot:"), "{partial}");
}
