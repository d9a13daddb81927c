//! Configuration as code: the whole configuration as one YAML file.
//!
//! A file is applied twice. The rehearsal is rolled back, and gives the plan and the servers to
//! reach. Once they have answered, the same steps run again in one transaction that is committed.

mod apply;
mod export;
mod format;
mod plan;
mod schema;
mod trial;
mod yaml;

pub(crate) use schema::configuration_schema;

use crate::{
    error::{ApiError, Result, listed},
    scope::Scope,
};
use apply::{Input, Outcome, Rehearsed};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::json;
use toolgate_model::api::{
    ConfigurationExport, ConfigurationPlan, ConfigurationRequest, PlannedChange,
};
use toolgate_store::Event;

const MOST_CHANGES_IN_AN_ENTRY: usize = 200;

async fn apart<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)?
}

fn summary(changes: &[PlannedChange]) -> Vec<String> {
    changes.iter().map(|change| format!("{:?} {}", change.action, change.item)).collect()
}

/// What a reviewer was shown of the gateway. What comes after is the file's, and may be a stand-in.
fn basis(changes: &[PlannedChange]) -> Vec<String> {
    let fields = changes.iter().flat_map(|change| &change.fields);
    let replaced = fields.filter_map(|it| Some(format!("{} {}", it.path, it.before.as_ref()?)));
    summary(changes).into_iter().chain(replaced).collect()
}

impl Scope {
    pub(crate) async fn export_configuration(&self) -> Result<ConfigurationExport> {
        let _slot = self.configuration_slot()?;
        let state = self.configuration(&mut self.read().await?).await?;
        let partial = state.teams.values().filter(|team| !self.manages_all_of(team));
        let partial: Vec<_> = partial.map(|team| &team.name).collect();
        let warnings = Vec::from_iter((!partial.is_empty()).then(|| {
            format!(
                "The file has only the servers of these teams, as you are no admin of them: {}. \
                 The operator's token exports everything.",
                listed(&partial)
            )
        }));
        let document = state.document;
        Ok(ConfigurationExport { yaml: apart(move || yaml::write(&document)).await?, warnings })
    }

    pub(crate) async fn apply_configuration(
        &self,
        mut request: ConfigurationRequest,
    ) -> Result<ConfigurationPlan> {
        let _slot = self.configuration_slot()?;
        let text = std::mem::take(&mut request.yaml);
        let (file, lines) = apart(move || yaml::read(&text)).await?;
        let input = Input { file: &file, root: lines.root(), request: &request };

        let (scope, batch) = self.begin_batch().await?;
        let rehearsal = Box::pin(apply::run(&scope, &input, None)).await;
        batch.roll_back();
        let rehearsal = rehearsal?;
        let id = URL_SAFE_NO_PAD.encode(self.signer().sign(&basis(&rehearsal.changes)));
        if request.if_plan.as_ref().is_some_and(|expected| *expected != id) {
            let message = "The gateway has changed since that plan was made, so nothing was \
                           applied. Review the plan again.";
            return Err(ApiError::conflict("stale_plan", message));
        }
        if request.dry_run || rehearsal.changes.is_empty() {
            return Ok(rehearsal.into_plan(id, false));
        }
        rehearsal.values.require_all()?;
        let outcome = Box::pin(self.reach_and_commit(&input, &rehearsal)).await;
        if outcome.is_err() {
            self.discard_trials(&rehearsal).await;
        }
        let mut outcome = outcome?;
        self.follow_up(&mut outcome).await;
        Ok(outcome.into_plan(id, true))
    }

    async fn reach_and_commit(&self, input: &Input<'_>, rehearsal: &Outcome) -> Result<Outcome> {
        let answers = self.reach_all(input, rehearsal).await?;
        let (scope, batch) = self.begin_batch().await?;
        let outcome =
            apply::run(&scope, input, Some(Rehearsed { outcome: rehearsal, answers })).await?;
        outcome.values.require_all()?;
        let mut changes = summary(&outcome.changes);
        changes.truncate(MOST_CHANGES_IN_AN_ENTRY);
        let after = json!({ "count": outcome.changes.len(), "changes": changes });
        let event = Event::new("configuration.apply", self.team(), "configuration").after(&after);
        batch.commit(self.team(), event).await?;
        Ok(outcome)
    }

    /// What may only happen once the changes are committed. They stand even if it fails.
    async fn follow_up(&self, outcome: &mut Outcome) {
        self.discard(&outcome.removed_servers, &outcome.removed_teams).await;
        let mut failures = Vec::new();
        if let Some((before, after)) = &outcome.saved_sso {
            failures.extend(self.visitor().sso().follow(before, after, true).await.err());
        }
        if outcome.saved_settings {
            self.wake_registry_copy();
            self.all_logs().iter().for_each(|logs| logs.drop_expired());
            failures.extend(self.semantic_search().await.err());
        }
        outcome.warnings.extend(failures.into_iter().map(|error| error.message));
    }
}
