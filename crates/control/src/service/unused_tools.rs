//! The tools that agents have and do not call.

use super::find_agent;
use crate::{error::Result, input, scope::Scope};
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};
use toolgate_model::{
    Definition, Definitions, Offer, ServerId, ServerSpec,
    api::{Page, PageQuery, UnusedQuery, UnusedTool, UnusedTools},
};
use toolgate_policy::{Catalog, Granted, Grants};
use toolgate_store::{Agent, Attached, ToolUses};

/// A page ends with the agent that takes it past this many tools, used or not.
const TOOLS_ON_A_PAGE: usize = 10_000;

/// The servers that some agents have, and whether each is enabled. They come from the routing
/// table, which spares reading a snapshot for each.
#[derive(Default)]
struct Library(HashMap<ServerId, (Arc<Catalog>, bool)>);

impl Scope {
    pub(crate) async fn unused_tools(&self, query: UnusedQuery) -> Result<Page<UnusedTools>> {
        let window = input::window(PageQuery { cursor: query.cursor.clone(), limit: query.limit })?;
        let mut tx = self.read().await?;
        let Page { items: mut agents, mut next_cursor } = match &query.agent {
            Some(name) => Page { items: vec![find_agent(&mut tx, name).await?], next_cursor: None },
            None => tx.agents(&window).await?,
        };
        drop(tx);
        let (library, mut tool_count) = (self.library(&agents), 0);
        let fills_page = |agent: &Agent| {
            tool_count +=
                library.granted(agent).map(|it| it.catalog.definitions.tools.len()).sum::<usize>();
            tool_count >= TOOLS_ON_A_PAGE
        };
        if let Some(last) = agents.iter().position(fills_page).filter(|at| at + 1 < agents.len()) {
            next_cursor = Some(agents[last].name.clone());
            agents.truncate(last + 1);
        }
        let ids: Vec<_> = agents.iter().map(|agent| agent.id.clone()).collect();
        let uses = self.logs().tool_uses(&ids).await?;
        let items = agents.into_iter().map(|agent| library.unused(agent, &uses, &query));
        Ok(Page { items: items.filter(|each| !each.tools.is_empty()).collect(), next_cursor })
    }

    fn library(&self, agents: &[Agent]) -> Library {
        let attachments = agents.iter().flat_map(|agent| &agent.grants.attachments);
        let wanted: HashSet<_> = attachments.map(|each| &each.attachment.server).collect();
        let mut library = Library::default();
        self.plane().each_server(&mut |spec, _| {
            let id = &spec.target.server;
            if wanted.contains(id) && spec.is_available_to(self.team()) {
                library.0.insert(id.clone(), (names_only(spec).into(), spec.enabled));
            }
        });
        library
    }
}

/// Nothing in a tool's text decides whether an agent has it, and lists are built from that text.
fn names_only(spec: &ServerSpec) -> Catalog {
    let bare = |tool: &Definition| Definition { name: tool.name.clone(), json: "{}".into() };
    let tools = spec.definitions.tools.iter().map(bare).collect();
    let definitions = Definitions { tools, ..Definitions::default() };
    let offer = Offer { definitions, standings: spec.definitions.standings.clone() };
    Catalog::new(spec.target.server.clone(), spec.slug.clone(), offer.into())
}

impl Library {
    fn granted(&self, agent: &Agent) -> impl Iterator<Item = Granted> {
        agent.grants.attachments.iter().filter_map(|Attached { attachment, .. }| {
            let (catalog, enabled) = self.0.get(&attachment.server)?.clone();
            let turned_off = agent.turned_off.contains(&attachment.server);
            Some(Granted { attachment: attachment.clone(), catalog, enabled, turned_off })
        })
    }

    fn unused(&self, agent: Agent, uses: &ToolUses, query: &UnusedQuery) -> UnusedTools {
        let options = &agent.grants.options;
        let policy =
            Grants::new(options.names, options.globs.clone(), self.granted(&agent).collect());
        let verdicts = policy.view(toolgate_policy::Scope::All).verdicts();
        let tools = verdicts.filter(|verdict| verdict.lack.is_none()).filter_map(|verdict| {
            let (server, tool) = (&verdict.granted.catalog, &verdict.tool.name);
            let last_used_at = uses.last(&agent.id, &server.id, tool);
            let is_unused =
                last_used_at.is_none_or(|at| query.since.is_some_and(|since| at < since));
            is_unused.then(|| UnusedTool {
                name: verdict.name.to_owned(),
                server: server.slug.clone(),
                tool: tool.clone(),
                mode: verdict.mode,
                effect: verdict.effect,
                last_used_at,
            })
        });
        UnusedTools {
            tools: tools.collect(),
            agent: agent.name,
            template: agent.template_name,
            agent_created_at: agent.created_at,
        }
    }
}
