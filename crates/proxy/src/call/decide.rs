//! Asks the policy about a request, and checks what is sent along with it.

use super::{Call, Record, held::Way};
use crate::{problem::Problem, quota::Slot, visit::Visit};
use http::{HeaderMap, HeaderName, HeaderValue};
use std::{borrow::Cow, sync::Arc};
use toolgate_mcp::{Capabilities, Mirror, Object, header, meta, method};
use toolgate_model::Revision;
use toolgate_policy::{Addressee, Allowed, CALL_TOOL, Kind, Permit, Refusal, SEARCH_TOOL};
use toolgate_upstream::Caller;

const FORWARDED: [&str; 7] = [
    method::CALL_TOOL,
    method::GET_PROMPT,
    method::READ_RESOURCE,
    method::COMPLETE,
    method::GET_TASK,
    method::UPDATE_TASK,
    method::CANCEL_TASK,
];

/// Our own constant for a method that goes to one server.
pub(crate) fn forwarded_method(name: &str) -> Option<&'static str> {
    FORWARDED.into_iter().find(|method| *method == name)
}

pub(crate) fn exists_in(method: &str, revision: Revision) -> bool {
    revision.is_modern() || !method::is_for_task(method)
}

/// For a call that is turned down before its client is even known.
pub(crate) async fn record_refusal(
    visit: Visit,
    method: &'static str,
    params: &Object,
    size: usize,
    code: &'static str,
) {
    let mut record = Record::new(visit.clone(), method, size);
    match ask_policy(&visit, method, params) {
        Ok((_, Ok(Allowed::Now(permit)))) => record.concerns(&Arc::new(permit)),
        Ok((_, Ok(Allowed::IfApproved(held)))) => record.concerns_refused(held.refusal()),
        Ok((_, Err(refusal))) => record.concerns_refused(refusal),
        Err(_) => {}
    }
    record.refuse(Problem::of_call(code, "")).await;
}

/// The decision, and the name or URI that it is about.
fn ask_policy<'a>(
    visit: &Visit,
    method: &'static str,
    params: &'a Object,
) -> Result<(Cow<'a, str>, Result<Allowed, Refusal>), Problem> {
    let view = visit.view();
    let Some(key) = method::subject_key(method) else {
        let reference = params.get_object("ref").unwrap_or_default();
        let (kind, key) = match reference.get_str("type").as_deref() {
            Some("ref/prompt") => (Kind::Prompts, "name"),
            _ => (Kind::ResourceTemplates, "uri"),
        };
        let name = reference
            .get_str(key)
            .ok_or_else(|| Problem::invalid_params("`ref` must name a prompt or a resource."))?;
        return Ok((
            name.to_string().into(),
            view.permit_completion(kind, &name).map(Allowed::Now),
        ));
    };
    let name = params
        .get_str(key)
        .ok_or_else(|| Problem::invalid_params(format!("`{key}` must be a string.")))?;
    let decision = match method {
        method::CALL_TOOL => view.permit_tool(&name, params),
        method::GET_PROMPT => view.permit_prompt(&name).map(Allowed::Now),
        method::READ_RESOURCE => view.permit_resource(method, &name).map(Allowed::Now),
        _ => super::tasks::permit(visit, method, &name).map(Allowed::Now),
    };
    Ok((name, decision))
}

pub(super) enum Decided {
    Now(Arc<Permit>),
    Held(Way),
    Search,
    /// `tool_call` named no tool that the agent has.
    Misnamed,
}

impl Call {
    /// Counts the call against the limits on use. Following a task is part of the call before it.
    pub(super) fn admit(&self, permit: &Permit) -> Result<Option<Box<Slot>>, Problem> {
        match method::is_for_task(permit.method()) {
            true => Ok(None),
            false => self.visit.gateway.quotas.admit(&self.visit, self.visit.server(permit)),
        }
    }

    pub(super) fn decide(&mut self, record: &mut Record) -> Result<Decided, Problem> {
        self.require_tasks_extension()?;
        let (name, decision) = ask_policy(&self.visit, self.method, &self.params)?;
        if let Ok(allowed) = &decision {
            let to: &Addressee = match allowed {
                Allowed::Now(permit) => permit,
                Allowed::IfApproved(held) => held,
            };
            // Nobody is asked to approve an email that could not be sent.
            if self.visit.server(to).is_email
                && let Err(problem) = self.letter()
            {
                record.concerns_refused(to.refusal());
                return Err(problem);
            }
        }
        match decision {
            Ok(Allowed::Now(permit)) => Ok(Decided::Now(Arc::new(permit))),
            Ok(Allowed::IfApproved(held)) => Ok(Decided::Held(Way::Call(held))),
            Err(_) if name == SEARCH_TOOL && self.is_deferred() => Ok(Decided::Search),
            Err(_) if name == CALL_TOOL && self.is_deferred() && !self.is_unwrapped() => {
                drop(name);
                self.take_out_real_call(record)?;
                self.decide(record)
            }
            Err(refusal) => match Way::named(self, &name) {
                Some(way) => Ok(Decided::Held(way)),
                None if self.is_unwrapped() && refusal.objection.is_none() => {
                    record.concerns_refused(refusal);
                    Ok(Decided::Misnamed)
                }
                None => Err(record.deny(refusal, &name, self.client.revision)),
            },
        }
    }

    /// For a call that sends after a wait: it must still be granted, on the same server.
    pub(super) async fn is_still_permitted(&self, permit: &Permit) -> bool {
        self.decide_again(permit).await.is_some_and(|again| match again {
            Allowed::Now(_) => true,
            Allowed::IfApproved(held) => held.is_released_as(permit),
        })
    }

    /// `None` if the request is now refused, or would go elsewhere.
    pub(super) async fn decide_again(&self, before: &Addressee) -> Option<Allowed> {
        let now = self.visit.again().await.ok()?;
        let again = ask_policy(&now, self.method, &self.params).ok()?.1.ok()?;
        let addressee: &Addressee = match &again {
            Allowed::Now(permit) => permit,
            Allowed::IfApproved(held) => held,
        };
        let is_same =
            Arc::ptr_eq(&now.server(addressee).upstream, &self.visit.server(before).upstream);
        (is_same && addressee.subject() == before.subject()).then_some(again)
    }

    /// Returns the `Mcp-Param-*` headers that the tool's schema does not explain, to pass on.
    pub(super) fn check_mirrors(
        &self,
        addressee: &Addressee,
        headers: &HeaderMap,
    ) -> Result<Vec<(HeaderName, HeaderValue)>, Problem> {
        // The headers of a call through `tool_call` are for that tool, which mirrors nothing.
        let modern = self.client.revision.is_modern() && !self.is_unwrapped();
        for mirror in addressee.mirrors() {
            let expected = mirror.text_for(self.params.get("arguments"))?;
            let mut sent = headers.get_all(&mirror.header).iter();
            let (first, second) = (sent.next(), sent.next());
            // A client learns of a mirror from the list.
            let is_excused = || first.is_none() && self.visit.view().defers(addressee);
            let agrees = || Mirror::agrees(first, expected.as_deref()) && second.is_none();
            if modern && !agrees() && !is_excused() {
                return Err(Problem::header_mismatch(mirror.header.as_str()));
            }
        }
        let is_unknown = |name: &HeaderName| {
            name.as_str().starts_with(header::PARAM_PREFIX)
                && addressee.mirrors().iter().all(|own| own.header != name)
        };
        let unknown = headers.iter().filter(|(name, _)| modern && is_unknown(name));
        Ok(unknown.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// The client's parameters, without what it was not granted or the gateway does not offer.
    pub(super) fn params_for_server(&self, caller: &Caller) -> Cow<'_, Object> {
        let mut params = Cow::Borrowed(&self.params);
        // The tasks of 2025-11-25, which we never announce.
        if params.get("task").is_some() {
            params.to_mut().remove("task");
        }
        if (self.client.capabilities - caller.listener.capabilities)
            .intersects(Capabilities::ANY_SAMPLING)
        {
            params.to_mut().edit(meta::KEY, |own| {
                own.edit(meta::CAPABILITIES, |declared| drop(declared.remove("sampling")))
            });
        }
        params
    }
}
