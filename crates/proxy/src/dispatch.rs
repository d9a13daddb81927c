//! Sends each message of a POST to the code for its method.

use crate::{
    batch,
    call::{self, Call},
    inbound::{self, Client},
    lists, nodes,
    problem::Problem,
    response::{Begun, Body, Turn},
    session::Session,
    stream,
    visit::Visit,
};
use bytes::Bytes;
use http::{HeaderMap, Response, StatusCode};
use toolgate_mcp::{Answer, Json, Message, Object, Request, header, meta, method};
use toolgate_model::Revision;
use toolgate_policy::Kind;

pub(crate) async fn post(
    visit: Visit,
    headers: &HeaderMap,
    bytes: Bytes,
) -> Result<Begun<Response<Body>>, Problem> {
    if bytes.trim_ascii_start().starts_with(b"[") {
        let answered = Box::pin(batch::answer(visit, headers, bytes)).await?;
        return Ok(Begun::Answered(answered.into()));
    }
    match Message::parse(&bytes)? {
        Message::Request(Request { id: Some(id), method, params })
            if opens_session(&method, &params) =>
        {
            Ok(Begun::Answered(initialize(&visit, &id, &params)))
        }
        message => Ok(begin(visit, headers, message, bytes.len()).await),
    }
}

fn opens_session(name: &Json, params: &Object) -> bool {
    name.is(method::INITIALIZE)
        && params.get_object(meta::KEY).is_none_or(|own| own.get(meta::VERSION).is_none())
}

fn initialize(visit: &Visit, id: &Json, params: &Object) -> Response<Body> {
    let Some(requested) = params.get_str("protocolVersion") else {
        return Problem::invalid_params("`initialize` needs a `protocolVersion`.")
            .into_turn(Some(id))
            .into();
    };
    let known = requested.parse().ok().filter(|revision: &Revision| !revision.is_modern());
    let revision = known.unwrap_or(Revision::NEWEST_LEGACY);
    let mut response = Response::from(answered(id, &lists::handshake(visit.view(), revision)));
    let capabilities = params.get_object("capabilities").unwrap_or_default();
    response.headers_mut().insert(header::SESSION, Session::new_id(visit, revision, &capabilities));
    response
}

pub(crate) async fn one(visit: Visit, headers: &HeaderMap, message: Message, size: usize) -> Turn {
    begin(visit, headers, message, size).await.answer().await
}

async fn begin<T: From<Turn>>(
    visit: Visit,
    headers: &HeaderMap,
    message: Message,
    size: usize,
) -> Begun<T> {
    let done = |turn: Turn| Begun::Answered(turn.into());
    let request = match message {
        Message::Request(request) => request,
        Message::Response { id, answer } => {
            return done(match Session::named_in(&visit, headers) {
                Ok(session) => {
                    if let Some(answer) = session.and_then(|session| session.answer(&id, answer)) {
                        Box::pin(nodes::tell_others(&visit, headers, || answer.encode(&id))).await;
                    }
                    Turn::Accepted
                }
                Err(problem) => problem.into_turn(None),
            });
        }
    };
    let name = request.method.as_str().unwrap_or_default();
    let forwarded = call::forwarded_method(&name);
    let client = match Client::of_request(&visit, headers, &request) {
        Ok(client) => client,
        Err(problem) => {
            if let Some(method) = forwarded {
                Box::pin(call::record_refusal(visit, method, &request.params, size, problem.code))
                    .await;
            }
            return done(problem.into_turn(request.id.as_ref()));
        }
    };
    let params = request.params;
    let Some(id) = request.id else {
        if let (method::CANCELLED, Some(session), Some(id)) =
            (&*name, client.session, params.get("requestId"))
            && !session.cancel(id)
        {
            let message = || Request::encode(None, method::CANCELLED, &params);
            Box::pin(nodes::tell_others(&visit, headers, message)).await;
        }
        return done(Turn::Accepted);
    };
    match forwarded.filter(|method| call::exists_in(method, client.revision)) {
        Some(method) => {
            Begun::Calling(Call::new(visit, client, id, method, params, size).start(headers))
        }
        None => {
            let local = Box::pin(answer_locally(visit, client, headers, &id, &name, params, size));
            done(local.await.unwrap_or_else(|problem| problem.into_turn(Some(&id))))
        }
    }
}

async fn answer_locally(
    visit: Visit,
    client: Client,
    headers: &HeaderMap,
    id: &Json,
    name: &str,
    params: Object,
    size: usize,
) -> Result<Turn, Problem> {
    if visit.other_nodes().is_some() {
        let shared = nodes::share_or_forward(&visit, &client, headers, (id, name, &params), size);
        if let Some(turn) = Box::pin(shared).await? {
            return Ok(turn);
        }
    }
    let (view, modern) = (visit.view(), client.revision.is_modern());
    let list = |kind| lists::frozen(view, kind, client.revision, id, &params);
    match name {
        method::LIST_TOOLS => list(Kind::Tools),
        method::LIST_PROMPTS => list(Kind::Prompts),
        method::LIST_TEMPLATES => list(Kind::ResourceTemplates),
        method::LIST_RESOURCES => {
            let call = Call::new(visit, client, id.clone(), method::LIST_RESOURCES, params, size);
            Ok(answered(id, &call.list_resources().await?))
        }
        method::DISCOVER if modern => Ok(answered(id, &lists::handshake(view, client.revision))),
        method::LISTEN if modern => stream::listen(visit, client, id.clone(), &params, size).await,
        method::PING if !modern => Ok(answered(id, &Answer::empty())),
        method::SET_LEVEL if !modern => {
            let level = inbound::log_level(params.get("level").unwrap_or(&Json::NULL))?;
            if let Some(session) = &client.session {
                session.set_log_level(level);
            }
            Ok(answered(id, &Answer::empty()))
        }
        method::SUBSCRIBE | method::UNSUBSCRIBE if !modern => {
            let subscribe = name == method::SUBSCRIBE;
            Ok(answered(
                id,
                &stream::set_subscribed(visit, client, &params, subscribe, size).await?,
            ))
        }
        _ => Err(Problem::unknown_method(name, client.revision)),
    }
}

fn answered(id: &Json, answer: &Answer) -> Turn {
    Turn::Whole(StatusCode::OK, answer.encode(id))
}
