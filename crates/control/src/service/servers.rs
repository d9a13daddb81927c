//! Adding, editing and removing servers.

use super::{find_server, server_plan::Plan};
use crate::{
    error::{ApiError, Result},
    publisher::Touched,
    scope::Scope,
    sign_in::Found,
};
use toolgate_model::{
    ServerId, Slug,
    api::{ServerDetail, ServerRequest},
};
use toolgate_store::{Event, Server, TeamTx};

pub(crate) fn event(action: &str, server: &Server) -> Event {
    Event::new(action, &server.id, server.slug.as_str())
}

pub(super) fn parse_slug(text: &str) -> Result<Slug> {
    text.parse()
        .map_err(|rule| ApiError::invalid("bad_slug", format!("The slug is not valid: {rule}.")))
}

/// `wanted`, cut to fit, and with a short suffix if it is taken.
pub(crate) async fn free_slug(tx: &mut TeamTx, wanted: &str) -> Result<Slug> {
    let mut slug = parse_slug(&format!("{wanted:.32}"))?;
    while tx.is_slug_taken(&slug).await? {
        let suffix = toolgate_model::random_text::<4>();
        slug = parse_slug(&format!("{wanted:.27}_{suffix}"))?;
    }
    Ok(slug)
}

impl Scope {
    pub(crate) async fn add_server(&self, request: &ServerRequest) -> Result<ServerDetail> {
        let plan = self.plan_addition(&mut self.read().await?, request).await?;
        let id = ServerId::random();
        let added = self.inspect_and_add(&plan, &id, request).await;
        if added.is_err() {
            self.plane().discard_files(id).await;
        }
        added
    }

    pub(super) async fn plan_addition(
        &self,
        tx: &mut TeamTx,
        request: &ServerRequest,
    ) -> Result<Plan> {
        self.require_own_servers(tx).await?;
        let slug = request.slug.as_deref().filter(|slug| !slug.is_empty()).ok_or_else(|| {
            let message = "The server needs a short name, its slug, such as `my_server`.";
            ApiError::invalid("missing_slug", message)
        })?;
        let slug = parse_slug(slug)?;
        if tx.is_slug_taken(&slug).await? {
            let message = format!("The slug `{slug}` is already taken. Choose another.");
            return Err(ApiError::conflict("slug_taken", message));
        }
        self.plan(tx, slug, None, request).await
    }

    async fn inspect_and_add(
        &self,
        inspected: &Plan,
        id: &ServerId,
        request: &ServerRequest,
    ) -> Result<ServerDetail> {
        let found = self.examine(inspected, id).await?;

        let mut change = self.change().await?;
        let plan = self.plan_addition(&mut change, request).await?;
        plan.confirm(inspected)?;
        let (server, touched, warnings) =
            self.save_plan(&mut change, &plan, id.clone(), Some(found)).await?;
        let detail = self.server_detail(&mut change, id.as_str()).await?;
        let event = event("server.add", &server).after(&server);
        change.commit(event, touched).await?;
        Ok(ServerDetail { warnings, ..detail })
    }

    pub(crate) async fn edit_server(
        &self,
        slug: &str,
        request: &ServerRequest,
    ) -> Result<ServerDetail> {
        let (first, Server { id, .. }) =
            self.plan_edit(&mut self.read().await?, slug, request).await?;
        let found = match first.is_untried {
            true => Some(self.inspect_edit(&first, &id).await?),
            false => None,
        };

        let mut change = self.change().await?;
        let (plan, old) = self.plan_edit(&mut change, id.as_str(), request).await?;
        if plan.is_untried || first.is_untried {
            plan.confirm(&first)?;
        }
        if plan.is_untried && found.is_none() {
            return Err(ApiError::changed_meanwhile());
        }
        let (server, touched, warnings) =
            self.save_plan(&mut change, &plan, id.clone(), found).await?;
        let detail = self.server_detail(&mut change, id.as_str()).await?;
        let event = event("server.edit", &server).before(&old).after(&server);
        change.commit(event, touched).await?;
        Ok(ServerDetail { warnings, ..detail })
    }

    pub(super) async fn plan_edit(
        &self,
        tx: &mut TeamTx,
        slug: &str,
        request: &ServerRequest,
    ) -> Result<(Plan, Server)> {
        let record = find_server(tx, slug).await?;
        let old = record.server.clone();
        crate::email::refuse_change(&old)?;
        if request.slug.as_ref().is_some_and(|slug| slug != old.slug.as_str()) {
            let message =
                "A slug never changes. Edit the name, or add the server under a new slug.";
            return Err(ApiError::invalid("bad_slug", message));
        }
        Ok((self.plan(tx, old.slug.clone(), Some(record), request).await?, old))
    }

    /// Another command is tried in a home of its own. If it failed in the server's home, it could
    /// leave code there for the old command to run, with the old command's secrets.
    pub(super) async fn inspect_edit(&self, plan: &Plan, id: &ServerId) -> Result<Found> {
        if plan.has_moved { self.examine_apart(plan).await } else { self.examine(plan, id).await }
    }

    pub(super) async fn examine_apart(&self, plan: &Plan) -> Result<Found> {
        let trial = ServerId::random();
        let found = self.examine(plan, &trial).await;
        self.plane().discard_files(trial).await;
        found
    }

    pub(crate) async fn set_enabled(&self, slug: &str, enabled: bool) -> Result<ServerDetail> {
        let mut change = self.change().await?;
        let old = find_server(&mut change, slug).await?.server;
        if enabled && !old.enabled && old.endpoint.is_local() {
            self.require_stdio_admin("enable a stdio server")?;
        }
        let server = Server { enabled, ..old.clone() };
        change.put_server(&server).await?;
        let detail = self.server_detail(&mut change, slug).await?;
        let action = if enabled { "server.enable" } else { "server.disable" };
        let event = event(action, &server).before(&old).after(&server);
        change.commit(event, vec![Touched::Server(server.id)]).await?;
        Ok(detail)
    }

    pub(crate) async fn remove_server(&self, slug: &str) -> Result<()> {
        let id = self.unlist_server(slug).await?;
        self.plane().discard_files(id).await;
        Ok(())
    }

    /// Its files stay.
    pub(super) async fn unlist_server(&self, slug: &str) -> Result<ServerId> {
        let mut change = self.change().await?;
        let server = find_server(&mut change, slug).await?.server;
        super::usage::check_unused(&mut change, &server).await?;
        let leftovers = self.connections().leftovers(&mut change, server.id.as_str()).await?;
        change.afterwards(leftovers.delete());
        change.delete_server(&server.id).await?;
        let event = event("server.remove", &server).before(&server);
        change.commit(event, vec![Touched::RemovedServer(server.id.clone())]).await?;
        Ok(server.id)
    }
}
