//! The exact tools that a version gives, read from the policy that decides calls.

use crate::error::Result;
use std::{collections::BTreeSet, sync::Arc};
use toolgate_model::{
    Definition, Lack, Mode, ModeSource, NameStyle, ServerId,
    api::{AgentTool, AttachmentView, Overview},
};
use toolgate_policy::{Catalog, Granted, estimated_tokens, names_under};
use toolgate_store::{Attached, Grants, ServerRecord, SnapshotState, TeamTx};

impl crate::scope::Scope {
    pub(super) async fn overview(
        &self,
        tx: &mut TeamTx,
        grants: &Grants,
        turned_off: &BTreeSet<ServerId>,
    ) -> Result<Overview> {
        let style = grants.options.names;
        let (mut granted, mut attachments, mut absent) = (Vec::new(), Vec::new(), Vec::new());
        for attached @ Attached { slug, attachment } in &grants.attachments {
            let id = &attachment.server;
            let (mut name, mut description) = Default::default();
            let mut reason = Some(Lack::NotPublished);
            if let Some(ServerRecord { server, .. }) = tx.available_server(id.as_str()).await? {
                let offer = Arc::new(tx.accepted(id).await?.offer());
                let pending = tx.snapshot(id, SnapshotState::Pending).await?;
                let pending = pending.map(|each| each.definitions.tools).unwrap_or_default();
                (name, description) = (server.name, server.description);
                absent.extend(not_accepted(attached, style, &offer.tools, &pending));
                let one = Granted {
                    attachment: attachment.clone(),
                    catalog: Catalog::new(id.clone(), server.slug, offer).into(),
                    enabled: server.enabled,
                    turned_off: turned_off.contains(id),
                };
                reason = one.lack();
                granted.push(one);
            } else {
                absent.extend(missing(attached, style, &chosen(attached), Lack::NotPublished));
            }
            attachments.push(AttachmentView {
                server: slug.clone(),
                name,
                description,
                reason,
                url: self.public_url(&format!("/mcp-proxy/server/{slug}")),
                tools: attachment.chosen.clone(),
                allow: attachment.allow.clone(),
                pinned: attachment.pinned.clone(),
                email_configuration: attachment
                    .email
                    .as_ref()
                    .map(|it| it.email_configuration.clone()),
                email_template: attachment.email.as_ref().and_then(|it| it.email_template.clone()),
                renaming: attachment.renaming.clone(),
            });
        }
        let policy = toolgate_policy::Grants::new(style, grants.options.globs.clone(), granted)
            .deferring_from(grants.options.defer_from());
        let view = policy.view(toolgate_policy::Scope::All);
        let tools = view.verdicts().map(|verdict| AgentTool {
            name: verdict.name.to_owned(),
            server: verdict.granted.catalog.slug.clone(),
            tool: verdict.tool.name.clone(),
            mode: verdict.mode,
            conditions: verdict.conditions(),
            reason: verdict.lack,
            mode_source: verdict.mode_source,
            effect: Some(verdict.effect),
            tokens: estimated_tokens(verdict.tool),
        });
        Ok(Overview { attachments, tools: tools.chain(absent).collect(), list: view.list_size() })
    }
}

fn chosen(attached: &Attached) -> Vec<Definition> {
    let named = |name: &String| Definition { name: name.clone(), json: String::new() };
    attached.attachment.chosen.iter().flatten().map(named).collect()
}

/// The tools that a person could expect, and that the accepted snapshot does not have.
fn not_accepted(
    attached: &Attached,
    style: NameStyle,
    accepted: &[Definition],
    pending: &[Definition],
) -> Vec<AgentTool> {
    let mut seen: BTreeSet<String> = accepted.iter().map(|tool| tool.name.clone()).collect();
    let awaited = missing(attached, style, pending, Lack::AwaitingReview);
    let removed = missing(attached, style, &chosen(attached), Lack::RemovedByServer);
    awaited.into_iter().chain(removed).filter(|each| seen.insert(each.tool.clone())).collect()
}

fn missing(
    attached: &Attached,
    style: NameStyle,
    tools: &[Definition],
    why: Lack,
) -> Vec<AgentTool> {
    let names = names_under(&attached.slug, &attached.attachment.renaming, style, tools);
    let row = |(tool, name): (&Definition, String)| AgentTool {
        name,
        server: attached.slug.clone(),
        tool: tool.name.clone(),
        mode: Mode::Off,
        conditions: Vec::new(),
        reason: Some(why),
        mode_source: match attached.attachment.modes.contains_key(&tool.name) {
            true => ModeSource::Choice,
            false => ModeSource::Default,
        },
        effect: None,
        tokens: 0,
    };
    tools.iter().zip(names).map(row).collect()
}
