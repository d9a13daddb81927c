//! Reads what the data plane needs to know of whatever a change touched.

use super::{Publisher, Touched};
use crate::{email::Mailings, endpoint::Draft, error::Result, thread_directory};
use std::{sync::Arc, time::Duration};
use toolgate_model::{
    Accounts, AgentSpec, EMAIL_SERVER_ID, Mailing, Offer, RouteChange, ServerSpec,
    api::{SignInSettings, VersionOptions},
};
use toolgate_store::{Agent, ServerRecord, StoreError, StoredSecret, TeamTx, Window};

impl Publisher {
    pub(super) async fn all_routes(
        &self,
        tx: &mut TeamTx,
    ) -> std::result::Result<Vec<RouteChange>, StoreError> {
        let mut routing = tx.routing().await?;
        let (mut routes, mut mailings) = (Vec::new(), Mailings::default());
        for (record, definitions) in routing.servers {
            let secrets = routing.secrets.remove(&record.server.id).unwrap_or_default();
            routes.push(self.server_route(record, &secrets, definitions));
        }
        for agent in routing.agents {
            tx.switch_to(&agent.team);
            let mailing = mailings.find(tx, &self.keyring, &agent.grants).await?;
            routes.push(agent_route(agent, mailing));
        }
        routes.push(RouteChange::PutReach(routing.reach));
        Ok(routes)
    }

    pub(super) async fn routes(
        &self,
        tx: &mut TeamTx,
        touched: &[Touched],
    ) -> Result<Vec<RouteChange>> {
        let mut routes = Vec::new();
        for subject in touched {
            routes.push(match subject {
                Touched::Server(id) => match tx.server(id.as_str()).await? {
                    Some(record) => {
                        let definitions = tx.accepted(id).await?.offer();
                        self.server_route(record, &tx.secrets_of(id).await?, definitions)
                    }
                    None => RouteChange::RemoveServer(id.clone()),
                },
                Touched::RemovedServer(id) => RouteChange::RemoveServer(id.clone()),
                Touched::RemovedTeam(_) => continue,
                Touched::EmailServer => {
                    let Some(record) = tx.available_server(EMAIL_SERVER_ID).await? else {
                        continue;
                    };
                    let definitions = tx.accepted(&record.server.id).await?.offer();
                    self.server_route(record, &[], definitions)
                }
                Touched::Agent(id) => match tx.agent_by_id(id).await? {
                    Some(agent) => self.agent_routes(tx, vec![agent]).await?.remove(0),
                    None => RouteChange::RemoveAgent(id.clone()),
                },
                Touched::Settings => RouteChange::PutReach(tx.reach().await?),
                Touched::Agents => {
                    let all = Window { after: String::new(), limit: u32::MAX };
                    let agents = tx.agents(&all).await?.items;
                    routes.extend(self.agent_routes(tx, agents).await?);
                    continue;
                }
                Touched::AgentsOn(template) => {
                    let agents = tx.agents_on(template).await?;
                    routes.extend(self.agent_routes(tx, agents).await?);
                    continue;
                }
                Touched::Key(digest) => RouteChange::ForgetKey(*digest),
                Touched::Credentials(whose) => RouteChange::ForgetCredentials(whose.clone()),
                Touched::Seat(seat) => thread_directory::routes(tx, seat, &self.keyring).await?,
            });
        }
        Ok(routes)
    }

    async fn agent_routes(&self, tx: &mut TeamTx, agents: Vec<Agent>) -> Result<Vec<RouteChange>> {
        let (mut routes, mut mailings) = (Vec::new(), Mailings::default());
        for agent in agents {
            let mailing = mailings.find(tx, &self.keyring, &agent.grants).await?;
            routes.push(agent_route(agent, mailing));
        }
        Ok(routes)
    }

    /// A server whose secret does not open is left out, so that it takes no other down with it.
    fn server_route(
        &self,
        record: ServerRecord,
        secrets: &[StoredSecret],
        definitions: Offer,
    ) -> RouteChange {
        let draft = Draft::open(&record, secrets, &self.keyring);
        let ServerRecord { server, team, audience, .. } = record;
        let uses_connections = server.sign_in.settings.uses_connections();
        let SignInSettings { per_user, name, prefix, toolkit, .. } = server.sign_in.settings;
        let per_agent = toolkit.is_some();
        let accounts = Accounts { per_user, per_agent, name, prefix };
        match draft {
            Ok(draft) => RouteChange::PutServer(Box::new(ServerSpec {
                target: draft.target(team, server.id, server.timeout_seconds),
                slug: server.slug,
                enabled: server.enabled,
                audience,
                stateless: server.stateless,
                limits: server.limits,
                accounts: (uses_connections || per_agent).then_some(accounts),
                dialect: server.dialect,
                revision_is_fixed: server.choice.revision.is_some(),
                definitions: Arc::new(definitions),
            })),
            Err(error) => {
                tracing::error!("the server {} is not served. {}", server.slug, error.message);
                RouteChange::RemoveServer(server.id)
            }
        }
    }
}

fn agent_route(agent: Agent, mailing: Option<Arc<Mailing>>) -> RouteChange {
    let Agent { id, team, team_name, name, grants, turned_off, .. } = agent;
    let defer_from = grants.options.defer_from();
    let VersionOptions { names, globs, thread_servers, approvals, limits, .. } = grants.options;
    let attachments = grants.attachments.into_iter().map(|each| each.attachment).collect();
    RouteChange::PutAgent(AgentSpec {
        id,
        team,
        team_name,
        name,
        names,
        defer_from,
        attachments,
        mailing,
        thread_servers,
        globs,
        limits: (limits != Default::default()).then(|| limits.into()),
        turned_off,
        resume_wait: Duration::from_secs(approvals.resume_wait_seconds),
    })
}
