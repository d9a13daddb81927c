//! Guesses at one account's password, counted over all nodes.

use crate::config::{Store, columns::*};
use std::time::Duration;

impl Store {
    /// Counts a guess, unless `burst` of them are unforgiven. One is forgiven in each `interval`.
    pub async fn charge_guess(&self, email: &str, burst: u32, interval: Duration) -> Result<bool> {
        let sql = "INSERT INTO password_guesses (account, clear_at) VALUES ($1, $2 + $3)
                   ON CONFLICT (account)
                   DO UPDATE SET clear_at = GREATEST(password_guesses.clear_at, $2) + $3
                   WHERE password_guesses.clear_at <= $2 + $4";
        let times = [now().as_microsecond(), micros(interval), micros(interval * (burst - 1))];
        self.edit_guesses(sql, email, &times).await
    }

    pub async fn refund_guess(&self, email: &str, interval: Duration) -> Result<()> {
        let sql = "UPDATE password_guesses SET clear_at = clear_at - $2 WHERE account = $1";
        self.edit_guesses(sql, email, &[micros(interval)]).await.map(drop)
    }

    pub async fn forget_guesses(&self, email: &str) -> Result<()> {
        let sql = "DELETE FROM password_guesses WHERE account = $1";
        self.edit_guesses(sql, email, &[]).await.map(drop)
    }

    pub(super) async fn sweep_guesses(&self) -> Result<()> {
        let query = sqlx::query("DELETE FROM password_guesses WHERE clear_at < $1");
        query.bind(now().as_microsecond()).execute(&self.database.pool).await?;
        Ok(())
    }

    /// False if the row was left as it is. A lone process needs only the count in its memory.
    async fn edit_guesses(&self, sql: &'static str, email: &str, times: &[i64]) -> Result<bool> {
        if !self.is_shared() {
            return Ok(true);
        }
        // Keyed, since people type passwords where the address belongs.
        let account = self.signer.sign(&["password guesses", email]);
        let query = sqlx::query(sql).bind(&account[..]);
        let query = times.iter().fold(query, |query, time| query.bind(*time));
        Ok(query.execute(&self.database.pool).await?.rows_affected() == 1)
    }
}

fn micros(time: Duration) -> i64 {
    time.as_micros() as i64
}
