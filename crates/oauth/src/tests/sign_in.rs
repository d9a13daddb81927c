use super::*;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

fn source(provider: &Provider) -> TokenSource {
    provider.token_source(Client::pasted("app", false, Some(provider)))
}

/// Through JSON, as a flow is between its start and its callback.
async fn finish(oauth: &OAuth, started: &Started) -> Tokens {
    let pending: Pending = serde_json::from_value(json!(started.pending)).unwrap();
    let code =
        pending.accept(&Callback::parse("code=the%2Bcode&state=the-state").unwrap()).unwrap();
    oauth.exchange(&team(), &pending, None, &code, &started.verifier).await.unwrap()
}

#[tokio::test]
async fn a_code_is_exchanged_with_the_verifier_of_its_challenge() {
    let (site, oauth) = (Site::start().await, oauth());
    site.json("/token", 200, json!({"access_token": "a", "token_type": "Bearer"}));
    let page = json!({"authorization_endpoint": site.url("/authorize?tenant=1&state=theirs")});
    let provider = provider_at(&site, &oauth, page).await;
    let start = || oauth.authorize(&provider, &source(&provider), ask(&[], &[])).unwrap();

    let started = start();
    assert_eq!(finish(&oauth, &started).await.access.expose(), "a");

    let verifier = started.verifier.expose();
    let asked = json!({
        "tenant": "1", "response_type": "code", "client_id": "app", "redirect_uri": REDIRECT,
        "state": "the-state", "resource": site.url(""), "code_challenge_method": "S256",
        "code_challenge": URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)),
    });
    assert_eq!(query(&started), asked);
    let sent = json!({
        "grant_type": "authorization_code", "code": "the+code", "code_verifier": verifier,
        "redirect_uri": REDIRECT, "resource": site.url(""), "client_id": "app",
    });
    assert_eq!(pairs(&site.last().body), sent);
    assert_ne!(start().verifier, started.verifier);
}

#[tokio::test]
async fn entra_gets_the_resource_without_a_new_slash_or_replaced_or_not_at_all() {
    let (site, oauth) = (Site::start().await, oauth());
    site.json("/token", 200, json!({"access_token": "a"}));
    let provider = provider_at(&site, &oauth, json!({})).await;
    assert_eq!(provider.resource, Some(format!("http://{}", site.address)));

    for resource in [provider.resource.clone(), Some("api://App".into()), None] {
        let source = TokenSource { resource: resource.clone(), ..source(&provider) };
        let started = oauth.authorize(&provider, &source, ask(&[], &[])).unwrap();
        assert_eq!(query(&started)["resource"], json!(resource));
        finish(&oauth, &started).await;
        assert_eq!(pairs(&site.last().body)["resource"], json!(resource));
        oauth.refresh(&team(), &source, None, &Secret::new("r")).await.unwrap();
        assert_eq!(pairs(&site.last().body)["resource"], json!(resource));
    }
}

#[tokio::test]
async fn pkce_must_be_advertised_except_by_entra() {
    let site = Site::start().await;
    let as_entra = oauth_with(&[("https://login.microsoftonline.com", &site)], &[]);
    for methods in [json!(null), json!(["plain"])] {
        let (oauth, changes) = (oauth(), json!({"code_challenge_methods_supported": methods}));
        let provider = provider_at(&site, &oauth, changes).await;
        for error in [
            oauth.identify(&team(), &provider, REDIRECT, None).await.unwrap_err(),
            oauth.authorize(&provider, &source(&provider), ask(&[], &[])).unwrap_err(),
        ] {
            assert_eq!(error.kind, ErrorKind::PkceUnsupported);
        }
    }
    let provider = discover(&as_entra, &site).await.unwrap().unwrap();
    let started = as_entra.authorize(&provider, &source(&provider), ask(&[], &[])).unwrap();
    assert_eq!(query(&started)["code_challenge_method"], "S256");
}

#[tokio::test]
async fn google_is_asked_for_a_refresh_token_and_its_absence_is_noticed() {
    let site = Site::start().await;
    let oauth = oauth_with(&[("https://accounts.google.com", &site)], &[]);
    site.json(SERVER_METADATA, 200, metadata(&site, json!({})));
    site.json("/token", 200, json!({"access_token": "a", "expires_in": 3599}));
    let provider = discover(&oauth, &server_of(&site.url("/")).await).await.unwrap().unwrap();
    let start = |name: &str, value: &str| {
        oauth.authorize(&provider, &source(&provider), ask(&[], &[(name.into(), value.into())]))
    };

    let started = start("hd", "a&b").unwrap();
    let sent = ["access_type", "prompt", "hd"].map(|name| query(&started)[name].clone());
    assert_eq!(sent, ["offline", "consent", "a&b"]);
    let tokens = finish(&oauth, &started).await;
    assert!(tokens.expires_at.is_some() && tokens.refresh.is_none());
    assert!(query(&start("prompt", "").unwrap())["prompt"].is_null());
    assert_eq!(start("redirect_uri", "x").unwrap_err().kind, ErrorKind::BadRequest);
}

#[test]
fn scopes_are_united_and_offline_access_is_added_where_it_is_offered() {
    let base = Provider::at_default_endpoints("https://a.example").unwrap();
    for (found, has_offline_access, chosen, more, wanted) in [
        ("", false, "", "", ""),
        ("", true, "", "", ""),
        ("a b", false, "", "", "a b"),
        ("a", true, "", "", "a offline_access"),
        ("a", true, "c", "", "c"),
        ("a", false, "", "a b c b", "a b c"),
        ("a", true, "", "offline_access b", "a offline_access b"),
    ] {
        let provider = Provider { scopes: words(found), has_offline_access, ..base.clone() };
        let scopes = provider.scopes_to_ask(&words(chosen), &words(more));
        let sent =
            query(&oauth().authorize(&provider, &source(&provider), ask(&scopes, &[])).unwrap());
        assert_eq!(sent["scope"].as_str(), Some(wanted).filter(|it| !it.is_empty()));
        assert_eq!(sent["prompt"] == "consent", wanted.contains("offline_access"));
    }
}

#[test]
fn a_callback_counts_only_if_it_is_from_the_issuer() {
    use ErrorKind::{BadRequest, Denied, IssuerMismatch};
    let source = source(&Provider::at_default_endpoints("https://a.example").unwrap());
    for (iss_required, query, failure) in [
        (true, "code=c&iss=https%3A%2F%2Fa.example", None),
        (false, "code=c", None),
        (true, "code=c", Some(IssuerMismatch)),
        (false, "code=c&iss=https://a.example/", Some(IssuerMismatch)),
        (false, "code=c&iss=https://A.example", Some(IssuerMismatch)),
        (false, "error=theirs&iss=https://b.example", Some(IssuerMismatch)),
        (false, "code=c&error=theirs", Some(Denied)),
        (false, "code=c&iss=https://a.example&iss=x", Some(BadRequest)),
        (false, "code=", Some(BadRequest)),
    ] {
        let (source, redirect_uri) = (source.clone(), REDIRECT.into());
        let pending = Pending { source, redirect_uri, scopes: vec![], iss_required };
        let error = Callback::parse(query).and_then(|callback| pending.accept(&callback)).err();
        assert_eq!(error.as_ref().map(|error| error.kind), failure, "{query}");
        assert_eq!(error.is_some_and(|it| it.message.contains("theirs")), failure == Some(Denied));
    }
}
