//! What several nodes on one PostgreSQL database tell each other. SQLite has no use for any of it.

mod feed;
mod guesses;
mod history;

pub use feed::Feed;
pub use history::{Bookmark, Step};

use super::{Store, columns::*};
use toolgate_model::KeyDigest;

impl Store {
    /// Notes this node's operator token. False for one that it made up when another is in use.
    pub async fn note_operator_token(&self, token: KeyDigest, is_made_up: bool) -> Result<bool> {
        if !self.is_shared() {
            return Ok(true);
        }
        let query = sqlx::query(
            "INSERT INTO operator_token (id, mark) VALUES (1, $1) ON CONFLICT (id)
             DO UPDATE SET mark = $1 WHERE operator_token.mark = $1 OR $2 = 0",
        );
        let mark = self.signer.sign(&[&b"operator token"[..], &token.0]);
        let query = query.bind(&mark[..]).bind(i64::from(is_made_up));
        Ok(query.execute(&self.database.pool).await?.rows_affected() == 1)
    }

    pub async fn sweep_shared_state(&self) -> Result<()> {
        if self.is_shared() {
            self.sweep_history().await?;
            self.sweep_guesses().await?;
        }
        Ok(())
    }
}
