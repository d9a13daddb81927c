//! The gateway's own errors. Each has a stable code.

use crate::served::ServerRoute;
use http::StatusCode;
use std::borrow::Cow;
use toolgate_mcp::{Answer, Json, JsonError, MessageError, Object, code, method, translate};
use toolgate_model::Revision;
use toolgate_policy::Objection;
use toolgate_upstream::{Failure, Fault};

pub(crate) const MAY_HAVE_RUN: &str = "The outcome is unknown: the call may have run. If it changes something, \
                            check whether it took effect before you repeat it.";
const RAN_IN_PART: &str = "That was a later step: the earlier steps of this call may have had their \
                           effect, so check before you repeat it.";

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub code: &'static str,
    /// `None` for what a model should read and act on, as opposed to a fault of the client.
    rpc_code: Option<i64>,
    message: Cow<'static, str>,
    data: Option<Box<Object>>,
}

impl Problem {
    /// The request can't be taken as MCP at all.
    pub fn http(
        status: StatusCode,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self::rpc(code::INVALID_REQUEST, code, message).with_status(status)
    }

    pub fn rpc(rpc_code: i64, code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { rpc_code: Some(rpc_code), ..Self::of_call(code, message) }
    }

    pub fn invalid_params(message: impl Into<Cow<'static, str>>) -> Self {
        Self::rpc(code::INVALID_PARAMS, "invalid_params", message)
    }

    pub fn header_mismatch(name: &str) -> Self {
        let message = format!("The {name} header is missing or does not match the request's body.");
        Self::rpc(code::HEADER_MISMATCH, "header_mismatch", message)
            .with_status(StatusCode::BAD_REQUEST)
    }

    pub fn unsupported_version(requested: &str) -> Self {
        let data = Object::default()
            .with("supported", supported_versions())
            .with("requested", Json::string(shortened(requested)));
        Self::rpc(code::UNSUPPORTED_VERSION, "unsupported_version", "Unsupported protocol version")
            .with_status(StatusCode::BAD_REQUEST)
            .with_data(data)
    }

    pub fn unknown_method(name: &str, revision: Revision) -> Self {
        let status = if revision.is_modern() { StatusCode::NOT_FOUND } else { StatusCode::OK };
        let message = format!("Method not found: {}", shortened(name));
        Self::rpc(code::METHOD_NOT_FOUND, "unknown_method", message).with_status(status)
    }

    /// A well-formed call that did not get its answer.
    pub fn of_call(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { status: StatusCode::OK, code, rpc_code: None, message: message.into(), data: None }
    }

    pub fn log_unavailable() -> Self {
        let message =
            "The gateway can't record calls right now, so it refuses them. Try again later.";
        Self::of_call("log_unavailable", message)
    }

    pub fn of_objection(tool: &str, objection: &Objection) -> Self {
        let is_meant = *objection == Objection::RuledOut;
        let message = format!(
            "These arguments are not allowed for `{tool}`: {objection}. The call did not run. \
             Do not repeat it unchanged; if it is needed as it is, tell the user."
        );
        Self::of_call(if is_meant { "arguments_refused" } else { "condition_failed" }, message)
    }

    /// Says what the server said, but nothing of its address, command or output.
    pub fn of_failure(failure: &Failure, server: &ServerRoute) -> Self {
        let slug = &server.catalog.slug;
        let late =
            format!("it did not answer within its time-out of {} s", server.timeout().as_secs());
        let ask_admin = "Ask the gateway's admin to check the server.";
        let detail = failure.detail.as_str();
        let (code, cause, advice) = match failure.fault {
            Fault::Unreachable | Fault::Stale => {
                ("server_unreachable", "it can't be reached", "Try again later.")
            }
            Fault::CannotStart(_) => ("server_unreachable", "it fails to start", ask_admin),
            Fault::Settings(_) | Fault::AddressRefused => {
                ("address_refused", "its address is not allowed", ask_admin)
            }
            Fault::StdioOff => ("stdio_disabled", detail, "Go on without this server."),
            Fault::NoCredential(code) if failure.may_have_run => {
                return Self::of_call(code, format!("{detail} {RAN_IN_PART}"));
            }
            Fault::NoCredential(code) => return Self::of_call(code, detail.to_owned()),
            Fault::AccountChanged => ("credential_unavailable", detail, "Try again."),
            Fault::CredentialsRefused if server.upstream.has_accounts() => (
                "credentials_refused",
                "it refused the account that the call was made with",
                "Ask the user to check what that account may do, or to connect it again.",
            ),
            Fault::CredentialsRefused => {
                ("credentials_refused", "it refused the gateway's credentials", ask_admin)
            }
            Fault::Busy => ("server_busy", detail, "Try again shortly."),
            Fault::Rejected => ("server_rejected", detail, "Try again later."),
            Fault::TimedOut => ("timeout", &*late, "Try again later."),
            Fault::Interrupted if failure.may_have_run => ("outcome_unknown", detail, ""),
            Fault::Interrupted => ("server_unreachable", detail, "Try again later."),
            Fault::BadReply => ("bad_reply", detail, ask_admin),
            Fault::TooLarge => ("reply_too_large", detail, ask_admin),
        };
        let outcome = match failure.may_have_run {
            true => MAY_HAVE_RUN.to_owned(),
            false => format!("The call did not run. {advice}"),
        };
        Self::of_call(
            code,
            format!(
                "The call to server `{slug}` failed: {}. {outcome}",
                cause.trim_end_matches('.')
            ),
        )
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn with_data(self, data: Object) -> Self {
        Self { data: Some(data.into()), ..self }
    }

    /// The message stays, since most clients show nothing else of this error.
    pub fn with_elicitation(self, elicitation: Object) -> Self {
        let data = Object::default().with("elicitations", Json::array([elicitation.into()]));
        Self { rpc_code: Some(code::URL_ELICITATION_REQUIRED), ..self.with_data(data) }
    }

    pub fn text(&self) -> String {
        format!("{} (code: {})", self.message, self.code)
    }

    /// For a tool, a text-only result: the one form of error that every client shows to its model.
    pub fn into_answer(self, method: &str) -> Answer {
        if self.rpc_code.is_none() && method == method::CALL_TOOL {
            let text = translate::text_block(&self.text());
            let content = Json::array([text.into()]);
            return Answer::Result(
                Object::default().with("content", content).with("isError", Json::TRUE),
            );
        }
        let data = self.data.unwrap_or_default().with("code", Json::string(self.code));
        Answer::error_with(self.rpc_code.unwrap_or(code::GATEWAY_ERROR), &self.message, data)
    }
}

impl From<MessageError> for Problem {
    fn from(error: MessageError) -> Self {
        let (rpc_code, code) = match error {
            MessageError::Json(JsonError::Syntax(_) | JsonError::Encoding) => {
                (code::PARSE_ERROR, "invalid_json")
            }
            MessageError::Json(JsonError::TooDeep) => (code::INVALID_REQUEST, "too_deep"),
            _ => (code::INVALID_REQUEST, "invalid_request"),
        };
        let message = format!("The request can't be read: {error}.");
        Self::rpc(rpc_code, code, message).with_status(StatusCode::BAD_REQUEST)
    }
}

impl From<Problem> for toolgate_model::api::Problem {
    fn from(problem: Problem) -> Self {
        Self { code: problem.code.to_owned(), message: problem.message.into_owned() }
    }
}

impl From<JsonError> for Problem {
    fn from(error: JsonError) -> Self {
        MessageError::from(error).into()
    }
}

/// The revisions that have Streamable HTTP.
pub(crate) fn supported_versions() -> Json {
    let served = Revision::ALL.into_iter().filter(|revision| *revision >= Revision::V2025_03_26);
    Json::array(served.map(|revision| Json::string(revision.as_str())))
}

/// A caller's text, cut to what is worth repeating or recording.
pub(crate) fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(toolgate_model::limits::NAME_BYTES)]
}
