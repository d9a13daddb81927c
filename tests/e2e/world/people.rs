//! Teams, and people who call the REST API with tokens of their own.

use super::{ApiReply, World, api::verbs};
use http::Method;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

pub const PASSWORD: &str = "correct horse battery";

/// It holds the gateway's URL, so it does not outlast a restart.
#[derive(Clone)]
pub struct Person {
    pub email: String,
    pub token: String,
    /// The cookie and CSRF token that it sends in place of its token.
    session: Option<(String, String)>,
    http: reqwest::Client,
    url: String,
}

/// The token in a reply's `link`.
pub fn link_token(created: &Value) -> &str {
    created["link"].as_str().unwrap().split_once('#').unwrap().1
}

impl World {
    pub async fn team(&self, name: &str) {
        self.post("/teams", json!({"name": name})).await.ok();
    }

    /// `NAME@example.com`, with a role in each of these teams and in no other.
    pub async fn person(&self, name: &str, roles: &[(&str, &str)]) -> Person {
        let email = format!("{name}@example.com");
        let invitation =
            self.post("/teams/default/invitations", json!({"email": email})).await.ok();
        self.accept(link_token(&invitation), PASSWORD).await.ok();
        self.delete(&format!("/teams/default/members/{email}")).await.ok();
        for (team, role) in roles {
            self.put(&format!("/teams/{team}/members/{email}"), json!({"role": role})).await.ok();
        }
        let created = self.sign_in(&email, PASSWORD).await.ok();
        let token = created["token"].as_str().unwrap().to_owned();
        Person { email, token, session: None, http: self.http.clone(), url: self.url.clone() }
    }

    /// The same person, in a browser.
    pub async fn session(&self, person: &Person) -> Person {
        let entered = json!({"email": person.email, "password": PASSWORD});
        let reply = self.post_anonymously("/sessions", entered).await;
        let cookie = reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        let session = (cookie.to_owned(), reply.json["csrf_token"].as_str().unwrap().to_owned());
        Person { session: Some(session), ..person.clone() }
    }

    /// One who is in no team.
    pub async fn platform_admin(&self, name: &str) -> Person {
        let person = self.person(name, &[]).await;
        self.patch(&format!("/people/{}", person.email), json!({"platform_admin": true}))
            .await
            .ok();
        person
    }

    /// Asks for a personal token.
    pub async fn sign_in(&self, email: &str, password: &str) -> ApiReply {
        self.post_anonymously("/tokens", json!({"email": email, "password": password})).await
    }

    pub async fn accept(&self, token: &str, password: &str) -> ApiReply {
        self.post_anonymously("/links/accept", json!({"token": token, "password": password})).await
    }

    pub async fn post_anonymously(&self, path: &str, body: Value) -> ApiReply {
        ApiReply::of(self.anonymous(Method::POST, &format!("/api/v1{path}")).json(&body)).await
    }
}

impl Person {
    /// Send it with [`ApiReply::of`].
    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/api/v1{path}", self.url));
        match &self.session {
            Some((cookie, csrf)) => request.header("cookie", cookie).header("x-csrf-token", csrf),
            None => request.bearer_auth(&self.token),
        }
    }

    /// The same client, with any other token.
    pub fn with_token(&self, token: &Value) -> Self {
        Self { token: token.as_str().unwrap().to_owned(), session: None, ..self.clone() }
    }

    verbs!();
}
