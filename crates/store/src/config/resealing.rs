//! Sealing stored values again under the current data key.
//!
//! Each value opens before and after its own compare-and-swap, so this may stop at any moment,
//! and run on several nodes at once.

use super::{Store, columns::*, store::required_keyring};
use crate::Backend;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};
use toolgate_model::api::SsoSettings;
use toolgate_vault::{Keyring, Sealed, Slot};

/// `None` for a value that does not open.
type Reseal = fn(&Keyring, &AnyRow, &Sealed) -> Result<Option<Sealed>>;

/// A column of sealed values.
struct Place {
    table: &'static str,
    column: &'static str,
    /// A text column. With `number` and `only`, it names one row.
    key: &'static str,
    number: Option<&'static str>,
    only: &'static str,
    /// What a slot is made from.
    select: &'static str,
    /// Rows in memory at once.
    batch: usize,
    reseal: Reseal,
}

const fn place(table: &'static str, reseal: Reseal) -> Place {
    let (column, key, only) = ("sealed", "id", "TRUE");
    Place { table, column, key, number: None, only, select: "*", batch: 100, reseal }
}

const fn approval_contents(only: &'static str) -> Place {
    let select = "*, (SELECT intent FROM approvals WHERE id = approval_id) AS intent";
    let contents = place("approval_contents", |keys, row, sealed| {
        let intent = <[u8; 32]>::try_from(row.try_get::<Vec<u8>, _>("intent")?);
        let Ok(intent) = intent else { return Ok(None) };
        let (id, part) = (row.word("approval_id")?, row.try_get("part")?);
        Ok(keys.reseal(Slot::Approval(&id, &intent, part), sealed))
    });
    Place { key: "approval_id", only, select, batch: 4, ..contents }
}

const fn deliveries(column: &'static str, reseal: Reseal) -> Place {
    let deliveries = place("webhook_deliveries", reseal);
    Place { column, key: "webhook_id", number: Some("number"), batch: 4, ..deliveries }
}

fn delivery(keys: &Keyring, row: &AnyRow, sealed: &Sealed, column: &str) -> Result<Option<Sealed>> {
    Ok(keys.reseal(Slot::Delivery(&row.word("webhook_id")?, &row.word("id")?, column), sealed))
}

const PLACES: &[Place] = &[
    place("secrets", |keys, row, sealed| {
        Ok(keys.reseal(Slot::Secret(&row.word("team_id")?, &row.word("id")?), sealed))
    }),
    place("connections", |keys, row, sealed| {
        let (id, server) = (row.word("id")?, row.word("server_id")?);
        Ok(keys.reseal(Slot::Connection(&id, &server, row.try_get("owner")?), sealed))
    }),
    place("authorizations", |keys, row, sealed| {
        let (id, server) = (row.word("id")?, row.word("server_id")?);
        Ok(keys.reseal(Slot::Authorization(&id, &server, row.try_get("starter")?), sealed))
    }),
    place("thread_servers", |keys, row, sealed| {
        Ok(keys.reseal(Slot::ThreadServer(&row.word("thread_id")?, &row.word("id")?), sealed))
    }),
    place("webhooks", |keys, row, sealed| {
        Ok(keys.reseal(Slot::Webhook(&row.word("team_id")?, &row.word("id")?), sealed))
    }),
    Place {
        key: "server_id",
        ..place("registered_clients", |keys, row, sealed| {
            Ok(keys.reseal(Slot::RegisteredClient(&row.word("server_id")?), sealed))
        })
    },
    Place {
        column: "client_secret",
        key: "settings",
        ..place("sso_provider", |keys, row, sealed| {
            let sso: SsoSettings = row.json("settings")?;
            Ok(keys.reseal(Slot::SsoClient(&sso.issuer, &sso.client_id), sealed))
        })
    },
    Place {
        column: "refresh_token",
        key: "person_id",
        select: "*, (SELECT settings FROM sso_provider) AS settings",
        ..place("identities", |keys, row, sealed| {
            let Some(sso) = row.json::<Option<SsoSettings>>("settings")? else { return Ok(None) };
            let person = row.word("person_id")?;
            Ok(keys.reseal(Slot::Identity(&person, &sso.issuer, &sso.client_id), sealed))
        })
    },
    approval_contents("part = 'arguments'"),
    approval_contents("part = 'result'"),
    deliveries("data", |keys, row, sealed| delivery(keys, row, sealed, "data")),
    deliveries("arguments", |keys, row, sealed| delivery(keys, row, sealed, "arguments")),
];

impl Place {
    /// Compares a row's name with `$2` and `$3`. Also the order of names.
    fn naming(&self, operator: &str) -> (String, String) {
        let key = self.key;
        match self.number {
            None => (format!("{key} {operator} $2"), key.to_owned()),
            Some(number) => {
                (format!("({key}, {number}) {operator} ($2, $3)"), format!("{key}, {number}"))
            }
        }
    }

    fn name(&self, row: &AnyRow) -> Result<(String, i64)> {
        Ok((row.try_get(self.key)?, self.number.map_or(Ok(0), |number| row.number(number))?))
    }
}

impl Store {
    /// Returns how many values it left because they do not open. A later rotation ends it.
    pub async fn reseal(&self) -> Result<u64> {
        if !self.keyring.has_other_keys() {
            return Ok(0);
        }
        let (wrapped, mut unreadable) = (self.stored_keyring().await?, 0);
        let keyring = self.keyring.as_it_is();
        let header = keyring.header();
        for place in PLACES {
            let Place { table, column, only, select, batch, .. } = place;
            let ((later, order), length) = (place.naming(">"), header.len());
            let sql = format!(
                "SELECT {select} FROM {table} WHERE {later} AND {only}
                 AND substr({column}, 1, {length}) <> $1 ORDER BY {order} LIMIT {batch}"
            );
            let mut after = (String::new(), 0_i64);
            loop {
                let query = sqlx::query(AssertSqlSafe(sql.clone())).bind(header.clone());
                let rows = query.bind(after.0).bind(after.1).fetch_all(&self.database.pool).await?;
                let Some(last) = rows.last() else { break };
                after = place.name(last)?;
                if self.stored_keyring().await? != wrapped {
                    return Ok(unreadable);
                }
                // With one row locked at a time, PostgreSQL has no deadlock to break.
                let at_once = if self.database.backend == Backend::Postgres { 1 } else { *batch };
                for rows in rows.chunks(at_once) {
                    unreadable += self.reseal_rows(&keyring, place, rows).await?;
                }
            }
        }
        Ok(unreadable)
    }

    async fn stored_keyring(&self) -> Result<Sealed> {
        required_keyring(&mut *self.database.pool.acquire().await?).await
    }

    async fn reseal_rows(&self, keyring: &Keyring, place: &Place, rows: &[AnyRow]) -> Result<u64> {
        let (Place { table, column, only, .. }, (named, _)) = (place, place.naming("="));
        let sql =
            format!("UPDATE {table} SET {column} = $1 WHERE {named} AND {only} AND {column} = $4");
        let (mut tx, mut unreadable) = (self.database.begin_write().await?, 0);
        for row in rows {
            let old = Sealed::from_stored(row.try_get(*column)?);
            let Some(new) = (place.reseal)(keyring, row, &old)? else {
                unreadable += 1;
                continue;
            };
            let (key, number) = place.name(row)?;
            let query = sqlx::query(AssertSqlSafe(sql.clone())).bind(new.as_bytes());
            query.bind(key).bind(number).bind(old.as_bytes()).execute(&mut *tx).await?;
        }
        tx.commit().await?;
        Ok(unreadable)
    }
}
