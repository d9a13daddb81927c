//! Adds one imported server, unless an earlier import has.

use super::restart;
use crate::{
    endpoint::{Draft, Likeness},
    error::{ApiError, Result},
    scope::Scope,
};
use globset::Glob;
use std::collections::BTreeSet;
use toolgate_model::{
    Slug,
    api::{ImportedServer, ServerDetail, ServerImport, ServerRequest},
};

const SUFFIXES: usize = 8;

enum Place {
    Known(Slug),
    Free(Slug),
}

/// A name that is no glob matches itself.
fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool {
    let globs = patterns.iter().filter(|pattern| pattern.contains('*'));
    let globs = globs.filter_map(|pattern| Some(Glob::new(pattern).ok()?.compile_matcher()));
    let globs: Vec<_> = globs.collect();
    move |tool| patterns.iter().any(|name| name == tool) || globs.iter().any(|it| it.is_match(tool))
}

fn chosen_tools(import: &ServerImport, detail: &ServerDetail) -> Option<BTreeSet<String>> {
    if import.include_tools.is_none() && import.exclude_tools.is_empty() {
        return None;
    }
    let is_included = import.include_tools.as_deref().map(matcher);
    let is_excluded = matcher(&import.exclude_tools);
    let is_chosen =
        |name: &String| is_included.as_ref().is_none_or(|has| has(name)) && !is_excluded(name);
    Some(detail.tools.iter().map(|tool| tool.name.clone()).filter(is_chosen).collect())
}

impl Scope {
    pub(crate) async fn import_server(&self, mut import: ServerImport) -> Result<ImportedServer> {
        if import.include_tools.as_ref().map_or(0, Vec::len).max(import.exclude_tools.len()) > 256 {
            return Err(ApiError::invalid("too_many", "A list of tools has at most 256 names."));
        }
        let (detail, added) = match self.place_of(&import.server).await? {
            Place::Known(slug) => (self.server(slug.as_str()).await?, false),
            Place::Free(slug) => {
                import.server.slug = Some(slug.to_string());
                let added = self.add_server(&import.server).await;
                (added.map_err(|error| self.with_restart(error))?, true)
            }
        };
        let tools = chosen_tools(&import, &detail);
        let ServerDetail { server, warnings, .. } = detail;
        let page = || self.public_url(&format!("/t/{}/servers/{}", self.team_name(), server.slug));
        Ok(ImportedServer {
            sign_in_url: server.next_step.map(|_| page()),
            added,
            transport: server.transport,
            tool_count: server.tool_count,
            tools,
            next_step: server.next_step,
            warnings,
            slug: server.slug,
        })
    }

    fn with_restart(&self, error: ApiError) -> ApiError {
        match self.is_platform_admin() {
            true => ApiError { message: restart::with_exact_command(&error.message), ..error },
            false => error,
        }
    }

    /// A team always gets the same suffixes for a name, so its next import finds the server.
    async fn place_of(&self, request: &ServerRequest) -> Result<Place> {
        let name = request.slug.as_deref().unwrap_or_default();
        let mut tx = self.read().await?;
        let entered = Draft::edited(None, request, &mut tx, self.keyring()).await?;
        // Which of several projects' entries gets the plain slug depends on their order.
        for record in tx.servers_named(request.name.as_deref().unwrap_or(name)).await? {
            if self.open_endpoint(&mut tx, &record).await?.is_surely(&entered) {
                return Ok(Place::Known(record.server.slug));
            }
        }
        let hash = self.signer().sign(&["import", self.team().as_str(), name]);
        let suffixes = hash.chunks_exact(2).map(|pair| format!("_{:02x}{:02x}", pair[0], pair[1]));
        let suffixes: Vec<_> = [String::new()].into_iter().chain(suffixes.take(SUFFIXES)).collect();
        let mut free = None;
        for suffix in suffixes {
            let slug = Slug::derived(name, &suffix).map_err(|_| {
                ApiError::invalid("missing_slug", "The server needs a name. Give it as `slug`.")
            })?;
            let Some(record) = tx.server(slug.as_str()).await? else {
                if free.is_none() && !tx.is_slug_taken(&slug).await? {
                    free = Some(slug);
                }
                continue;
            };
            if record.server.system {
                continue;
            }
            match self.open_endpoint(&mut tx, &record).await?.likeness(&entered) {
                Likeness::Same => return Ok(Place::Known(slug)),
                Likeness::Unrelated => {}
                Likeness::OtherValues => {
                    let message = format!(
                        "The server `{slug}` has this address with other credentials or settings, \
                         and was left as it is. Edit it, or rename the entry to have both."
                    );
                    return Err(ApiError::conflict("server_differs", message));
                }
            }
        }
        free.map(Place::Free).ok_or_else(|| {
            ApiError::conflict("slug_taken", "Too many servers have this name. Rename the entry.")
        })
    }
}
