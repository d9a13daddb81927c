//! Showing and setting the switch.

use super::{session::Session, source::Source};
use crate::{error::Result, publisher::Touched, scope::Scope};
use toolgate_model::api::{SemanticUpdate, SemanticView};
use toolgate_store::Event;

impl Scope {
    pub(crate) async fn semantic_search(&self) -> Result<SemanticView> {
        Ok(self.semantic().refresh(|_| false).await?.view(&**self.plane()))
    }

    pub(crate) async fn set_semantic_search(
        &self,
        update: &SemanticUpdate,
    ) -> Result<SemanticView> {
        self.save_semantic_search(update).await?;
        Ok(self.semantic().refresh(Session::has_failed).await?.view(&**self.plane()))
    }

    pub(crate) async fn save_semantic_search(&self, update: &SemanticUpdate) -> Result<()> {
        let mut change = self.change().await?;
        let before = change.semantic_search().await?;
        let after = before.clone().updated(update);
        Source::of(&after)?;
        change.put_semantic_search(&after).await?;
        let event = Event::new("settings.update", self.team(), "semantic search");
        change.commit(event.before(&before).after(&after), vec![Touched::Settings]).await
    }
}
