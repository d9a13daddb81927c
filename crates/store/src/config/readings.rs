//! What a scrape reads from the database.

use super::{Store, columns::*};

impl Store {
    /// In all teams.
    pub async fn pending_approvals(&self) -> Result<i64> {
        let mut tx = self.database.begin_read().await?;
        let count = sqlx::query_scalar(
            "SELECT COUNT(*) FROM approvals WHERE state = 'pending' AND expires_at > $1",
        );
        let count = count.bind(now().as_microsecond()).fetch_one(&mut *tx).await?;
        tx.rollback().await?;
        Ok(count)
    }
}
