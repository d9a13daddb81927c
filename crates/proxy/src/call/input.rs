//! Asks a modern client for input: `input_required`, and the state that comes back with the retry.

use super::{
    Call, Unanswered,
    parked::{ParkedCall, input_request},
};
use crate::problem::Problem;
use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use toolgate_mcp::{Answer, Capabilities, Json, Object, code, method, translate};
use toolgate_model::{Outcome, random_text};
use toolgate_policy::{Addressee, Permit};

pub(super) const STATE: &str = "requestState";
pub(super) const REQUESTS: &str = "inputRequests";
pub(super) const RESPONSES: &str = "inputResponses";
const STATE_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const MOST_LINKS: usize = 16;

// What sealed state holds besides its expiry: one of these.
const SERVERS_OWN: &str = "own";
const PARKED: &str = "parked";
pub(super) const AFTER_VISITING: &str = "visited";
pub(super) const AFTER_APPROVAL_LINK: &str = "deciding";

pub(super) enum Resumption {
    /// The parameters are ready to be sent.
    Send,
    /// The same, and the user has just agreed to open a link.
    AfterLink,
    /// The same, for the link of an approval, which the user may also have declined to open.
    AfterApprovalLink {
        accepted: bool,
    },
    Parked(ParkedCall),
}

impl Call {
    /// Opens the state of a retry. Only what we sealed for this caller and this call is accepted.
    pub(super) fn resumption(&mut self, addressee: &Addressee) -> Result<Resumption, Problem> {
        let Some(token) = self.params.remove(STATE).filter(|token| !token.is_null()) else {
            return Ok(Resumption::Send);
        };
        let invalid = || {
            let message = "The `requestState` is not valid for this request, or has expired. Start the request again.";
            Problem::rpc(code::INVALID_PARAMS, "invalid_request_state", message)
        };
        let mut state = self.open_state(&token, addressee).ok_or_else(invalid)?;
        if let Some(handle) = state.get_str(PARKED) {
            return self
                .visit
                .gateway
                .parked
                .take(&handle)
                .map(Resumption::Parked)
                .ok_or_else(invalid);
        }
        match state.remove(SERVERS_OWN) {
            Some(own) => self.params.set(STATE, own),
            None => {
                let responses = self.params.remove(RESPONSES).and_then(|all| all.object().ok());
                let accepted = responses.is_some_and(|all| {
                    !all.is_empty()
                        && all.iter().all(|(_, own)| own.object().is_ok_and(|own| accepts(&own)))
                });
                if state.get(AFTER_APPROVAL_LINK).is_some() {
                    return Ok(Resumption::AfterApprovalLink { accepted });
                }
                if !accepted {
                    let message =
                        "The server needs the user to open a link first, and the user declined.";
                    return Err(Problem::rpc(code::GATEWAY_ERROR, "input_declined", message));
                }
                return Ok(Resumption::AfterLink);
            }
        }
        Ok(Resumption::Send)
    }

    /// For a retry that comes back to a parked call.
    pub(super) fn node_of_parked(&self, addressee: &Addressee) -> Option<String> {
        let state = self.open_state(self.params.get(STATE)?, addressee)?;
        Some(state.get_str(PARKED)?.split_once('.')?.0.to_owned())
    }

    pub(super) fn park(&self, addressee: &Addressee, call: ParkedCall) -> Answer {
        let requests = call.requests();
        let gateway = &self.visit.gateway;
        let node = gateway.nodes.get().map_or("", |nodes| &nodes.id);
        let handle = gateway.parked.put(call, self.visit.server(addressee).timeout(), node);
        self.input_required(requests, self.seal_state(PARKED, Json::string(&handle), addressee))
    }

    /// For a server's answer that asks for something, in either era's way.
    pub(super) fn pass_on_input_requests(
        &self,
        answer: &mut Answer,
        permit: &Permit,
    ) -> Result<(), Unanswered> {
        let code = answer.error_code();
        match answer {
            Answer::Result(result) => {
                if let Some(requests) = result.get(REQUESTS) {
                    refuse_ungranted_sampling(requests, permit)?;
                }
                if let Some(own) = result.get(STATE).filter(|own| own.is_string()).cloned()
                    && translate::result_type_is(result, "input_required")
                {
                    result.set(STATE, self.seal_state(SERVERS_OWN, own, permit));
                }
            }
            Answer::Error(error) if code == Some(code::URL_ELICITATION_REQUIRED) => {
                let data = error.get_object("data").unwrap_or_default();
                let links = data.get("elicitations").into_iter().flat_map(Json::items);
                let mut links = links.filter_map(|link| link.object().ok()).peekable();
                let can_open = self.client.capabilities.contains(Capabilities::URL);
                if can_open && links.peek().is_some() && method::may_ask_for_input(self.method) {
                    *answer = self.ask_to_open(AFTER_VISITING, links, permit);
                }
            }
            Answer::Error(_) => {}
        }
        Ok(())
    }

    pub(super) fn ask_to_open(
        &self,
        kind: &str,
        links: impl Iterator<Item = Object>,
        addressee: &Addressee,
    ) -> Answer {
        let links = links.take(MOST_LINKS).enumerate();
        let requests = links.fold(Object::default(), |all, (index, link)| {
            all.with(&format!("link-{index}"), input_request(method::ELICIT, link))
        });
        self.input_required(requests, self.seal_state(kind, Json::TRUE, addressee))
    }

    /// For a link in the answer to a call that this request ran, but is not.
    pub(super) fn bind_link_state(&self, answer: &mut Answer, addressee: &Addressee) {
        if let Answer::Result(result) = answer
            && translate::result_type_is(result, "input_required")
        {
            result.set(STATE, self.seal_state(AFTER_VISITING, Json::TRUE, addressee));
        }
    }

    /// The server blames the client for a capability that we kept from it.
    pub(super) fn explain_withheld_sampling(
        &self,
        answer: &Answer,
        permit: &Permit,
    ) -> Result<(), Unanswered> {
        let withheld = || self.client.capabilities - permit.narrow(self.client.capabilities);
        if answer.error_code() == Some(code::MISSING_CAPABILITY)
            && withheld().intersects(required_capabilities(answer.object()))
        {
            return Err(sampling_not_granted());
        }
        Ok(())
    }

    fn input_required(&self, requests: Object, state: Json) -> Answer {
        let result = Object::default().with(translate::RESULT_TYPE, Json::string("input_required"));
        Answer::Result(result.with(REQUESTS, requests).with(STATE, state))
    }

    fn seal_state(&self, kind: &str, value: Json, addressee: &Addressee) -> Json {
        let expires = Json::integer((Timestamp::now() + STATE_LIFETIME).as_second());
        let state = Json::from(Object::default().with("expires", expires).with(kind, value));
        Json::string(&self.visit.gateway.sealer.seal(state.bytes(), &self.state_binding(addressee)))
    }

    fn open_state(&self, token: &Json, addressee: &Addressee) -> Option<Object> {
        let plain =
            self.visit.gateway.sealer.open(&token.as_str()?, &self.state_binding(addressee))?;
        let state = Json::parse(plain).and_then(|json| json.object()).ok()?;
        (state.get("expires")?.as_i64()? > Timestamp::now().as_second()).then_some(state)
    }

    fn state_binding(&self, addressee: &Addressee) -> Vec<u8> {
        let server = self.visit.server(addressee).catalog.id.as_str();
        let mut binding =
            self.visit.binding("request state", &[server, self.method, addressee.subject()]);
        let arguments = self.params.get("arguments").cloned().unwrap_or(Json::EMPTY_OBJECT);
        binding.extend(Sha256::digest(arguments.canonical().unwrap_or(arguments).bytes()));
        binding
    }
}

pub(super) fn link_to_open(link: &str, message: &str) -> Object {
    Object::default()
        .with("mode", Json::string("url"))
        .with("elicitationId", Json::string(&random_text::<20>()))
        .with("url", Json::string(link))
        .with("message", Json::string(message))
}

pub(super) fn accepts(response: &Object) -> bool {
    response.get("action").is_some_and(|action| action.is("accept"))
}

pub(super) fn required_capabilities(error: &Object) -> Capabilities {
    let required =
        error.get_object("data").and_then(|data| data.get_object("requiredCapabilities"));
    Capabilities::declared_in(&required.unwrap_or_default())
}

/// What can't be read can't be vouched for, so it counts as sampling.
fn refuse_ungranted_sampling(requests: &Json, permit: &Permit) -> Result<(), Unanswered> {
    let is_other = |request: &Json| {
        request
            .object()
            .is_ok_and(|own| own.get("method").is_some_and(|name| !name.is(method::SAMPLE)))
    };
    let harmless = requests.is_null()
        || requests.object().is_ok_and(|all| all.iter().all(|(_, request)| is_other(request)));
    if harmless || !permit.narrow(Capabilities::SAMPLING).is_empty() {
        Ok(())
    } else {
        Err(sampling_not_granted())
    }
}

fn sampling_not_granted() -> Unanswered {
    let message = "The server wants to use the client's model, which this agent does not allow. \
                   The gateway's admin can attach the server with `--allow sampling`.";
    Unanswered::Gateway(Outcome::Error, Problem::of_call("sampling_not_granted", message))
}
