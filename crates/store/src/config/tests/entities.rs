use super::*;
use toolgate_model::{AgentId, Attachment, KeyDigest, KeyId, ModeChoice, api::KeyView};

fn granting(servers: &[&Server]) -> Grants {
    let attachments = servers.iter().map(|server| Attached {
        slug: server.slug.clone(),
        attachment: Attachment::all_tools(server.id.clone()),
    });
    Grants { attachments: attachments.collect(), ..Grants::default() }
}

async fn add_key(change: &mut Change, agent: &str, text: &str) -> Key {
    let view = KeyView {
        id: KeyId::random(),
        agent: agent.into(),
        label: "laptop".into(),
        hint: "hint".into(),
        user: Some("shop:1".into()),
        user_id: Some("user-1".into()),
        created_by: "operator".into(),
        ends_with: None,
        last_used_at: None,
        replaced_by: None,
        thread: None,
        created_at: change.at(),
        expires_at: None,
        revoked_at: None,
    };
    let agent = change.agent(agent).await.unwrap().unwrap().id;
    let digest = KeyDigest::of(text.as_bytes());
    let key = Key { view, agent, digest, thread: None, application: None };
    change.insert_key(&key).await.unwrap();
    key
}

#[tokio::test]
async fn snapshots_come_back_byte_for_byte_and_accepting_clears_the_pending_one() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let server = add_server(&mut change, "crm", &[]).await;
    let mut next = snapshot(r#"{"z" : 1.50, "a":123456789012345678901234567890,"s":"\u0000\/"}"#);
    next.definitions.instructions = Some("raw \0 and\r\nmore".into());
    change.put_snapshot(&server.id, SnapshotState::Pending, &next).await.unwrap();
    let record = change.server("crm").await.unwrap().unwrap();
    assert_eq!((&record.server, record.pending), (&server, Some(next.id.clone())));
    assert_ne!(change.accepted(&server.id).await.unwrap(), next);

    change.put_snapshot(&server.id, SnapshotState::Accepted, &next).await.unwrap();
    assert_eq!(change.accepted(&server.id).await.unwrap(), next);
    assert_eq!(change.server(server.id.as_str()).await.unwrap().unwrap().pending, None);
    commit(change).await;
    assert_eq!(
        store.read(&TeamId::platform()).await.unwrap().routing().await.unwrap().servers[0].1,
        next.offer()
    );
}

#[tokio::test]
async fn nul_in_text_is_no_error_and_matches_nothing() {
    let site = Site::new();
    let (store, team) = site.open().await;
    assert_eq!(store.team("default\0").await.unwrap(), None);
    let mut change = begin(&store, &team).await;
    let server = add_server(&mut change, "crm", &[]).await;
    change.put_server(&Server { name: "a\0b".into(), ..server }).await.unwrap();
    assert_eq!(change.server("crm").await.unwrap().unwrap().server.name, "a\u{fffd}b");
    assert_eq!(change.server("crm\0").await.unwrap(), None);
    assert_eq!(change.agent("\0").await.unwrap(), None);
    assert_eq!(change.secret("\0").await.unwrap(), None);
    assert_eq!(change.key(&"\0".into()).await.unwrap(), None);
    assert_eq!(change.servers(&Window { after: "\0".into(), limit: 1 }).await.unwrap().items, []);
}

#[tokio::test]
async fn lists_come_in_byte_order_through_every_page() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let (a, b) = (add_server(&mut change, "a", &[]).await, add_server(&mut change, "b", &[]).await);
    let names = ["B", "a-z", "a.b", "a_a", "ab"];
    for name in names.iter().rev() {
        change.insert_agent(name, &granting(&[&b, &a])).await.unwrap();
    }
    for limit in 1..=6 {
        let (mut window, mut seen) = (first(limit), Vec::new());
        loop {
            let page = change.agents(&window).await.unwrap();
            assert!(page.items.iter().all(|agent| agent.grants == granting(&[&b, &a])));
            seen.extend(page.items.into_iter().map(|agent| agent.name));
            let Some(cursor) = page.next_cursor else { break };
            window.after = cursor;
        }
        assert_eq!(seen, names);
    }
}

#[tokio::test]
async fn an_entered_secret_goes_with_its_last_server_and_a_named_one_stays() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let entered = add_secret(&mut change, "entered", SecretKind::Value).await;
    let named = add_secret(&mut change, "named", SecretKind::Named).await;
    let one = add_server(&mut change, "one", &[&entered, &named]).await;
    let two = add_server(&mut change, "two", &[&entered]).await;
    assert_eq!(change.servers_using(&entered).await.unwrap(), [one.slug, two.slug]);

    change.delete_server(&one.id).await.unwrap();
    assert_eq!(change.secrets(&first(9)).await.unwrap().items.len(), 2);
    change.delete_server(&two.id).await.unwrap();
    assert_eq!(change.secret("entered").await.unwrap(), None);
    assert!(change.secret("named").await.unwrap().is_some());
}

#[tokio::test]
async fn an_old_version_is_kept_but_never_grants_a_new_server_of_the_same_slug() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let crm = add_server(&mut change, "crm", &[]).await;
    let mut grants = granting(&[&crm]);
    grants.attachments[0].attachment.modes.insert("nul\0tool".into(), ModeChoice::Off);
    change.insert_agent("bot", &grants).await.unwrap();
    let agent = change.agent("bot").await.unwrap().unwrap();
    assert_eq!((&agent.grants, agent.based_on), (&grants, None));
    assert_eq!(change.agents_using(&crm.id).await.unwrap(), (vec!["bot".to_owned()], 1));

    let next = change.insert_private_version(&agent.id, Some(1), &Grants::default()).await.unwrap();
    change
        .update_agent(&Agent { position: agent.position.advanced_to(next), ..agent.clone() })
        .await
        .unwrap();
    let edited = change.agent("bot").await.unwrap().unwrap();
    assert_eq!(
        (edited.position.current.version, edited.based_on, edited.latest_version),
        (2, Some(1), 2)
    );
    assert_eq!(change.agents_using(&crm.id).await.unwrap(), (Vec::new(), 0));
    change.update_agent(&agent).await.unwrap();
    assert_eq!(change.agent("bot").await.unwrap().unwrap().grants, grants);

    change.delete_server(&crm.id).await.unwrap();
    add_server(&mut change, "crm", &[]).await;
    assert_eq!(change.agent("bot").await.unwrap().unwrap().grants.attachments, []);
}

#[tokio::test]
async fn agents_that_share_a_version_each_have_it_whole_with_only_their_own_modes_on_any_page() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let wiki = add_server(&mut change, "wiki", &[]).await;
    let crm = add_server(&mut change, "crm", &[]).await;
    let mut shared = granting(&[&wiki, &crm]);
    shared.attachments[0].attachment.modes.insert("two\nlines 'quoted'".into(), ModeChoice::Ask);
    let template = change.insert_template("shared").await.unwrap();
    let version = change.insert_version(&template, None, "", &shared).await.unwrap();
    let on = Deployment { template, version };
    for name in ["d", "a", "c"] {
        change.insert_agent_on(&AgentId::random(), name, &on).await.unwrap();
    }
    change.insert_agent("b", &granting(&[&crm])).await.unwrap();
    let mut narrowed = change.agent("a").await.unwrap().unwrap();
    narrowed.own_modes = [(crm.id.clone(), [("tool".into(), ModeChoice::Off)].into())].into();
    change.update_agent(&narrowed).await.unwrap();

    let all = change.agents(&first(9)).await.unwrap().items;
    let is_as_shared: Vec<_> = all.iter().map(|agent| agent.grants == shared).collect();
    assert_eq!(is_as_shared, [false, false, true, true]);
    let later = change.agents(&Window { after: "b".into(), limit: 9 }).await.unwrap();
    assert_eq!(later.items, all[2..]);

    let (names, count) = change.agents_using(&wiki.id).await.unwrap();
    assert_eq!((names.join(" "), count), ("a c d".to_owned(), 3));
    let counted = change.counted_servers(&first(9)).await.unwrap().items;
    assert_eq!(counted.iter().map(|each| each.agents).collect::<Vec<_>>(), [4, 3]);
    assert!(change.all_servers(&first(9)).await.unwrap().items.is_empty());
}

#[tokio::test]
async fn a_key_is_found_until_it_is_revoked_or_its_agent_goes() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    change.insert_agent("bot", &Grants::default()).await.unwrap();
    let one = add_key(&mut change, "bot", "one").await;
    commit(change).await;
    let grant = store.find_key(one.digest).await.unwrap().unwrap();
    assert_eq!((&grant.id, &grant.user), (&one.view.id, &one.view.user_id));

    let mut change = begin(&store, &team).await;
    let two = add_key(&mut change, "bot", "two").await;
    change.revoke_key(&one.view.id).await.unwrap();
    let after = change.keys(&one.agent, &first(1)).await.unwrap().next_cursor.unwrap();
    let rest = change.keys(&one.agent, &Window { after, limit: 1 }).await.unwrap();
    assert_eq!((rest.items, rest.next_cursor), (vec![two.clone()], None));
    assert_eq!(change.working_keys(&one.agent).await.unwrap(), std::slice::from_ref(&two));
    commit(change).await;
    assert_eq!(store.find_key(one.digest).await.unwrap(), None);

    let mut change = begin(&store, &team).await;
    let agent = change.agent("bot").await.unwrap().unwrap();
    change.delete_agent(&agent).await.unwrap();
    commit(change).await;
    assert_eq!(store.find_key(two.digest).await.unwrap(), None);
}

#[tokio::test]
async fn another_team_sees_and_changes_nothing_but_shares_the_slugs() {
    let site = Site::new();
    let (store, team) = site.open().await;
    let mut change = begin(&store, &team).await;
    let secret = add_secret(&mut change, "token", SecretKind::Named).await;
    let crm = add_server(&mut change, "crm", &[&secret]).await;
    let agent = change.insert_agent("bot", &granting(&[&crm])).await.unwrap();
    let key = add_key(&mut change, "bot", "key").await;
    commit(change).await;

    let other = TeamId::random();
    let mut change = begin(&store, &other).await;
    change.insert_team("other").await.unwrap();
    assert!(change.is_slug_taken(&crm.slug).await.unwrap());
    assert_eq!(change.server(crm.id.as_str()).await.unwrap(), None);
    assert_eq!(change.snapshot(&crm.id, SnapshotState::Accepted).await.unwrap(), None);
    assert_eq!(change.secret("token").await.unwrap(), None);
    assert_eq!(change.secrets_of(&crm.id).await.unwrap(), []);
    assert_eq!(change.agent_by_id(&agent).await.unwrap(), None);
    assert_eq!(change.key(&key.view.id).await.unwrap(), None);
    change.revoke_key(&key.view.id).await.unwrap();
    change.delete_server(&crm.id).await.unwrap();
    change.delete_secret(&secret).await.unwrap();
    commit(change).await;
    assert!(begin(&store, &other).await.put_server(&server("thief", &[&secret])).await.is_err());

    let routing = store.read(&TeamId::platform()).await.unwrap().routing().await.unwrap();
    assert_eq!(routing.agents[0].grants, granting(&[&crm]));
    assert_eq!(routing.secrets[&crm.id][0].id, secret);
    assert!(store.find_key(key.digest).await.unwrap().is_some());
}
