//! Servers.

use super::{Change, Owner, TeamTx, columns::*};
use crate::StoreError;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{Row, any::AnyRow};
use std::collections::{BTreeMap, BTreeSet};
use toolgate_model::{
    Audience, Dialect, DialectChoice, ScanSummary, SecretId, ServerId, ServerLimits, Slug,
    SnapshotId, TeamId,
    api::{LastCheck, Layer, NextStep, Page, SignInSettings},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Server {
    pub id: ServerId,
    pub layer: Layer,
    pub slug: Slug,
    pub name: String,
    pub description: String,
    pub enabled: bool,
    /// Part of the gateway, so it can't be removed. Fixed when the server is added.
    pub system: bool,
    pub stateless: bool,
    pub timeout_seconds: u32,
    pub limits: ServerLimits,
    pub endpoint: StoredEndpoint,
    pub dialect: Dialect,
    pub choice: DialectChoice,
    pub sign_in: StoredSignIn,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredSignIn {
    pub settings: SignInSettings,
    /// Whether a person chose the method, as against the probe.
    pub is_chosen: bool,
    /// Bound to the origin of the token endpoint.
    pub client_secret: Option<SecretId>,
    pub issuer: Option<String>,
    /// The `WWW-Authenticate` headers that discovery starts from.
    pub challenge: Vec<String>,
    pub next_step: Option<NextStep>,
    /// Whether the accepted snapshot is an empty stand-in, and the dialect a guess.
    pub awaits_tools: bool,
    pub reader: Option<Reader>,
}

/// Whose token a server's definitions were read with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reader {
    pub name: String,
    /// `None` if the token was not kept.
    pub owner: Option<Owner>,
}

impl Reader {
    pub fn new(owner: Option<&Owner>, actor: String) -> Self {
        let name = match owner {
            Some(owner @ (Owner::Shared | Owner::Fallback)) => owner.key(),
            _ => actor,
        };
        Self { name, owner: owner.cloned() }
    }
}

/// A server as it is read back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerRecord {
    pub server: Server,
    pub team: TeamId,
    pub audience: Audience,
    pub tool_count: u64,
    pub pending: Option<SnapshotId>,
    pub scan: ScanSummary,
    pub last_check: LastCheck,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// How to reach a server, with references in place of its secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredEndpoint {
    Remote {
        url: Masked<String>,
        headers: BTreeMap<String, ValueRef>,
    },
    Local {
        command: Masked<Vec<String>>,
        env: BTreeMap<String, ValueRef>,
        cwd: Option<String>,
        allow_paths: Vec<String>,
        confined: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Masked<T> {
    pub shown: T,
    /// Holds the whole of it, if `shown` hides anything.
    pub secret: Option<SecretId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueRef {
    pub secret: SecretId,
    pub prefix: String,
    /// Whether a person named the secret, as against entering its value here.
    pub by_name: bool,
}

impl StoredEndpoint {
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local { .. })
    }

    pub fn secrets(&self) -> BTreeSet<SecretId> {
        let (address, values) = match self {
            Self::Remote { url, headers } => (&url.secret, headers),
            Self::Local { command, env, .. } => (&command.secret, env),
        };
        values.values().map(|value| &value.secret).chain(address).cloned().collect()
    }
}

macro_rules! select_servers {
    ($more_columns:expr, $($rest:expr),+) => {
        concat!(
            "SELECT s.id, s.team_id, s.layer, s.slug, s.name, s.description, s.enabled,
             s.is_system, s.stateless, s.timeout_seconds, s.limits, s.endpoint, s.dialect,
             s.dialect_choice, s.sign_in, s.published_to_all, s.checked_at, s.check_error,
             s.created_at, s.updated_at, a.tool_count, a.scan, p.id AS pending,
             COALESCE((SELECT string_agg(b.team_id, ' ') FROM publications b
                       WHERE b.server_id = s.id), '') AS published_to",
            $more_columns,
            " FROM servers s
             JOIN snapshots a ON a.server_id = s.id AND a.state = 'accepted'
             LEFT JOIN snapshots p ON p.server_id = s.id AND p.state = 'pending' ",
            $($rest),+
        )
    };
}
pub(super) use select_servers;

pub(super) const OWN_SERVERS: &str =
    select_servers!("", "WHERE s.team_id = $1 AND s.slug > $2 ORDER BY s.slug LIMIT $3");

pub(super) fn from_row(row: &AnyRow) -> Result<ServerRecord> {
    Ok(ServerRecord {
        server: Server {
            id: row.word("id")?,
            layer: row.word("layer")?,
            slug: row.word("slug")?,
            name: row.try_get("name")?,
            description: row.try_get("description")?,
            enabled: row.flag("enabled")?,
            system: row.flag("is_system")?,
            stateless: row.flag("stateless")?,
            timeout_seconds: row.number("timeout_seconds")?,
            limits: row.json("limits")?,
            endpoint: row.json("endpoint")?,
            dialect: row.json("dialect")?,
            choice: row.json("dialect_choice")?,
            sign_in: row.json::<Option<_>>("sign_in")?.unwrap_or_default(),
        },
        team: row.word("team_id")?,
        audience: Audience {
            all: row.flag("published_to_all")?,
            teams: row
                .try_get::<String, _>("published_to")?
                .split_whitespace()
                .map(Into::into)
                .collect(),
        },
        tool_count: row.number("tool_count")?,
        pending: row.word("pending")?,
        scan: row.json::<Option<_>>("scan")?.unwrap_or_default(),
        last_check: LastCheck { at: row.time("checked_at")?, error: row.try_get("check_error")? },
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

impl TeamTx {
    /// `key` is a slug or an id.
    pub async fn server(&mut self, key: &str) -> Result<Option<ServerRecord>> {
        let sql = select_servers!("", "WHERE s.team_id = $1 AND (s.id = $2 OR s.slug = $2)");
        self.rows(sql, key).await?.first().map(from_row).transpose()
    }

    pub async fn servers(&mut self, window: &Window) -> Result<Page<ServerRecord>> {
        let servers =
            self.rows_in(window, OWN_SERVERS).await?.iter().map(from_row).collect::<Result<_>>();
        Ok(window.page(servers?, |record| record.server.slug.to_string()))
    }

    pub async fn servers_named(&mut self, name: &str) -> Result<Vec<ServerRecord>> {
        let sql = select_servers!("", "WHERE s.team_id = $1 AND s.name = $2 ORDER BY s.slug");
        self.rows(sql, name).await?.iter().map(from_row).collect()
    }

    /// Looks at every team, because a slug is unique on the whole platform.
    pub async fn is_slug_taken(&mut self, slug: &Slug) -> Result<bool> {
        let query = sqlx::query("SELECT id FROM servers WHERE slug = $1");
        let found = query.bind(slug.as_str()).fetch_optional(self.sql()).await?;
        Ok(found.is_some() || slug.as_str() == toolgate_model::EMAIL_SLUG)
    }
}

impl Change {
    /// A new server can be read once it has an accepted snapshot.
    pub async fn put_server(&mut self, server: &Server) -> Result<()> {
        sqlx::query(
            "INSERT INTO servers (id, team_id, layer, slug, name, description, enabled, stateless,
                 timeout_seconds, endpoint, dialect, dialect_choice, created_at, updated_at,
                 is_system, sign_in, per_user, checked_at, limits, toolkit)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $13, $14, $15, $16,
                 $13, $17, $18)
             ON CONFLICT (id) DO UPDATE SET name = $5, description = $6, enabled = $7,
                 stateless = $8, timeout_seconds = $9, endpoint = $10, dialect = $11,
                 dialect_choice = $12, updated_at = $13, sign_in = $15, per_user = $16,
                 limits = $17, toolkit = $18
             WHERE servers.team_id = $2",
        )
        .bind(server.id.as_str())
        .bind(self.team.as_str())
        .bind(word(&server.layer))
        .bind(server.slug.as_str())
        .bind(text(&server.name))
        .bind(text(&server.description))
        .bind(i64::from(server.enabled))
        .bind(i64::from(server.stateless))
        .bind(i64::from(server.timeout_seconds))
        .bind(json(&server.endpoint))
        .bind(json(&server.dialect))
        .bind(json(&server.choice))
        .bind(self.at.as_microsecond())
        .bind(i64::from(server.system))
        .bind(json(&server.sign_in))
        .bind(i64::from(server.sign_in.settings.per_user))
        .bind(json(&server.limits))
        .bind(server.sign_in.settings.toolkit.as_deref())
        .execute(self.sql())
        .await?;
        let mut secrets = server.endpoint.secrets();
        secrets.extend(server.sign_in.client_secret.clone());
        self.set_secret_uses(&server.id, &secrets).await
    }

    /// Its snapshots go too, and the secrets that were entered for it alone. A system server stays.
    pub async fn delete_server(&mut self, id: &ServerId) -> Result<()> {
        if self.server(id.as_str()).await?.is_some_and(|record| record.server.system) {
            return Err(StoreError::SystemServer);
        }
        self.set_secret_uses(id, &BTreeSet::new()).await?;
        self.rows("DELETE FROM servers WHERE team_id = $1 AND id = $2", id.as_str()).await.map(drop)
    }
}
