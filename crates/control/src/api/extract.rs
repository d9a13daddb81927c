//! Reads paths, queries and bodies, and refuses bad ones in the API's own error format.

use crate::error::{ApiError, Result};
use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
};
use http::{StatusCode, request::Parts};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;
use std::time::Duration;
use toolgate_model::limits::{CONFIGURATION_BYTES, MIB};

const MAX_BODY_BYTES: usize = MIB;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_CAUSE_CHARACTERS: usize = 400;

pub(super) type Reply<T> = Result<Json<T>>;
pub(super) type Created<T> = Result<(StatusCode, Json<T>)>;

pub(super) fn created<T>(view: T) -> (StatusCode, Json<T>) {
    (StatusCode::CREATED, Json(view))
}

pub(super) struct Path<T>(pub(super) T);

/// The segment after the team's: a slug, name or id.
pub(super) struct Name(pub(super) String);

pub(super) struct Query<T>(pub(super) T);

/// A JSON body. No body at all counts as `{}`.
pub(super) struct Body<T>(pub(super) T);

/// The same, for a body that holds a whole configuration file.
pub(super) struct LargeBody<T>(pub(super) T);

/// The fields of an HTML form.
pub(super) struct Form<T>(pub(super) T);

impl<T: DeserializeOwned + Send> FromRequestParts<()> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, (): &()) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, &()).await;
        let message = "The path is not valid UTF-8. Check its percent-encoding.";
        path.map(|path| Self(path.0)).map_err(|_| ApiError::invalid("bad_request", message))
    }
}

impl FromRequestParts<()> for Name {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, (): &()) -> Result<Self> {
        let Path((_team, name)) = Path::<(String, String)>::from_request_parts(parts, &()).await?;
        Ok(Self(name))
    }
}

impl<T: DeserializeOwned> FromRequestParts<()> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, (): &()) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        let refusal = |text: String| ApiError::invalid("bad_query", format!("{}.", brief(&text)));
        query.map(|query| Self(query.0)).map_err(|rejection| refusal(rejection.body_text()))
    }
}

impl<T: DeserializeOwned> FromRequest<()> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, (): &()) -> Result<Self> {
        parse(&read(request).await?).map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<()> for LargeBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, (): &()) -> Result<Self> {
        parse(&read_up_to(request, CONFIGURATION_BYTES).await?).map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<()> for Form<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, (): &()) -> Result<Self> {
        let form = serde_urlencoded::from_bytes(&read(request).await?).map(Self);
        form.map_err(|_| {
            ApiError::invalid("bad_request", "The form is damaged. Open the page again.")
        })
    }
}

async fn read(request: Request) -> Result<Bytes> {
    read_up_to(request, MAX_BODY_BYTES).await
}

async fn read_up_to(request: Request, limit: usize) -> Result<Bytes> {
    let too_large = || {
        let message = format!(
            "The request's body is over the API's limit of {} MiB. Send less.",
            limit / MIB
        );
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", message)
    };
    if axum::body::HttpBody::size_hint(request.body()).lower() > limit as u64 {
        return Err(too_large());
    }
    let body = Limited::new(request.into_body(), limit).collect();
    let body = tokio::time::timeout(BODY_TIMEOUT, body).await.map_err(|_| {
        let message = "The request's body did not arrive within 30 seconds. Send it again.";
        ApiError::new(StatusCode::REQUEST_TIMEOUT, "slow_request", message)
    })?;
    match body {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(_) => Err(ApiError::invalid("bad_request", "The body was cut off. Send it again.")),
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    let body = if body.is_empty() { b"{}" } else { body };
    let bad_json = |cause: String| {
        ApiError::invalid("bad_json", format!("The body must be one JSON object in UTF-8{cause}."))
    };
    // Serde would also fill a struct from an array, by position.
    if !body.starts_with(b"{") {
        return Err(bad_json(String::new()));
    }
    let mut reader = serde_json::Deserializer::from_slice(body);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let field = error.path().iter().next().map(ToString::to_string);
        match error.into_inner() {
            error if error.is_data() => bad_field(field, &error.to_string()),
            error => bad_json(format!(": {error}")),
        }
    })?;
    reader.end().map_err(|error| bad_json(format!(": {error}")))?;
    Ok(value)
}

/// Serde's message may quote the value, which may be a secret. Only what it expected is kept.
fn bad_field(field: Option<String>, cause: &str) -> ApiError {
    let cause = cause.rsplit_once(" at line ").map_or(cause, |(cause, _)| cause);
    if cause.starts_with("unknown field") {
        return ApiError::invalid("unknown_field", format!("The body has an {}.", brief(cause)));
    }
    let Some(field) = field else {
        return ApiError::invalid("bad_field", format!("The body has a {}.", brief(cause)));
    };
    let expected =
        cause.rsplit_once("expected ").map(|(_, what)| format!(": expected {}", brief(what)));
    let message = format!("The field `{field}` is not valid{}.", expected.unwrap_or_default());
    ApiError::invalid("bad_field", message)
}

fn brief(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(MAX_CAUSE_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use toolgate_model::api::{NewSecret, ServerRequest};

    #[test]
    fn a_bad_body_gets_its_cause_but_not_its_values_back() {
        for (body, code, cause) in [
            (r#"{"url": "marker"#, "bad_json", "EOF"),
            (r#"["marker"]"#, "bad_json", "one JSON object"),
            (r#"{} "marker""#, "bad_json", "trailing"),
            (r#"{"ulr": "marker"}"#, "unknown_field", "`ulr`"),
            (r#"{"url": "marker", "url": "marker"}"#, "bad_field", "duplicate field `url`"),
            (
                r#"{"headers": "expected marker"}"#,
                "bad_field",
                "`headers` is not valid: expected a map",
            ),
            (r#"{"headers": {"marker": 1}}"#, "bad_field", "expected a string"),
            (r#"{"transport": "marker"}"#, "bad_field", "`http`"),
        ] {
            let error = parse::<ServerRequest>(body.as_bytes()).unwrap_err();
            assert_eq!(error.code, code, "{body}");
            assert!(
                error.message.contains(cause) && !error.message.contains("marker"),
                "{error:?}"
            );
        }
        assert!(parse::<NewSecret>(b"").unwrap_err().message.contains("missing field `value`"));
    }

    #[test]
    fn a_body_saved_with_a_byte_order_mark_and_crlf_reads_the_same() {
        let request: ServerRequest = parse(b"\xef\xbb\xbf{\r\n\"slug\": \"crm\"\r\n}\r\n").unwrap();
        assert_eq!(request.slug.as_deref(), Some("crm"));
    }
}
