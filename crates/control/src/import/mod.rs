//! Importing the servers in an MCP client's configuration.

mod exposure;
mod preview;
mod restart;
mod server;

pub use preview::preview_entry;

use crate::{
    error::{ApiError, Result},
    scope::Scope,
};
use futures_util::{StreamExt, stream};
use toolgate_import::{Configuration, Entry};
use toolgate_model::api::{ImportEntry, ImportReport, ImportRequest, ImportStatus, Problem};

const AT_ONCE: usize = 4;

impl Scope {
    pub(crate) async fn import_configuration(
        &self,
        request: ImportRequest,
    ) -> Result<ImportReport> {
        let ImportRequest { text, client, variables, dry_run, only, unconfined } = request;
        #[expect(clippy::disallowed_methods, reason = "the text is read to seal its secrets")]
        let read = toolgate_import::read(text.0.expose(), "", client, &variables);
        let Configuration { client, mut entries } =
            read.map_err(|error| ApiError::invalid(error.code, error.message))?;
        entries.retain(|entry| only.as_ref().is_none_or(|only| only.contains(&entry.slug)));
        let imports = entries.into_iter().map(|entry| {
            let is_unconfined = unconfined.contains(&entry.slug);
            self.import_entry(entry, dry_run, is_unconfined)
        });
        let entries = stream::iter(imports).buffered(AT_ONCE).collect().await;
        Ok(ImportReport { client, entries })
    }

    async fn import_entry(&self, entry: Entry, dry_run: bool, is_unconfined: bool) -> ImportEntry {
        let mut shown = preview_entry(&entry);
        let is_due = !dry_run && shown.status == ImportStatus::Ready;
        if let Some(request) = entry.request(is_unconfined).filter(|_| is_due) {
            let problem =
                |error: ApiError| Problem { code: error.code.into(), message: error.message };
            shown.record(self.import_server(request).await.map_err(problem));
        }
        shown
    }
}
