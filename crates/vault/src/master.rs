//! The key that the operator keeps. It wraps the keyring, and seals nothing else.

use crate::{Signer, VaultError, cipher::Cipher};
use toolgate_model::{Secret, random_text};

pub(crate) const MIN_MASTER_KEY_BYTES: usize = 32;

#[derive(Clone)]
pub struct MasterKey(Signer);

impl MasterKey {
    pub(crate) const ID_LENGTH: usize = 12;

    /// The text of a new key, with 260 random bits.
    pub fn generate() -> Secret {
        Secret::new(random_text::<52>())
    }

    #[expect(clippy::disallowed_methods, reason = "the master key's text becomes key material")]
    pub fn new(text: &Secret) -> Result<Self, VaultError> {
        let text = text.expose();
        if text.len() < MIN_MASTER_KEY_BYTES {
            return Err(VaultError::KeyTooShort);
        }
        Ok(Self(Signer::new(text.as_bytes())))
    }

    /// Tells keys apart, and is no secret.
    pub fn id(&self) -> String {
        let digest = self.0.sign(&["key id"]);
        digest[..Self::ID_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(crate) fn wrapper(&self) -> Cipher {
        Cipher::new(self.0.sign(&["keyring"]))
    }

    /// It takes both: a retired master key has lost the seed, and a leaked seed lacks later
    /// master keys. Yet a node can work out the next data key without asking the database.
    pub(crate) fn data_key(&self, seed: &[u8]) -> [u8; 32] {
        self.0.sign(&[b"data key", seed])
    }
}
