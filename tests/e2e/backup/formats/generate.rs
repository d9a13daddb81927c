//! Writes `tests/formats/<current format>`, through the real binary.

use super::*;
use crate::{catalog::mock::Registry, client_sign_in::App, email, semantic, world::Browser};
use toolgate_testkit::{Gate, MailSink, OpenIdProvider, Provider, Receiver, Wire};

const TEST_KEY: &str = "a-public-test-key-never-use-it-for-real-data";
const TEST_TOKEN: &str = "a-public-test-token-never-use-it";
const LISTS: [&str; 7] = [
    "/teams",
    "/people",
    "/teams/default/servers",
    "/teams/default/agents",
    "/teams/default/applications",
    "/teams/default/webhooks",
    "/teams/default/servers/wiki/connections",
];
/// A server that needs no port. Its tool answers with its secret, reversed to get past scrubbing.
const MIRROR: &str = r#"
import json, os, sys
for line in sys.stdin:
    ask = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "mirror", "version": "1"}},
        "tools/list": {"tools": [{"name": "reverse", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": os.environ["API_TOKEN"][::-1]}]},
    }.get(ask.get("method"))
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in ask:
        print(json.dumps({"jsonrpc": "2.0", "id": ask["id"], **reply}), flush=True)
"#;

pub async fn ids(world: &World, path: &str) -> Value {
    let ids = json!(crate::api::column(&world.get(path).await.ok()["items"], "id"));
    assert_ne!(ids, json!([]), "{path}");
    ids
}

#[tokio::test]
#[ignore = "writes to tests/formats"]
async fn the_current_format() {
    let mut world = on_sqlite().await;
    fs::create_dir(world.data_dir()).unwrap();
    fs::write(key_file(&world), format!("{TEST_KEY}\n")).unwrap();
    fs::write(world.data_dir().join("operator-token"), format!("{TEST_TOKEN}\n")).unwrap();
    world.restart().await;
    let gate = Gate::default();
    let tools = [Tool::new("lookup"), Tool::new("pay").held_at(&gate)];
    let crm = world.serve_on(Wire::Json, "crm", tools).await;
    let mirror = json!({"command": ["python3", "-c", MIRROR], "env": {"API_TOKEN": SECRET}, "confined": false});
    world.try_add("mirror", mirror).await.ok();
    let request = json!({"name": "bot", "servers": ["crm", "mirror"], "thread_servers": true});
    let bot = world.agent_from(request).await;
    let _mocks = (
        add_people(&world).await,
        add_accounts(&world, &crm).await,
        add_activity(&world, &bot).await,
        add_settings(&world).await,
    );

    // Small pages keep the file small.
    assert!(world.stop().await.success());
    let shrink = "PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM";
    world.database.execute(&world.data_dir(), shrink);
    world.restart().await;

    // It is killed in mid-call, with a WAL and a journal.
    let client = world.client(&bot, MODERN).await;
    let running = tokio::spawn(client.prepare_call("mcp__crm__pay", "{}").send());
    gate.reached_by(1).await;
    let (mut lists, calls) = (serde_json::Map::new(), world.calls().await);
    for path in LISTS {
        lists.insert(path.into(), ids(&world, path).await);
    }
    world.cli(&["backup", "backup"]).await.ok();
    client.call(LOOKUP, "{}").await.text();
    running.abort();
    world.kill();

    let folder = folder(CURRENT_FORMAT);
    let _ = fs::remove_dir_all(&folder);
    let _ = fs::remove_dir_all(world.data_dir().join("stdio"));
    fs::remove_file(world.data_dir().join("toolgate.db-shm")).unwrap();
    copy_files(&world.data_dir(), &folder.join("data"));
    fs::copy(world.files().join("backup"), folder.join("backup")).unwrap();
    let calls: Vec<_> = calls.iter().map(|call| &call["id"]).collect();
    let expected = json!({"key": bot.key, "calls": calls, "lists": lists});
    fs::write(folder.join("expected.json"), format!("{expected:#}\n")).unwrap();
    assert_populated(&world).await;
}

async fn add_people(world: &World) -> OpenIdProvider {
    let ada = world.person("ada", &[("default", "admin")]).await;
    App::register(world).await.sign_in(&world.session(&ada).await, "bot").await;
    crate::cli::login::allowed_by(world, &ada.token).await;
    world.post(&at("invitations"), json!({"email": "new@example.com"})).await.ok();

    let provider = OpenIdProvider::start().await;
    let claims = json!({"email": "ann@example.com", "email_verified": true, "groups": ["staff"]});
    provider.directory().people.insert("ann".into(), claims);
    let settings = json!({
        "issuer": provider.issuer,
        "client_id": OpenIdProvider::CLIENT_ID,
        "client_secret": OpenIdProvider::CLIENT_SECRET,
        "groups": [{"group": "staff", "team": "default", "role": "member"}],
    });
    world.patch("/settings/sso", settings).await.ok();
    let mut browser = Browser::default();
    let departed = browser.open(&format!("{}/sso/start", world.url), &[]).await;
    let back = provider.approve(departed.headers["location"].to_str().unwrap(), "ann");
    assert_eq!(browser.open(&back, &[]).await.status, 303);
    provider
}

async fn add_accounts(world: &World, crm: &MockServer) -> (Provider, MockServer) {
    let provider = Provider::start().await;
    let wiki = world.protected("wiki", &provider, json!({})).await;
    world.authorize("wiki", "shared", &provider, "ann").await.ok();
    world.post(&at("servers/wiki/connections/shared/authorize"), json!({})).await.ok();

    world.post(&at("applications"), json!({"name": "shop"})).await.ok();
    world.put(&at("applications/shop/threads/t1"), json!({"user": "u1"})).await.ok();
    let own = json!({"agent": "bot", "url": crm.url()});
    world.put(&at("applications/shop/threads/t1/servers/own"), own).await.ok();
    let shared = json!({"slug": "shared", "url": crm.url()});
    world.post("/teams/@platform/servers", shared).await.ok();
    world.patch("/servers/shared/publication", json!({"teams": ["default"]})).await.ok();
    (provider, wiki)
}

async fn add_activity(world: &World, bot: &Agent) -> Receiver {
    let receiver = Receiver::start().await;
    receiver.answer(503, &[]);
    world.post(&at("webhooks"), json!({"name": "ops", "url": receiver.url()})).await.ok();
    let asker = world.asking_agent("asker", &["crm"]).await;
    world.client(&asker, MODERN).await.call("mcp__crm__pay", json!({"amount": 5})).await;
    world.client(bot, MODERN).await.call(LOOKUP, "{}").await.text();
    world.get(&at("unused-tools")).await.ok();
    receiver
}

async fn add_settings(world: &World) -> (MailSink, Registry) {
    let sink = MailSink::start().await;
    email::save(world, email::configuration(sink.port, "starttls")).await.ok();
    world.put(&at("email/templates/hello"), json!({"subject": "Hi", "text": "Hello"})).await.ok();
    world.patch("/settings", json!({"retention": {"calls_days": 36_500}})).await.ok();

    let registry = Registry::start().await;
    registry.publish(json!({"name": "com.example/notes", "description": "Notes"}));
    world.cli(&["catalog", "registry", "on", "--url", &registry.url, "--wait"]).await.ok();
    let model = semantic::saved_model(world);
    assert_eq!(semantic::turn_on(world, json!({"model": model})).await["state"], "ready");
    world.patch("/settings/semantic-search", json!({"enabled": false})).await.ok();
    (sink, registry)
}
