//! What a code buys, and what an access token opens.

use super::*;
use toolgate_testkit::ERAS;
use toolgate_vault::{Access, AccessTokens};

const PINNED: &str = "/mcp/default/bot";

#[tokio::test]
async fn a_token_calls_as_its_person_and_is_neither_listed_nor_passed_on() {
    let (world, crm, ada, app) = setting().await;
    let reply = app.redeem(&app.allowed(&ada, "bot").await, &[]).await;
    assert_eq!(reply.headers["cache-control"], "no-store");
    let tokens = reply.ok();
    for revision in ERAS {
        assert_eq!(
            app.client(&tokens, revision).connect().await.call(LOOKUP, "{}").await.text(),
            "{}"
        );
    }
    let call = &world.ended_calls(2).await[0];
    assert_eq!([&call["user"], &call["agent"]], [&*ada.email, "bot"]);
    assert!(tokens["access_token"].as_str().unwrap().starts_with("tgm_"));
    assert!(!format!("{:?}{}", crm.requests(), world.log()).contains("tgm_"));

    let keys = world.get(&format!("{TEAM}/agents/bot/keys")).await.ok();
    assert_eq!(keys["items"].as_array().unwrap().len(), 1);
    let rotate = format!("{TEAM}/keys/{}/rotate", call["key_id"].as_str().unwrap());
    assert_eq!(ada.post(&rotate, json!({})).await.problem().0, "not_found");
}

#[tokio::test]
async fn no_token_opens_the_rest_api_or_passes_for_another_kind() {
    let (world, _crm, ada, app) = setting().await;
    let answer = app.allowed(&ada, "bot").await;
    let code = json!(parameter(&answer, "code"));
    assert_eq!(refused(&app.refresh(&json!({"refresh_token": code})).await).1, "invalid_grant");
    let tokens = app.redeem(&answer, &[]).await.ok();
    for token in [&tokens["access_token"], &tokens["refresh_token"], &code] {
        let request =
            world.anonymous(Method::GET, "/api/v1/me").bearer_auth(token.as_str().unwrap());
        assert_eq!(ApiReply::of(request).await.status, 401);
    }
    assert_eq!(app.status(&json!({"access_token": tokens["refresh_token"]})).await, 401);
    let as_code = [("code", tokens["refresh_token"].as_str().unwrap())];
    assert_eq!(refused(&app.redeem(&answer, &as_code).await).1, "invalid_grant");
    assert_eq!(app.status(&tokens).await, 200);
}

#[tokio::test]
async fn a_code_needs_its_verifier_client_redirect_and_resource() {
    let (world, _crm, ada, app) = setting().await;
    let (answer, other) = (app.allowed(&ada, "bot").await, App::register(&world).await);
    let (wrong, pinned) = ("w".repeat(43), app.at(PINNED).resource());
    for (change, code) in [
        (("code_verifier", &*wrong), "invalid_grant"),
        (("code_verifier", ""), "invalid_grant"),
        (("client_id", &*other.id), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:7778/callback"), "invalid_grant"),
        (("resource", &*pinned), "invalid_target"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("code", ""), "invalid_request"),
        (("grant_type", "client_credentials"), "unsupported_grant_type"),
    ] {
        assert_eq!(refused(&app.redeem(&answer, &[change]).await), (400, code), "{change:?}");
    }
    app.redeem(&answer, &[]).await.ok();
}

#[tokio::test]
async fn a_reused_code_is_refused_and_ends_what_it_bought() {
    let (world, _crm, ada, app) = setting().await;
    let answer = app.allowed(&ada, "bot").await;
    let tokens = app.redeem(&answer, &[]).await.ok();
    assert_eq!(app.redeem(&answer, &[("code_verifier", "")]).await.status, 400);
    assert_eq!(app.status(&tokens).await, 200);

    assert_eq!(refused(&app.redeem(&answer, &[]).await), (400, "invalid_grant"));

    assert_eq!(app.status(&tokens).await, 401);
    assert_eq!(refused(&app.refresh(&tokens).await).1, "invalid_grant");
    assert_eq!(audited(&world, "client.reuse").await, 1);
}

#[tokio::test]
async fn a_token_works_only_at_the_endpoint_that_it_was_issued_for() {
    let (_world, _crm, ada, app) = setting().await;
    let paths = ["/mcp", PINNED, "/mcp-proxy/server/crm"];
    for own in paths {
        let tokens = app.at(own).sign_in(&ada, "bot").await;
        for path in paths {
            let app = app.at(path);
            assert_eq!(app.status(&tokens).await, if path == own { 200 } else { 401 });
            assert_eq!(app.refresh(&tokens).await.status, if path == own { 200 } else { 400 });
        }
    }
}

#[tokio::test]
async fn a_client_that_names_no_resource_reaches_only_the_chosen_agent() {
    let (world, _crm, ada, app) = setting().await;
    world.agent("other", &["crm"]).await;
    let request = parameter(location(&app.authorize(&[("resource", "")]).await), "request");
    let chosen = json!({"team": "default", "agent": "bot"});
    let answer = ada.post(&format!("/consents/{request}/allow"), chosen).await.ok();
    let tokens =
        app.redeem(answer["redirect_url"].as_str().unwrap(), &[("resource", "")]).await.ok();
    for (path, status) in [("/mcp", 200), (PINNED, 200), ("/mcp/default/other", 404)] {
        assert_eq!(app.at(path).status(&tokens).await, status);
    }
}

#[tokio::test]
async fn what_has_expired_is_refused_and_then_deleted() {
    let (mut world, _crm, ada, app) = setting().await;
    let (tokens, answer) = (app.sign_in(&ada, "bot").await, app.allowed(&ada, "bot").await);
    let sealer = AccessTokens::new(&world.keyring().await);
    let access = sealer.read(tokens["access_token"].as_str().unwrap().as_bytes()).unwrap();
    let key = access.key;
    let aged = sealer.issue(&Access { expires_at: access.expires_at - 3600, ..access });
    assert_eq!(app.status(&json!({"access_token": aged})).await, 401);

    world.database.execute(&world.data_dir(), "UPDATE client_grants SET expires_at = 1");

    assert_eq!(refused(&app.redeem(&answer, &[]).await).1, "invalid_grant");
    assert_eq!(refused(&app.refresh(&tokens).await).1, "invalid_grant");
    let store = world.stopped_store().await;
    store.sweep_client_grants().await.unwrap();
    assert_eq!(store.client_grant_with(key).await.unwrap(), None);
}

#[tokio::test]
async fn one_client_too_many_signs_out_the_one_that_has_been_idle_longest() {
    let (_world, _crm, ada, app) = setting().await;
    let (busy, idle) = (app.sign_in(&ada, "bot").await, app.sign_in(&ada, "bot").await);
    app.refresh(&busy).await.ok();
    for _ in 2..100 {
        app.allowed(&ada, "bot").await;
    }
    assert_eq!(app.status(&idle).await, 200);
    app.allowed(&ada, "bot").await;
    assert_eq!([app.status(&busy).await, app.status(&idle).await], [200, 401]);
}
