//! The console's files. These tests hold for a build without it too.

use super::*;

async fn open(world: &World, path: &str, encodings: &str) -> ApiReply {
    ApiReply::of(world.anonymous(Method::GET, path).header("accept-encoding", encodings)).await
}

#[tokio::test]
async fn every_screen_gets_the_page_under_a_strict_policy() {
    let world = World::start().await;
    let page = open(&world, "/", "identity").await;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(page.text.starts_with("<!doctype html>"), "{page:?}");
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_eq!(page.headers["x-content-type-options"], "nosniff");
    assert_eq!(page.headers["cache-control"], "no-cache");
    for path in
        ["/sign-in?next=/", "/approvals/apr-1", "/t/ann@example.com/servers", "/connections"]
    {
        assert_eq!(open(&world, path, "br, gzip;q=0").await.text, page.text, "{path}");
    }
    assert_eq!(open(&world, "/", "br, gzip").await.headers["content-encoding"], "gzip");

    for name in page.text.split("\"/assets/").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        let asset = open(&world, &format!("/assets/{name}"), "gzip").await;
        assert!(asset.headers["cache-control"].to_str().unwrap().ends_with("immutable"));
        assert!(asset.headers["content-type"].to_str().unwrap().starts_with("text/"));
    }
}

#[tokio::test]
async fn a_program_never_gets_the_page_in_place_of_a_404() {
    let world = World::start().await;
    let paths = "/api /api/v1/nothing //api/v2 /mcp/a/b/c /oauth/x /mcp-proxy /connectors/x /metrics/x /robots.txt \
        /assets/gone.js /.well-known/security.txt /x/.well-known/openid-configuration";
    for path in paths.split(' ') {
        refused(&open(&world, path, "gzip").await, 404, "unknown_route");
    }
    refused(&ApiReply::of(world.anonymous(Method::POST, "/register")).await, 404, "unknown_route");
}

#[tokio::test]
async fn setup_is_needed_only_while_nobody_can_sign_in() {
    let world = World::start().await;
    assert_eq!(open(&world, "/api/v1/setup", "identity").await.ok()["needed"], true);
    world.person("invited", &[]).await;
    assert_eq!(open(&world, "/api/v1/setup", "identity").await.ok()["needed"], false);
}
