//! Who a request is from, and how what the server says meanwhile reaches them.

use http::{HeaderName, HeaderValue};
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};
use toolgate_mcp::{Answer, Capabilities, Json, LogLevel, Object, method};
use toolgate_model::{AgentId, KeyGrant, Revision, TeamId, UserId};
use toolgate_telemetry::Contexts;

/// Whose session or process a request uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner(Arc<(String, Option<UserId>, Option<AgentId>)>);

impl Owner {
    pub fn of_key(key: &KeyGrant) -> Self {
        let names = (&key.agent, &key.user, &key.thread);
        let names = serde_json::to_string(&names).expect("ids serialize");
        Self((names, key.user.clone(), Some(key.agent.clone())).into())
    }

    pub(crate) fn of_team(team: &TeamId) -> Self {
        Self((team.to_string(), None, None).into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.0.as_bytes()
    }

    pub fn as_str(&self) -> &str {
        &self.0.0
    }

    pub(crate) fn user(&self) -> Option<&UserId> {
        self.0.1.as_ref()
    }

    pub(crate) fn agent(&self) -> Option<&AgentId> {
        self.0.2.as_ref()
    }
}

#[derive(Clone)]
pub struct Caller {
    pub team: TeamId,
    pub owner: Owner,
    pub revision: Revision,
    pub listener: Listener,
    /// `Mcp-Param-*` headers that no schema of ours explains.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// Replaces what the parameters say of their trace.
    pub trace: Option<Box<Contexts>>,
}

/// What a server says before it answers.
#[derive(Debug)]
pub enum Interim {
    Notice {
        method: &'static str,
        params: Object,
    },
    /// Dropping `answer` tells the server that none will come.
    Ask {
        method: &'static str,
        params: Object,
        answer: oneshot::Sender<Answer>,
    },
    /// The server cancelled an `Ask`, whose `answer` is closed now.
    Withdrawn,
}

#[derive(Clone)]
pub struct Listener {
    pub sink: mpsc::Sender<Box<Interim>>,
    /// Equal only for calls that come from one client.
    pub client: u64,
    pub capabilities: Capabilities,
    pub progress_token: Option<Json>,
    /// The least level that the client asked for.
    pub log_level: Option<LogLevel>,
    /// A legacy client gets whatever logs the server sends until it asks for a level.
    pub logs_by_default: bool,
}

impl Listener {
    /// The notification as this client is to see it, if it is to see it.
    pub(crate) fn notice(&self, name: &str, mut params: Object) -> Option<Box<Interim>> {
        let method = match name {
            method::PROGRESS => {
                params.set("progressToken", self.progress_token.clone()?);
                method::PROGRESS
            }
            method::LOG => {
                let level = params.get("level").and_then(LogLevel::parse)?;
                let wanted = self.log_level.map_or(self.logs_by_default, |least| level >= least);
                wanted.then_some(method::LOG)?
            }
            method::ELICITATION_COMPLETE => method::ELICITATION_COMPLETE,
            method::ACKNOWLEDGED => method::ACKNOWLEDGED,
            method::RESOURCE_UPDATED => method::RESOURCE_UPDATED,
            method::RESOURCES_CHANGED => method::RESOURCES_CHANGED,
            _ => return None,
        };
        Some(Box::new(Interim::Notice { method, params }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use toolgate_model::{KeyId, ThreadId};

    #[test]
    fn agent_user_and_thread_each_make_another_owner_and_a_second_key_does_not() {
        let (agents, mut owners) = ([AgentId::random(), AgentId::random()], HashSet::new());
        let users = [None, Some(UserId::random()), Some(UserId::random())];
        let threads = [None, Some(ThreadId::random()), Some(ThreadId::random())];
        for agent in agents.iter().chain(&agents) {
            for (user, thread) in users.iter().flat_map(|u| threads.iter().map(move |t| (u, t))) {
                let (agent, user, thread) = (agent.clone(), user.clone(), thread.clone());
                let key = KeyGrant {
                    id: KeyId::random(),
                    agent,
                    user,
                    thread,
                    user_name: "".into(),
                    thread_name: "".into(),
                    expires_at: None,
                };
                owners.insert(Owner::of_key(&key));
            }
        }
        assert_eq!(owners.len(), 2 * 3 * 3);
    }
}
