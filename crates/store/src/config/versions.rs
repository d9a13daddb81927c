//! The versions of templates, shared and private. Their content never changes.

use super::{Change, TeamTx, columns::*};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::{Row, any::AnyRow};
use toolgate_model::{
    Attachment, Slug, TemplateId,
    api::{Page, VersionOptions},
};

/// The content of a template version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Grants {
    #[serde(flatten)]
    pub options: VersionOptions,
    /// When read back, without the servers that have been removed since.
    pub attachments: Vec<Attached>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Attached {
    pub slug: Slug,
    #[serde(flatten)]
    pub attachment: Attachment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub based_on: Option<u32>,
    pub note: String,
    /// By itself, with its template, or by being a private version that is not deployed.
    pub archived: bool,
    /// How many of this team's agents are deployed on it.
    pub agents: u64,
    pub grants: Grants,
    pub created_at: Timestamp,
}

/// A version's attachments as the lines of one value, which costs far less than a row for each.
macro_rules! attachments_of {
    ($version:literal) => {
        concat!(
            "(SELECT string_agg(s.slug || ' ' || t.choices, '\n' ORDER BY t.position)
              FROM attachments t JOIN servers s ON s.id = t.server_id WHERE t.template_id = ",
            $version,
            ".template_id AND t.version = ",
            $version,
            ".version)"
        )
    };
}
pub(super) use attachments_of;

impl Grants {
    pub fn slugs(&self) -> Vec<Slug> {
        self.attachments.iter().map(|each| each.slug.clone()).collect()
    }

    /// By slug or id.
    pub fn position(&self, server: &str) -> Option<usize> {
        let is_named = |each: &Attached| {
            [each.slug.as_str(), each.attachment.server.as_str()].contains(&server)
        };
        self.attachments.iter().position(is_named)
    }

    /// From the columns `options` and `attachments`, which [`attachments_of`] gives.
    pub(super) fn from_row(row: &AnyRow) -> Result<Self> {
        let attached = |line: &str| {
            let (slug, choices) = line.split_once(' ').unwrap_or_default();
            Ok(Attached {
                slug: slug.parse().map_err(|error| corrupt("slug", error))?,
                attachment: serde_json::from_str(choices)
                    .map_err(|error| corrupt("choices", error))?,
            })
        };
        let lines = row.try_get::<Option<&str>, _>("attachments")?.unwrap_or_default().lines();
        let attachments = lines.map(attached).collect::<Result<_>>()?;
        Ok(Self { options: row.json("options")?, attachments })
    }
}

/// For a column where 0 stands for none.
pub(super) fn optional_version(row: &AnyRow, column: &str) -> Result<Option<u32>> {
    Ok(Some(row.number(column)?).filter(|version| *version > 0))
}

fn from_row(row: &AnyRow) -> Result<Version> {
    let agents = row.number("agents")?;
    Ok(Version {
        number: row.number("version")?,
        based_on: optional_version(row, "based_on")?,
        note: row.try_get("note")?,
        archived: row.flag("archived")?
            || (row.word::<Option<String>>("name")?.is_none() && agents == 0),
        agents,
        grants: Grants::from_row(row)?,
        created_at: row.time("created_at")?,
    })
}

impl TeamTx {
    pub async fn version(&mut self, template: &TemplateId, number: u32) -> Result<Option<Version>> {
        let mut found = self.versions_below(template, i64::from(number) + 1, 1).await?;
        Ok(found.pop().filter(|version| version.number == number))
    }

    /// Newest first.
    pub async fn versions(
        &mut self,
        template: &TemplateId,
        window: &Window,
    ) -> Result<Page<Version>> {
        let below = window.number()?.unwrap_or(i64::MAX);
        let versions = self.versions_below(template, below, window.rows()).await?;
        Ok(window.page(versions, |version| version.number.to_string()))
    }

    /// Of another team's template, those that the catalog offers and those that this team runs.
    async fn versions_below(
        &mut self,
        template: &TemplateId,
        below: i64,
        limit: i64,
    ) -> Result<Vec<Version>> {
        let rows = sqlx::query(concat!(
            "SELECT v.*, ",
            attachments_of!("v"),
            " AS attachments FROM (
                 SELECT v.template_id, v.version, v.based_on, v.note, v.options,
                     v.created_at, v.archived + p.archived AS archived, p.name,
                     (SELECT COUNT(*) FROM agents a WHERE a.template_id = $2
                      AND a.version = v.version AND a.team_id = $1) AS agents
                 FROM template_versions v JOIN templates p ON p.id = v.template_id
                 WHERE v.template_id = $2 AND v.version < $3
                     AND (p.team_id = $1 OR (p.in_catalog = 1 AND v.archived = 0)
                          OR EXISTS (SELECT 1 FROM agents a WHERE a.template_id = $2
                                     AND a.version = v.version AND a.team_id = $1))
                 ORDER BY v.version DESC LIMIT $4) v
             ORDER BY v.version DESC",
        ));
        let query = rows.bind(self.team.as_str()).bind(template.as_str()).bind(below).bind(limit);
        query.fetch_all(self.sql()).await?.iter().map(from_row).collect()
    }

    /// The versions that this team may deploy, oldest first. For a private template, all of them.
    pub async fn deployable_versions(&mut self, template: &TemplateId) -> Result<Vec<u32>> {
        let sql =
            "SELECT v.version FROM template_versions v JOIN templates p ON p.id = v.template_id
                   WHERE p.id = $2 AND (p.team_id = $1 OR p.in_catalog = 1)
                       AND p.archived = 0 AND v.archived = 0 ORDER BY v.version";
        self.rows(sql, template.as_str()).await?.iter().map(|row| row.number("version")).collect()
    }
}

impl Change {
    /// Returns its number.
    pub async fn insert_version(
        &mut self,
        template: &TemplateId,
        based_on: Option<u32>,
        note: &str,
        grants: &Grants,
    ) -> Result<u32> {
        // Another team's template gives a null, which the table refuses.
        let row = sqlx::query(
            "INSERT INTO template_versions
                 (template_id, version, based_on, options, note, created_at)
             VALUES ((SELECT id FROM templates WHERE team_id = $1 AND id = $2),
                 (SELECT COALESCE(MAX(version), 0) + 1 FROM template_versions
                  WHERE template_id = $2),
                 $3, $4, $5, $6)
             RETURNING version",
        )
        .bind(self.team.as_str())
        .bind(template.as_str())
        .bind(i64::from(based_on.unwrap_or(0)))
        .bind(json(&grants.options))
        .bind(text(note))
        .bind(self.at.as_microsecond())
        .fetch_one(self.sql())
        .await?;
        let version: u32 = row.number("version")?;
        for (position, Attached { attachment, .. }) in (0_i64..).zip(&grants.attachments) {
            sqlx::query(
                "INSERT INTO attachments (template_id, version, server_id, position, choices)
                 VALUES ($1, $2, $3, $4, $5)",
            )
            .bind(template.as_str())
            .bind(i64::from(version))
            .bind(attachment.server.as_str())
            .bind(position)
            .bind(json(attachment))
            .execute(self.sql())
            .await?;
        }
        Ok(version)
    }

    pub async fn set_archived(
        &mut self,
        template: &TemplateId,
        version: u32,
        archived: bool,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE template_versions SET archived = $4 WHERE version = $3
             AND template_id = (SELECT id FROM templates WHERE team_id = $1 AND id = $2)",
        )
        .bind(self.team.as_str())
        .bind(template.as_str())
        .bind(i64::from(version))
        .bind(i64::from(archived))
        .execute(self.sql())
        .await?;
        Ok(())
    }
}
