//! People as the provider knows them, and until when their last pass there holds.

use super::sealed;
use crate::config::{Change, Store, TeamTx, columns::*, keys::digests};
use jiff::Timestamp;
use sqlx::{Row, any::AnyRow};
use toolgate_model::{KeyDigest, UserId, api::Page};
use toolgate_vault::Sealed;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub person: UserId,
    /// The account's, which is not stored with the identity.
    pub email: String,
    pub issuer: String,
    pub subject: String,
    /// Of the address that the provider gave last.
    pub domain: String,
    pub groups: Vec<String>,
    pub passed_at: Timestamp,
    pub holds_until: Timestamp,
    /// Set once the provider has turned the person down: when what they made stops working.
    pub refused_from: Option<Timestamp>,
    pub refresh_token: Option<Sealed>,
    pub renew_at: Timestamp,
}

macro_rules! select_identities {
    ($rest:literal) => {
        concat!("SELECT i.*, p.email FROM identities i JOIN people p ON p.id = i.person_id ", $rest)
    };
}

fn from_row(row: &AnyRow) -> Result<Identity> {
    Ok(Identity {
        person: row.word("person_id")?,
        email: row.try_get("email")?,
        issuer: row.try_get("issuer")?,
        subject: row.try_get("subject")?,
        domain: row.try_get("domain")?,
        groups: row.json("group_names")?,
        passed_at: row.time("passed_at")?,
        holds_until: row.time("holds_until")?,
        refused_from: row.optional_time("refused_from")?,
        refresh_token: sealed(row, "refresh_token")?,
        renew_at: row.time("renew_at")?,
    })
}

impl Store {
    /// Puts a renewal off until `retry_at`. Of the nodes that try this at once, one succeeds.
    pub async fn claim_renewal(&self, identity: &Identity, retry_at: Timestamp) -> Result<bool> {
        let sql = "UPDATE identities SET renew_at = $3, claimed_until = $3
                   WHERE person_id = $1 AND renew_at = $2";
        let query = sqlx::query(sql).bind(identity.person.as_str());
        let query = query.bind(identity.renew_at.as_microsecond()).bind(retry_at.as_microsecond());
        Ok(query.execute(&self.database.pool).await?.rows_affected() == 1)
    }

    /// After a renewal that failed. The next one may be hastened again.
    pub async fn release_renewal(&self, identity: &Identity) -> Result<()> {
        let query = sqlx::query("UPDATE identities SET claimed_until = 0 WHERE person_id = $1");
        query.bind(identity.person.as_str()).execute(&self.database.pool).await?;
        Ok(())
    }

    /// Does nothing if the identity has got another token meanwhile, or lost its own.
    pub async fn replace_refresh_token(&self, identity: &Identity, new: &Sealed) -> Result<()> {
        // A sign-in that keeps the token reads it and writes it back.
        let mut tx = self.begin_between_changes().await?;
        let person = identity.person.as_str();
        let read = sqlx::query_scalar("SELECT refresh_token FROM identities WHERE person_id = $1");
        let stored: Option<Option<Vec<u8>>> = read.bind(person).fetch_optional(&mut *tx).await?;
        // A rotation may have sealed it again.
        let both = stored.flatten().map(Sealed::from_stored).zip(identity.refresh_token.as_ref());
        if both.is_some_and(|(stored, seen)| stored.nonce() == seen.nonce()) {
            let write =
                sqlx::query("UPDATE identities SET refresh_token = $2 WHERE person_id = $1");
            write.bind(person).bind(new.as_bytes()).execute(&mut *tx).await?;
        }
        Ok(tx.commit().await?)
    }
}

impl TeamTx {
    /// False while a person has to pass the provider again, or has no way to sign in.
    pub async fn pass_holds(&mut self, person: &UserId) -> Result<bool> {
        let sql = "SELECT 1 FROM passes WHERE person_id = $1 AND holds_until <= $2";
        let query = sqlx::query(sql).bind(person.as_str()).bind(now().as_microsecond());
        Ok(query.fetch_optional(self.sql()).await?.is_none())
    }

    pub async fn identity_of(&mut self, person: &UserId) -> Result<Option<Identity>> {
        let sql = select_identities!("WHERE i.person_id = $1");
        self.rows_for(sql, &[person.as_str()]).await?.first().map(from_row).transpose()
    }

    pub async fn identity(&mut self, issuer: &str, subject: &str) -> Result<Option<Identity>> {
        let sql = select_identities!("WHERE i.issuer = $1 AND i.subject = $2");
        self.rows_for(sql, &[issuer, subject]).await?.first().map(from_row).transpose()
    }

    pub async fn identities(&mut self, window: &Window) -> Result<Page<Identity>> {
        let sql = select_identities!("WHERE i.person_id > $1 ORDER BY i.person_id LIMIT $2");
        let query = sqlx::query(sql).bind(text(&window.after)).bind(window.rows());
        let all = query.fetch_all(self.sql()).await?.iter().map(from_row).collect::<Result<_>>()?;
        Ok(window.page(all, |identity| identity.person.to_string()))
    }

    /// The few whose turn comes first.
    pub async fn next_to_renew(&mut self) -> Result<Vec<Identity>> {
        let sql = select_identities!(
            "WHERE i.refresh_token IS NOT NULL AND p.disabled_at IS NULL
             ORDER BY i.renew_at LIMIT 4"
        );
        self.rows_for(sql, &[]).await?.iter().map(from_row).collect()
    }

    pub async fn has_identity_in(&mut self, domain: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM identities WHERE domain = $1 LIMIT 1";
        Ok(!self.rows_for(sql, &[domain]).await?.is_empty())
    }

    pub async fn has_linked_platform_admin(&mut self, issuer: &str) -> Result<bool> {
        let sql = select_identities!(
            "WHERE i.issuer = $1 AND i.refused_from IS NULL AND p.platform_admin = 1
             AND p.disabled_at IS NULL LIMIT 1"
        );
        Ok(!self.rows_for(sql, &[issuer]).await?.is_empty())
    }

    /// Of the keys that a cache may hold with this person's pass as their limit: those that name
    /// them, and `with_made`, those that they made.
    pub async fn keys_under_pass(
        &mut self,
        person: &UserId,
        with_made: bool,
    ) -> Result<Vec<KeyDigest>> {
        let sql = "SELECT digest FROM agent_keys
                   WHERE (user_id = $1 OR ends_with = $2) AND revoked_at IS NULL";
        let maker = if with_made { person.as_str() } else { "" };
        digests(self.rows_for(sql, &[person.as_str(), maker]).await?)
    }

    pub async fn keys_naming_people(&mut self) -> Result<Vec<KeyDigest>> {
        let sql = "SELECT k.digest FROM people p JOIN agent_keys k ON k.user_id = p.id
                   WHERE k.revoked_at IS NULL";
        digests(self.rows_for(sql, &[]).await?)
    }
}

impl Change {
    pub async fn put_identity(&mut self, identity: &Identity) -> Result<()> {
        sqlx::query(
            "INSERT INTO identities (person_id, issuer, subject, domain, group_names, passed_at,
                 holds_until, refused_from, refresh_token, renew_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (person_id) DO UPDATE SET domain = $4, group_names = $5, passed_at = $6,
                 holds_until = $7, refused_from = $8, refresh_token = $9, renew_at = $10,
                 claimed_until = 0",
        )
        .bind(identity.person.as_str())
        .bind(text(&identity.issuer))
        .bind(text(&identity.subject))
        .bind(text(&identity.domain))
        .bind(json(&identity.groups))
        .bind(identity.passed_at.as_microsecond())
        .bind(identity.holds_until.as_microsecond())
        .bind(identity.refused_from.map(Timestamp::as_microsecond))
        .bind(identity.refresh_token.as_ref().map(Sealed::as_bytes))
        .bind(identity.renew_at.as_microsecond())
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn delete_identity(&mut self, person: &UserId) -> Result<()> {
        let sql = "DELETE FROM identities WHERE person_id = $1";
        self.rows_for(sql, &[person.as_str()]).await.map(drop)
    }

    pub async fn delete_refresh_tokens(&mut self) -> Result<()> {
        self.rows_for("UPDATE identities SET refresh_token = NULL", &[]).await.map(drop)
    }

    /// Makes every renewal due that is not under way, and lets no pass hold past `latest`.
    pub async fn hasten_renewals(&mut self, latest: Timestamp) -> Result<()> {
        let query = sqlx::query(
            "UPDATE identities SET renew_at = CASE WHEN claimed_until > $1 THEN renew_at ELSE $1 END,
                 holds_until = CASE WHEN holds_until > $2 THEN $2 ELSE holds_until END",
        );
        let query = query.bind(self.at.as_microsecond()).bind(latest.as_microsecond());
        query.execute(self.sql()).await?;
        Ok(())
    }
}
