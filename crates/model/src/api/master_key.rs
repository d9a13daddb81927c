//! The master key, which the API names and never shows.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MasterKeyView {
    /// Of the key that opens the database now.
    pub id: String,
    /// Of the key that this node holds ready for a rotation.
    pub new_id: Option<String>,
    /// The key's file, if it is in this node's data directory.
    pub file: Option<String>,
    /// The id of the key before, while this node is still given that as its master key.
    pub retired_id: Option<String>,
}
