//! XChaCha20-Poly1305 with a random nonce in front of the ciphertext.

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use toolgate_model::random_bytes;

/// Long enough to be drawn at random for any number of messages.
pub(crate) const NONCE_BYTES: usize = 24;
/// The nonce and the tag.
pub(crate) const OVERHEAD_BYTES: usize = NONCE_BYTES + 16;

#[derive(Clone)]
pub(crate) struct Cipher(XChaCha20Poly1305);

impl Cipher {
    pub(crate) fn new(key: [u8; 32]) -> Self {
        Self(XChaCha20Poly1305::new(&key.into()))
    }

    pub(crate) fn encrypt(&self, plain: &[u8], context: &[u8]) -> Vec<u8> {
        self.encrypt_with(random_bytes(), plain, context)
    }

    /// No other message may have this nonce under this key.
    pub(crate) fn encrypt_with(
        &self,
        nonce: [u8; NONCE_BYTES],
        plain: &[u8],
        context: &[u8],
    ) -> Vec<u8> {
        let payload = Payload { msg: plain, aad: context };
        let encrypted = self.0.encrypt(&nonce.into(), payload).expect("the value is under 256 GiB");
        [&nonce[..], &encrypted].concat()
    }

    pub(crate) fn decrypt(&self, encrypted: &[u8], context: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = encrypted.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&(*nonce).into(), Payload { msg, aad: context }).ok()
    }
}
