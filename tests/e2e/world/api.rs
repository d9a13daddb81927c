//! Calling the REST API. Paths are relative to `/api/v1`.

use super::World;
use http::{HeaderMap, Method};
use reqwest::RequestBuilder;
use serde_json::Value;
use toolgate_testkit::within;

#[derive(Debug)]
pub struct ApiReply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl ApiReply {
    pub async fn of(request: RequestBuilder) -> Self {
        Self::read(request, true).await
    }

    /// Leaves the body of a 200 unread, since it has no end.
    pub async fn of_stream(request: RequestBuilder) -> Self {
        Self::read(request, false).await
    }

    async fn read(request: RequestBuilder, has_end: bool) -> Self {
        let response = within("a reply from the API", request.send()).await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text =
            if has_end || status != 200 { response.text().await.unwrap() } else { String::new() };
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// The body of a 2xx reply.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.text);
        self.json
    }

    /// The code and message of a reply that is an error.
    #[track_caller]
    pub fn problem(&self) -> (&str, &str) {
        let field = |name| self.json["error"][name].as_str().filter(|_| self.status >= 400);
        field("code").zip(field("message")).unwrap_or_else(|| panic!("expected an error: {self:?}"))
    }
}

/// Shorthands for a type that has a method `api`.
macro_rules! verbs {
    () => {
        pub async fn get(&self, path: &str) -> ApiReply {
            ApiReply::of(self.api(Method::GET, path)).await
        }

        pub async fn post(&self, path: &str, body: Value) -> ApiReply {
            ApiReply::of(self.api(Method::POST, path).json(&body)).await
        }

        pub async fn put(&self, path: &str, body: Value) -> ApiReply {
            ApiReply::of(self.api(Method::PUT, path).json(&body)).await
        }

        pub async fn patch(&self, path: &str, body: Value) -> ApiReply {
            ApiReply::of(self.api(Method::PATCH, path).json(&body)).await
        }

        pub async fn delete(&self, path: &str) -> ApiReply {
            ApiReply::of(self.api(Method::DELETE, path)).await
        }
    };
}
pub(super) use verbs;

impl World {
    /// A request without a token, for any path from the root. Send it with [`ApiReply::of`].
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    /// A request with the operator's token. Send it with [`ApiReply::of`].
    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, &format!("/api/v1{path}")).bearer_auth(self.operator_token())
    }

    verbs!();
}
