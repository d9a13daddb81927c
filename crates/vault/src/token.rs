//! State that a client carries for us and can neither read nor alter.

use crate::cipher::{Cipher, OVERHEAD_BYTES};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

#[derive(Clone)]
pub struct TokenSealer(pub(crate) Cipher);

impl TokenSealer {
    /// A base64url token that opens only with the same `context`.
    pub fn seal(&self, plain: &[u8], context: &[u8]) -> String {
        URL_SAFE_NO_PAD.encode(self.0.encrypt(plain, context))
    }

    /// Of the token for so many bytes.
    pub fn sealed_len(plain_len: usize) -> usize {
        ((plain_len + OVERHEAD_BYTES) * 4).div_ceil(3)
    }

    pub fn open(&self, token: &str, context: &[u8]) -> Option<Vec<u8>> {
        let encrypted = URL_SAFE_NO_PAD.decode(token).ok()?;
        self.0.decrypt(&encrypted, context)
    }
}
