//! What an attachment of `email` chooses, and what the data plane gets of that.

use super::{all_configurations, find_configuration, open, templates::find_template};
use crate::error::{ApiError, Result};
use serde_json::json;
use std::{collections::HashMap, sync::Arc};
use toolgate_model::{
    Attachment, Definition, Definitions, EMAIL_SERVER_ID, Effect, EmailChoice, Mailer, Mailing,
    Offer, Standing, TeamId,
    api::{AttachRequest, EmailTemplate},
};
use toolgate_store::{Grants, StoreError, TeamTx};
use toolgate_vault::Keyring;

pub(crate) async fn choose(
    tx: &mut TeamTx,
    attachment: &mut Attachment,
    request: &AttachRequest,
) -> Result<()> {
    let AttachRequest { email_configuration: configuration, email_template: template, .. } =
        request;
    if configuration.is_none() && template.is_none() {
        return Ok(());
    }
    if attachment.server.as_str() != EMAIL_SERVER_ID {
        let message =
            "Only the server `email` takes an email configuration or template. Leave both out.";
        let is_empty = configuration.is_none() && *template == Some(None);
        return is_empty.then_some(()).ok_or_else(|| ApiError::invalid("not_email", message));
    }
    let old = attachment.email.take().map(|it| (it.email_configuration, it.email_template));
    let (old_configuration, old_template) = old.unzip();
    let email_configuration = match configuration.clone().or(old_configuration) {
        Some(name) => find_configuration(tx, &name).await?.name,
        None => only_configuration(tx).await?,
    };
    let email_template = template.clone().or(old_template).flatten();
    if let Some(name) = &email_template {
        find_template(tx, name).await?;
    }
    attachment.email = Some(EmailChoice { email_configuration, email_template }.into());
    Ok(())
}

/// For `email` when it was attached by its slug alone.
pub(crate) async fn choose_by_default(tx: &mut TeamTx, grants: &mut Grants) -> Result<()> {
    for attachment in grants.attachments.iter_mut().map(|each| &mut each.attachment) {
        if attachment.server.as_str() == EMAIL_SERVER_ID && attachment.email.is_none() {
            let email_configuration = only_configuration(tx).await?;
            attachment.email =
                Some(EmailChoice { email_configuration, email_template: None }.into());
        }
    }
    Ok(())
}

async fn only_configuration(tx: &mut TeamTx) -> Result<String> {
    let message = match &all_configurations(tx).await?[..] {
        [only] => return Ok(only.name.clone()),
        [] => "The team has no email configuration. Save one first, with `toolgate email set`.",
        _ => {
            "The team has several email configurations. Attach `email` with one of them, as in \
              `toolgate agent attach AGENT email --email-configuration NAME`."
        }
    };
    Err(ApiError::invalid("missing_email_configuration", message))
}

/// Those that have been read so far, which agents that chose alike share.
#[derive(Default)]
pub(crate) struct Mailings(HashMap<(TeamId, EmailChoice), Option<Arc<Mailing>>>);

impl Mailings {
    fn choice(grants: &Grants) -> Option<&EmailChoice> {
        grants.attachments.iter().find_map(|each| each.attachment.email.as_deref())
    }

    /// `None` without a choice, or if what it names is gone, as it may be after a rollback.
    pub(crate) async fn find(
        &mut self,
        tx: &mut TeamTx,
        keyring: &Keyring,
        grants: &Grants,
    ) -> std::result::Result<Option<Arc<Mailing>>, StoreError> {
        let Some(choice) = Self::choice(grants) else { return Ok(None) };
        let key = (tx.team().clone(), choice.clone());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let template = match &choice.email_template {
            Some(name) => tx.email_template(name).await?,
            None => Some(toolgate_mail::free_form()),
        };
        let mailer = tx.email_configuration(&choice.email_configuration).await?.and_then(|found| {
            let opened = open(found, &key.0, keyring);
            opened.inspect_err(|error| tracing::error!("no email is sent. {}", error.message)).ok()
        });
        let found =
            mailer.zip(template).map(|(mailer, template)| Arc::new(mailing(mailer, template)));
        Ok(self.0.entry(key).or_insert(found).clone())
    }
}

fn mailing(mailer: Mailer, template: EmailTemplate) -> Mailing {
    let settings = &mailer.settings;
    let tool = toolgate_mail::definition(&template, Some(settings));
    // An approval is for one text from one sender, so an edit of either outdates it.
    let json = json!([tool.json, template, settings.smtp, settings.sender]).to_string();
    let fingerprint = toolgate_policy::fingerprint(&Definition { name: String::new(), json });
    let standing = Standing { fingerprint, effect: Effect::Write, lack: None };
    let definitions = Definitions { tools: vec![tool], ..Definitions::default() };
    let offer = Offer { definitions, standings: [vec![standing], Vec::new(), Vec::new()] };
    Mailing { mailer, template, definitions: offer.into() }
}
