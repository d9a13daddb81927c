//! Works out which revision a request is in, and checks its headers against its body.

use crate::{call, problem::Problem, session::Session, visit::Visit};
use http::{HeaderMap, HeaderName, StatusCode};
use std::sync::Arc;
use toolgate_mcp::{Capabilities, Json, LogLevel, Object, Request, header, meta, method};
use toolgate_model::Revision;
use toolgate_telemetry::Contexts;

/// The parameters that the gateway decides by or writes itself.
const DECISIVE: [&str; 8] =
    ["name", "uri", "ref", "arguments", meta::KEY, "taskId", "requestState", "task"];

/// What is known of the client behind one request.
#[derive(Clone)]
pub(crate) struct Client {
    pub revision: Revision,
    pub capabilities: Capabilities,
    pub log_level: Option<LogLevel>,
    pub progress_token: Option<Json>,
    pub session: Option<Arc<Session>>,
    /// Whether it takes events in reply.
    pub streams: bool,
    pub trace: Option<Arc<Contexts>>,
}

impl Client {
    pub fn of_request(
        visit: &Visit,
        headers: &HeaderMap,
        request: &Request,
    ) -> Result<Self, Problem> {
        refuse_look_alikes(&request.params)?;
        let given = request.params.get(meta::KEY).filter(|given| !given.is_null());
        let request_meta = given.map(Json::object).transpose()?.unwrap_or_default();
        let mut client = match request_meta.get(meta::VERSION) {
            Some(version) => Self::modern(headers, request, &request_meta, version)?,
            None => Self::legacy(visit, headers, request.id.is_some())?,
        };
        let token = request_meta.get(meta::PROGRESS_TOKEN);
        client.progress_token =
            token.filter(|token| token.is_string() || token.is_number()).map(Json::detached);
        client.trace = call::contexts_in(headers, &request_meta);
        Ok(client)
    }

    /// For anything without modern metadata. Without a session, it is a client that can't be asked.
    pub fn legacy(visit: &Visit, headers: &HeaderMap, is_request: bool) -> Result<Self, Problem> {
        let named = headers.get(header::VERSION).map(|value| value.to_str().unwrap_or_default());
        let named = named
            .map(|text| text.parse::<Revision>().map_err(|_| Problem::unsupported_version(text)));
        let named = named.transpose()?;
        if is_request && named.is_some_and(Revision::is_modern) {
            return Err(missing_meta(meta::VERSION));
        }
        let mut client = match Session::named_in(visit, headers)? {
            Some(session) => Self {
                log_level: session.log_level(),
                session: Some(session.clone()),
                ..Self::of_session(&session)
            },
            None => Self::plain(named.unwrap_or(Revision::V2025_03_26)),
        };
        if !header::accepts(headers, header::EVENT_STREAM) {
            (client.streams, client.capabilities) = (false, Capabilities::empty());
        }
        Ok(client)
    }

    /// What was agreed in the session, without a hold on it.
    pub fn of_session(session: &Session) -> Self {
        Self { capabilities: session.capabilities, ..Self::plain(session.revision) }
    }

    fn plain(revision: Revision) -> Self {
        let capabilities = Capabilities::empty();
        Self {
            revision,
            capabilities,
            log_level: None,
            progress_token: None,
            session: None,
            streams: true,
            trace: None,
        }
    }

    fn modern(
        headers: &HeaderMap,
        request: &Request,
        request_meta: &Object,
        version: &Json,
    ) -> Result<Self, Problem> {
        let version = version.as_str().ok_or_else(|| missing_meta(meta::VERSION))?;
        expect_header(headers, &header::VERSION, "MCP-Protocol-Version", &version)?;
        if version != Revision::MODERN.as_str() {
            return Err(Problem::unsupported_version(&version));
        }
        let name = request.method.as_str().unwrap_or_default();
        expect_header(headers, &header::METHOD, "Mcp-Method", &name)?;
        if let Some(subject) =
            method::subject_key(&name).and_then(|key| request.params.get_str(key))
        {
            expect_header(headers, &header::NAME, "Mcp-Name", &subject)?;
        }
        let declared = request_meta.get(meta::CAPABILITIES).filter(|declared| declared.is_object());
        let declared = declared.ok_or_else(|| missing_meta(meta::CAPABILITIES))?.object()?;
        Ok(Self {
            capabilities: Capabilities::declared_in(&declared),
            log_level: request_meta.get(meta::LOG_LEVEL).map(log_level).transpose()?,
            streams: header::accepts(headers, header::EVENT_STREAM),
            ..Self::plain(Revision::MODERN)
        })
    }
}

pub(crate) fn log_level(level: &Json) -> Result<LogLevel, Problem> {
    LogLevel::parse(level)
        .ok_or_else(|| Problem::invalid_params("The log level is not one of syslog's."))
}

fn expect_header(
    headers: &HeaderMap,
    name: &HeaderName,
    shown: &str,
    expected: &str,
) -> Result<(), Problem> {
    let mut values = headers.get_all(name).iter();
    match (values.next().and_then(header::decode), values.next()) {
        (Some(value), None) if value == expected => Ok(()),
        _ => Err(Problem::header_mismatch(shown)),
    }
}

fn missing_meta(key: &str) -> Problem {
    Problem::invalid_params(format!("A request of this revision needs `{key}` in its `_meta`."))
        .with_status(StatusCode::BAD_REQUEST)
}

/// Go's JSON decoder ignores case, so its servers would run `Name` where we permitted `name`.
fn refuse_look_alikes(params: &Object) -> Result<(), Problem> {
    for (key, _) in params.iter().filter(|(key, _)| !DECISIVE.contains(&&**key)) {
        let fold = toolgate_policy::folded(&key);
        if let Some(real) = DECISIVE.iter().find(|real| real.eq_ignore_ascii_case(&fold)) {
            let message = format!("The parameter `{key}` could be mistaken for `{real}`.");
            return Err(Problem::invalid_params(message).with_status(StatusCode::BAD_REQUEST));
        }
    }
    Ok(())
}
