//! Everything that one agent was granted.

use crate::{Catalog, Kind, View, globs::Filter};
use std::sync::{Arc, OnceLock};
use toolgate_model::{
    Attachment, Feature, Globs, Lack, Mode, ModeChoice, ModeSource, NameStyle, Slug,
};

/// An attachment, with the server as it is now.
#[derive(Clone)]
pub struct Granted {
    pub attachment: Attachment,
    pub catalog: Arc<Catalog>,
    pub enabled: bool,
    /// Whether the attachment is turned off for this agent.
    pub turned_off: bool,
}

/// The endpoint that a request came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every attachment, under exposed names.
    All,
    /// The attachment at this index, under the server's own names.
    Server(usize),
}

/// A clone shares its views, those that are built later too.
#[derive(Clone)]
pub struct Grants {
    style: NameStyle,
    defer_from: Option<u32>,
    globs: Arc<Globs>,
    granted: Arc<[Granted]>,
    /// Built on first use: one for each attachment, then one for all of them.
    views: Arc<[OnceLock<Box<View>>]>,
}

impl Granted {
    /// Whether its names or its endpoint go by `slug`.
    pub fn claims(&self, slug: &Slug) -> bool {
        self.catalog.slug == *slug || self.attachment.renaming.prefix.as_ref() == Some(slug)
    }

    /// Why the agent has nothing at all of this server.
    pub fn lack(&self) -> Option<Lack> {
        let disabled = (!self.enabled).then_some(Lack::ServerDisabled);
        disabled.or(self.turned_off.then_some(Lack::AttachmentOff))
    }

    /// What its exposed names go by.
    pub fn prefix(&self) -> &Slug {
        self.attachment.renaming.prefix.as_ref().unwrap_or(&self.catalog.slug)
    }

    pub(crate) fn is_live(&self) -> bool {
        self.lack().is_none()
    }

    pub fn allows(&self, feature: Feature) -> bool {
        let offered = self.catalog.definitions.features;
        let exists = match feature {
            Feature::Prompts => offered.prompts,
            Feature::Resources => offered.resources,
            Feature::Sampling => true,
        };
        self.is_live() && exists && self.attachment.allow.contains(&feature)
    }

    /// The mode of the tool at this index, whatever else may withhold it.
    pub(crate) fn mode(&self, item: usize) -> (Mode, ModeSource) {
        let choice = self.attachment.modes.get(&self.catalog.of_kind(Kind::Tools)[item].name);
        Mode::of(choice.copied(), self.catalog.standings(Kind::Tools)[item].effect)
    }

    /// For each accepted tool, why the agent lacks it.
    pub(crate) fn tool_lacks(&self, filter: &Filter) -> Vec<Option<Lack>> {
        let Attachment { chosen, modes, .. } = &self.attachment;
        let by_choice = |tool: &String| match chosen {
            Some(chosen) if !chosen.contains(tool) => Some(Lack::NotChosen),
            _ => (modes.get(tool) == Some(&ModeChoice::Off) && !self.has_exception(tool))
                .then_some(Lack::ModeOff),
        };
        let tools = self.catalog.of_kind(Kind::Tools).iter().zip(filter.judge(self));
        tools.map(|(tool, by_glob)| self.lack().or(by_glob).or(by_choice(&tool.name))).collect()
    }
}

impl Grants {
    pub fn new(style: NameStyle, globs: Globs, granted: Vec<Granted>) -> Self {
        let views = (0..=granted.len()).map(|_| OnceLock::new()).collect();
        Self { style, defer_from: None, globs: globs.into(), granted: granted.into(), views }
    }

    /// Defers the list on `/mcp` if it has at least this many tools.
    pub fn deferring_from(self, defer_from: Option<u32>) -> Self {
        Self { defer_from, ..self }
    }

    pub fn granted(&self) -> &[Granted] {
        &self.granted
    }

    /// The scope of an attached server, by its id or slug.
    pub fn scope_of(&self, server: &str) -> Option<Scope> {
        let named =
            |catalog: &Catalog| [catalog.slug.as_str(), catalog.id.as_str()].contains(&server);
        self.granted.iter().position(|granted| named(&granted.catalog)).map(Scope::Server)
    }

    pub fn view(&self, scope: Scope) -> &View {
        let (slot, attachments, naming) = match scope {
            Scope::All => (self.granted.len(), 0..self.granted.len(), Some(self.style)),
            Scope::Server(index) => (index, index..index + 1, None),
        };
        self.views[slot].get_or_init(|| {
            let (granted, globs) = (self.granted.clone(), self.globs.clone());
            let defer_from = self.defer_from.filter(|_| scope == Scope::All);
            Box::new(View::new(granted, globs, attachments, naming, defer_from))
        })
    }
}
