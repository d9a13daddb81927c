//! Resources on `/mcp`: one list from several servers, and URIs that say which server they are on.

use super::{Call, MOST_QUEUED, Record, caller};
use crate::{lists::modern_members, problem::Problem};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use futures_util::future::join_all;
use std::{sync::Arc, time::Duration};
use tokio::{sync::mpsc, time::timeout};
use toolgate_mcp::{Answer, Json, Object, method, translate};
use toolgate_model::{Feature, Outcome, Slug};
use toolgate_policy::{Permit, exposed_uri};

/// One hung server must not keep the others' resources from being listed.
const MERGED_LIST_TIME: Duration = Duration::from_secs(10);

impl Call {
    /// Resources change all the time, so unlike definitions they are listed live.
    pub async fn list_resources(self) -> Result<Answer, Problem> {
        let view = self.visit.view();
        let mut permits = view.permit_resource_lists();
        if !view.renames()
            && let Some(permit) = permits.next()
        {
            return Ok(self.clone().list_one(permit).await.unwrap_or_else(Answer::empty));
        }
        let cursors = self
            .params
            .get("cursor")
            .filter(|cursor| !cursor.is_null() && !cursor.is(""))
            .map(open_cursor)
            .transpose()?;
        let page_of = |permit: Permit| {
            let (slug, mut call) = (self.visit.server(&permit).catalog.slug.clone(), self.clone());
            call.params.remove("cursor");
            if let Some(cursors) = &cursors {
                call.params.set("cursor", cursors.get(slug.as_str())?.clone());
            }
            Some(async move { (slug, call.list_one(permit).await) })
        };
        let pages: Vec<_> = permits.filter_map(page_of).collect();
        Ok(self.merge(join_all(pages).await))
    }

    /// `None` if the client cancelled.
    async fn list_one(self, permit: Permit) -> Option<Answer> {
        let (permit, mut record) = (Arc::new(permit), Record::of(&self));
        record.concerns(&permit);
        let caller = caller(&self.visit, &self.client, &permit, mpsc::channel(MOST_QUEUED).0);
        let listed = self.run(&mut record, &permit, &caller, false);
        if !self.visit.view().renames() {
            return listed.await;
        }
        if let Ok(answer) = timeout(MERGED_LIST_TIME, listed).await {
            return answer;
        }
        let slug = &self.visit.server(&permit).catalog.slug;
        let late = Problem::of_call(
            "timeout",
            format!("Server `{slug}` did not list its resources in time."),
        );
        let _ = record.finish(Outcome::Unknown, late.code, 0).await;
        Some(self.failed(late))
    }

    /// A server that fails is left out, unless they all do.
    fn merge(&self, pages: Vec<(Slug, Option<Answer>)>) -> Answer {
        let (mut resources, mut cursors, mut failure, mut any_listed) =
            (Vec::new(), Object::default(), None, false);
        for (slug, answer) in pages {
            let Some(Answer::Result(page)) = answer else {
                failure = answer.or(failure);
                continue;
            };
            any_listed = true;
            resources.extend(page.get("resources").cloned());
            if let Some(cursor) = page.get("nextCursor").filter(|cursor| cursor.is_string()) {
                cursors.set(slug.as_str(), cursor.clone());
            }
        }
        let mut result =
            if self.client.revision.is_modern() { modern_members() } else { Object::default() };
        result.set("resources", Json::array(resources.iter().flat_map(Json::items)));
        if !cursors.is_empty() {
            result.set(
                "nextCursor",
                Json::string(&BASE64_URL_SAFE_NO_PAD.encode(Json::from(cursors).bytes())),
            );
        }
        failure.filter(|_| !any_listed).unwrap_or(Answer::Result(result))
    }

    /// Only where the agent can read them, since otherwise a result is left as it was sent.
    pub(super) fn expose_uris(&self, result: &mut Object, permit: &Permit) {
        let view = self.visit.view();
        let readable = view
            .attachments()
            .any(|(index, each)| index == permit.attachment() && each.allows(Feature::Resources));
        if view.renames() && readable {
            expose_in(result, self.method, &self.visit.server(permit).catalog.slug);
        }
    }
}

fn open_cursor(cursor: &Json) -> Result<Object, Problem> {
    let bytes = cursor.as_str().and_then(|text| BASE64_URL_SAFE_NO_PAD.decode(&*text).ok());
    let cursors = bytes.and_then(|bytes| Json::parse(bytes).ok()?.object().ok());
    cursors.ok_or_else(|| Problem::invalid_params("The cursor is not one that this list gave out."))
}

fn expose_in(result: &mut Object, method: &str, slug: &Slug) {
    let expose = |holder: &mut Object| {
        let exposed = holder.get_str("uri").map(|uri| Json::string(&exposed_uri(slug, &uri)));
        exposed.map(|uri| holder.set("uri", uri)).is_some()
    };
    match method {
        method::LIST_RESOURCES => result.edit_items("resources", expose),
        method::READ_RESOURCE => result.edit_items("contents", expose),
        method::GET_TASK if result.get("result").is_some_and(Json::is_object) => {
            result.edit("result", |inner| expose_in(inner, method::CALL_TOOL, slug));
        }
        _ => translate::edit_content(result, method, |block| {
            match block.get_str("type").as_deref() {
                Some("resource_link") => expose(block),
                Some("resource") => {
                    block.edit("resource", |embedded| _ = expose(embedded));
                    true
                }
                _ => false,
            }
        }),
    }
}
